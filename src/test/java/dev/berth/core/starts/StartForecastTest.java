package dev.berth.core.starts;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.history.MadeUpTotals;
import dev.berth.core.history.PastUsage;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Terms;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.HistoryRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.whatif.Forecasts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** One node of four GPUs. A pod that is on it has run for an hour. */
class StartForecastTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n1", "r", gpus(4).plus(cpus(8))));

  private static PodFacts lasting(String runtime, String name, int gpus) {
    return pod(name, gpus(gpus)).annotation(Keys.EXPECTED_RUNTIME, runtime);
  }

  private static Instant in(String time) {
    return START.plus(requireNonNull(Durations.parse("time", time)));
  }

  private PlannerCopy copy() {
    return Forecasts.finish(new Copying(rig.planner));
  }

  private Expectation expected(String namespace, String pod) {
    return requireNonNull(StartForecast.of(copy(), () -> false).of(namespace, pod));
  }

  private static String note(Expectation expectation) {
    return expectation.sentence(party -> party.namespace() + "/" + party.name());
  }

  private void assertStarts(String pod, String after, String note) {
    Expectation expectation = expected("team", pod);
    assertThat(note(expectation)).isEqualTo(note);
    assertThat(expectation.start()).isEqualTo(in(after));
  }

  private void assertUnknown(String pod, String note) {
    Expectation expectation = expected("team", pod);
    assertThat(note(expectation)).isEqualTo(note);
    assertThat(expectation.start()).isNull();
  }

  private void job(String name, int podsToCome, Instant deadline) {
    rig.planner.putController(
        new ControllerInfo(
            "team",
            "Job",
            name,
            START.minusSeconds(7_200),
            1,
            0,
            Terms.NONE,
            JobEviction.UNTRACK,
            deadline,
            Replacement.ALWAYS,
            podsToCome));
  }

  @Test
  void theThirdInLineStartsWhenTheOtherTwoHaveRun() {
    rig.add(
        lasting("3h", "first", 4).on("n1"),
        lasting("1d", "second", 4).aged(9),
        pod("third", gpus(4)));

    assertStarts("second", "2h", "It waits for pod team/first in queue default to end.");
    assertStarts("third", "26h", "It waits for pod team/second in queue default to end.");
  }

  @Test
  void askingChangesNothing() {
    rig.add(lasting("3h", "first", 4).on("n1"), pod("second", gpus(4)));
    PlanSnapshot plan = rig.planner.snapshot();
    List<Object> written = List.of(List.copyOf(rig.actions), List.copyOf(rig.decisions));

    assertThat(expected("team", "second").start()).isNotNull();

    assertThat(rig.plan().planner.snapshot()).isEqualTo(plan);
    assertThat(List.of(rig.actions, rig.decisions)).isEqualTo(written);
  }

  @Test
  void aPodWithNoEndIsNamedEvenIfItHasYetToStart() {
    rig.add(
        lasting("3h", "first", 4).on("n1"), pod("second", gpus(4)).aged(9), pod("third", gpus(4)));

    assertUnknown("third", "It waits for pod team/second in queue default, which declares no end.");
  }

  @Test
  void onlyAPodThatHasWhatIsLackingIsNamed() {
    rig.add(
        pod("web", cpus(2)).aged(9_000).on("n1"),
        pod("train", gpus(4)).on("n1"),
        pod("next", gpus(4).plus(cpus(1))));

    assertUnknown("next", "It waits for pod team/train in queue default, which declares no end.");
  }

  @Test
  void aPodWithNoEndElsewhereDoesNotHideTheTime() {
    rig.nodes(node("n2", "r", gpus(4)))
        .add(
            pod("endless", gpus(4)).on("n2"),
            lasting("3h", "first", 4).on("n1"),
            pod("next", gpus(4)));

    assertStarts("next", "2h", "It waits for pod team/first in queue default to end.");
  }

  @Test
  void aPodPastItsEndIsNotCountedOn() {
    rig.add(lasting("59m", "late", 4).on("n1"), pod("next", gpus(4)));

    assertUnknown(
        "next", "It waits for pod team/late in queue default, which is past its declared end.");
  }

  @Test
  void aPodThatIsStuckTerminatingIsNamed() {
    PodInfo stuck = pod("stuck", gpus(4)).on("n1").info();
    rig.planner.putPod(stuck.withStatus(stuck.status().deletedBy(START.minusSeconds(5))));
    rig.add(pod("next", gpus(4)));

    assertUnknown(
        "next",
        "It waits for pod team/stuck in queue default, which is still terminating after its grace"
            + " period.");
  }

  @Test
  void aPodThatRepelsItIsNamed() {
    rig.add(
        pod("harmless", gpus(1)).aged(9_000).on("n1"),
        pod("db", gpus(1)).label("app", "db").on("n1"),
        pod("next", gpus(1)).awayFrom("db", "kubernetes.io/hostname"));

    assertUnknown("next", "It waits for pod team/db in queue default, which declares no end.");
  }

  @Test
  void anEndBeyondTheHorizonGivesNoTime() {
    rig.add(lasting("31d", "long", 4).on("n1"), pod("web", cpus(1)).on("n1"), pod("next", gpus(4)));

    assertUnknown(
        "next",
        "It would still wait in 30 days, because there is no room, and evicting what it may evict"
            + " would not make any.");
  }

  @Test
  void anOlderJobRunsAllItsCompletionsFirst() {
    job("sweep", 2, null);
    rig.add(lasting("3h", "sweep-a", 4).ownedBy("Job", "sweep").on("n1"), pod("next", gpus(4)));

    assertStarts("next", "8h", "It waits for a later pod of team/sweep in queue default to end.");
  }

  @Test
  void aJobsDeadlineEndsItsPodsAndThoseToCome() {
    job("sweep", 9, in("4h"));
    rig.add(lasting("3h", "sweep-a", 4).ownedBy("Job", "sweep").on("n1"), pod("next", gpus(4)));

    assertStarts("next", "4h", "It waits for a later pod of team/sweep in queue default to end.");
  }

  @Test
  void aJobWhoseDeadlinePassesWhileItWaitsGivesUpItsTurn() {
    job("hasty", 0, in("1h"));
    rig.add(
        lasting("3h", "first", 4).on("n1"),
        pod("hasty-a", gpus(4)).ownedBy("Job", "hasty"),
        pod("next", gpus(4)));

    assertUnknown("hasty-a", "It is deleted at 2030-01-01T01:00:00Z, while it still waits.");
    assertStarts("next", "2h", "It waits for pod team/first in queue default to end.");
  }

  @Test
  void aJobOfCountlessPodsCostsOtherTenantsNoAnswer() {
    job("flood", Integer.MAX_VALUE, null);
    rig.nodes(node("n2", "r", gpus(4), "pool", "b"))
        .add(
            lasting("1s", "flood-a", 4)
                .ownedBy("Job", "flood")
                .selecting("kubernetes.io/hostname", "n1"),
            pod("next", gpus(4)).selecting("kubernetes.io/hostname", "n1"),
            lasting("3h", "theirs", 4).in("other").on("n2"),
            pod("their-next", gpus(4)).in("other").selecting("pool", "b"));

    assertUnknown(
        "next",
        "It waits for a later pod of team/flood in queue default, which is followed by more pods"
            + " than Berth looks at.");
    assertThat(expected("other", "their-next").start()).isEqualTo(in("2h"));
  }

  @Test
  void aDeploymentReplacesAReplicaThatEnds() {
    rig.planner.putController(
        new ControllerInfo("team", "Deployment", "web", START.minusSeconds(7_200), 1));
    rig.add(
        lasting("7d", "web-a", 4)
            .label("pod-template-hash", "h")
            .ownedBy("ReplicaSet", "web-h")
            .on("n1"),
        pod("next", gpus(4)));

    assertThat(note(expected("team", "next"))).startsWith("It would still wait in 30 days");
  }

  @Test
  void anEvictionTakesItsNoticeAndItsGracePeriod() {
    rig.planner.putQueue(queue("team", gpus(4), Resources.NONE));
    rig.planner.putQueue(
        queue("guest", Resources.NONE, Resources.NONE)
            .with(new EvictionTimes.Overrides(null, Duration.ofMinutes(10), null)));
    rig.add(
        pod("borrower", gpus(4)).in("guest").gracePeriod(Duration.ofMinutes(2)).on("n1"),
        pod("owner", gpus(4)));

    Expectation owner = expected("team", "owner");

    assertThat(note(owner))
        .isEqualTo("It waits for pod guest/borrower in queue guest to be evicted.");
    // A notice ends on a whole second.
    assertThat(owner.start()).isBetween(in("12m"), in("12m1s"));
  }

  @Test
  void aVictimComesBackAndRunsItsWholeTimeAgain() {
    job("low", 0, null);
    rig.add(
        lasting("3h", "low-a", 4).ownedBy("Job", "low").on("n1"),
        lasting("1h", "high", 4).priority(9),
        pod("last", gpus(4)));

    Expectation last = expected("team", "last");

    assertThat(note(last))
        .isEqualTo("It waits for a later pod of team/low in queue default to end.");
    assertThat(last.start()).isBetween(in("4h30s"), in("4h31s"));
  }

  @Test
  void aGangStartsWhenItsLastRoomIsFreeAndASmallPodBackfills() {
    rig.nodes(node("n2", "r", gpus(4)))
        .add(
            lasting("2h", "short", 4).on("n1"),
            lasting("6h", "long", 4).on("n2"),
            lasting("1h", "g-0", 4).gang("g", 2).aged(600),
            lasting("1h", "g-1", 4).gang("g", 2).aged(600),
            lasting("30m", "small", 4));

    assertStarts("small", "1h", "It waits for pod team/short in queue default to end.");
    assertStarts("g-0", "5h", "It waits for pod team/long in queue default to end.");
    assertStarts("g-1", "5h", "It waits for pod team/long in queue default to end.");
  }

  @Test
  void aMaximumIsWaitedOut() {
    rig.planner.putQueue(queue("team", Resources.NONE, gpus(2)));
    rig.add(lasting("3h", "first", 2).on("n1"), pod("next", gpus(2)));

    assertStarts("next", "2h", "It waits for pod team/first in queue team to end.");
  }

  @Test
  void underAParentsMaximumASiblingsPodIsNamed() {
    rig.planner.putQueue(queue("org", Resources.NONE, gpus(2)).withNamespaces(List.of()));
    for (String leaf : List.of("team", "sibling")) {
      rig.planner.putQueue(
          queue(leaf, Resources.NONE, Resources.NONE).with(new Position("org", 0)));
    }
    rig.add(
        pod("own", cpus(1)).aged(9_000).on("n1"),
        pod("stranger", gpus(2)).in("far").aged(9_000).on("n1"),
        pod("theirs", gpus(1)).in("sibling").on("n1"),
        pod("next", gpus(2)).neverEvicts());

    assertUnknown(
        "next", "It waits for pod sibling/theirs in queue sibling, which declares no end.");
  }

  @Test
  void aBookedPodStartsAsItsWindowOpens() {
    rig.planner.putQueue(
        queue("team", gpus(4), Resources.NONE)
            .with(QueueOptions.NONE.with(ReservationLimits.WHOLE_GUARANTEE)));
    rig.planner.putReservation(
        new ReservationSpec(
            "night",
            START,
            "team",
            "default",
            gpus(4),
            null,
            in("9h"),
            Duration.ofHours(1),
            null,
            false));
    rig.add(pod("booked", gpus(4)).label(Keys.RESERVATION, "night"));

    assertStarts(
        "booked",
        "9h",
        "Until then it waits because the window of its reservation is not open yet.");
  }

  @Test
  void aStoppedQueueStaysStopped() {
    rig.planner.putQueue(queue("team", gpus(4), Resources.NONE).with(QueueState.STOPPED));
    rig.add(pod("next", gpus(4)));

    assertUnknown(
        "next",
        "It would still wait in 30 days, because its queue is stopped, and starts no new"
            + " workload.");
  }

  private void limitTeamTo(Duration runtime) {
    rig.planner.putQueue(
        queue("team", Resources.NONE, Resources.NONE)
            .with(QueueOptions.NONE.with(QueueLimits.NONE.withMaxRuntime(runtime), null)));
  }

  @Test
  void aServiceThatALimitRenewsForEverDoesNotUseUpTheForecast() {
    limitTeamTo(Duration.ofMinutes(5));
    rig.add(
        pod("endless", gpus(4)).in("other").on("n1"),
        pod("web", cpus(1)).ownedByBuiltIn("ReplicaSet", "web").on("n1"),
        pod("next", gpus(4)).in("other"));
    AtomicInteger looks = new AtomicInteger();

    ExpectedStarts starts =
        StartForecast.of(
            copy(), () -> looks.incrementAndGet() > 40 * PodEnds.MOST_SUCCESSORS_IN_A_NAMESPACE);

    assertThat(note(requireNonNull(starts.of("other", "next")))).endsWith("declares no end.");
  }

  @Test
  void aQueuesMaxRuntimeIsTheEndOfPodsThatDeclareNone() {
    limitTeamTo(Duration.ofHours(4));
    rig.add(pod("first", gpus(4)).on("n1"), pod("second", gpus(4)).aged(9), pod("third", gpus(4)));

    assertStarts("second", "3h", "It waits for pod team/first in queue team to end.");
    assertStarts("third", "7h", "It waits for pod team/second in queue team to end.");
  }

  @Test
  void aPodThatIsPastItsOwnEndStillEndsAtItsQueuesLimit() {
    limitTeamTo(Duration.ofHours(4));
    rig.add(lasting("10m", "late", 4).on("n1"), pod("next", gpus(4)));

    Expectation next = expected("team", "next");

    assertThat(note(next)).isEqualTo("It waits for pod team/late in queue team to end.");
    // It is given its grace period.
    assertThat(next.start()).isBetween(in("3h30s"), in("3h31s"));
  }

  @Test
  void aNodeThatIsDueForMaintenanceTakesOnlyWhatEndsInTime() {
    rig.nodes(node("n2", "r", gpus(4)).withMaintenance(MaintenanceTime.of(in("3h"))))
        .add(
            lasting("6h", "long", 4).on("n1"),
            lasting("2h", "short", 4).on("n2"),
            lasting("4h", "large", 4).aged(9),
            lasting("30m", "small", 4));

    assertStarts("small", "1h", "It waits for pod team/short in queue default to end.");
    assertStarts("large", "5h", "It waits for pod team/long in queue default to end.");
  }

  @Test
  void aPodThatMaintenanceWillEvictComesBackAheadOfIt() {
    job("old", 0, null);
    rig.nodes(node("n2", "r", gpus(4)).withMaintenance(MaintenanceTime.of(in("3h"))))
        .add(
            lasting("6h", "long", 4).on("n1"),
            lasting("10h", "old-a", 4).ownedBy("Job", "old").on("n2"),
            pod("next", gpus(4)));

    assertStarts("next", "15h", "It waits for a later pod of team/old in queue default to end.");
  }

  private void twoTeamsByHistory(Duration turn) {
    rig.planner.setPolicy(Policy.DEFAULT.byHistory(new HistoryRule(Duration.ofDays(7), turn)));
    rig.planner.putQueue(queue("rival", Resources.NONE, Resources.NONE));
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
  }

  /** With the credits as they are now, one team would run all its jobs first. */
  @Test
  void underTheOrderHistoryQueuesGoOnTakingTurns() {
    twoTeamsByHistory(null);
    rig.add(lasting("3h", "running", 4).in("rival").on("n1"))
        .addEach(2, i -> lasting("4h", "theirs-" + i, 4).in("rival"))
        .addEach(2, i -> lasting("4h", "ours-" + i, 4));

    assertStarts("ours-0", "2h", "It waits for pod rival/running in queue rival to end.");
    assertStarts("ours-1", "10h", "It waits for pod rival/theirs-0 in queue rival to end.");
  }

  @Test
  void aLeadFromThePastIsWorkedOffFirst() {
    twoTeamsByHistory(null);
    MadeUpTotals totals =
        new MadeUpTotals()
            .add(START, 8, MadeUpTotals.gpusOf("team"), MadeUpTotals.borrowing(4))
            .add(START, 8, MadeUpTotals.gpusOf("rival"), MadeUpTotals.waiting(4));
    rig.planner.setPastUsage(PastUsage.NONE.advancedTo(START, totals));
    rig.add(lasting("3h", "running", 4).in("rival").on("n1"))
        .addEach(3, i -> lasting("4h", "theirs-" + i, 4).in("rival"))
        .add(pod("ours", gpus(4)));

    assertStarts("ours", "10h", "It waits for pod rival/theirs-1 in queue rival to end.");
  }

  @Test
  void aBorrowersTurnRunsOutThoughItDeclaresNoEnd() {
    twoTeamsByHistory(Duration.ofHours(4));
    rig.add(pod("running", gpus(4)).in("rival").on("n1"), pod("ours", gpus(4)));

    Expectation ours = expected("team", "ours");

    assertThat(note(ours))
        .isEqualTo("It waits for pod rival/running in queue rival to be evicted.");
    assertThat(ours.start()).isBetween(in("3h30s"), in("3h5m31s"));
  }

  @Test
  void outOfTimeItKeepsWhatItFoundAndSaysHowFarItGot() {
    rig.addEach(100, i -> lasting("1h", "p" + i, 4).aged(200 - i));
    AtomicInteger checks = new AtomicInteger();
    StartForecast.of(copy(), () -> checks.incrementAndGet() < 0);
    AtomicInteger left = new AtomicInteger(checks.get() / 2);

    ExpectedStarts starts = StartForecast.of(copy(), () -> left.decrementAndGet() < 0);

    assertThat(requireNonNull(starts.of("team", "p5")).start()).isEqualTo(in("5h"));
    Expectation last = requireNonNull(starts.of("team", "p99"));
    assertThat(last.start()).isNull();
    assertThat(note(last)).matches("Berth ran out of time to look further than 2030-01-0[234]T.*");
  }
}
