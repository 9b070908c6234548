package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.Stories.withNotice;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Why;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Copying;
import dev.berth.core.remedy.RemedySearch;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.Forecasts;
import dev.berth.core.whatif.Proposal;
import dev.berth.core.whatif.Submission;
import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may start on a node that is due for maintenance. */
class MaintenancePlacementTest {
  private static final String NODE = "n-1";

  private final Simulation simulation =
      cluster(Nodes.named("n", 1).gpus(4), owedGpus("owner", 4).bookable());
  private final View view = simulation.view();
  private final Workload borrower = deployment("guest", "borrower", 1).gpus(4);

  private static Workload lasting(String runtime, String name, int pods) {
    return job("owner", name, pods).gpus(1).annotation(Keys.EXPECTED_RUNTIME, runtime);
  }

  private Why why(Workload workload) {
    PodRef pod = view.waiting(workload).get(0).ref();
    return view.planner().why(pod.namespace(), pod.name());
  }

  private List<String> remediesFor(Workload workload) {
    return RemedySearch.find(
            Copying.atOnce(view.planner(), 100).orElseThrow(),
            view.waiting(workload).get(0).ref(),
            () -> false)
        .orElseThrow()
        .options()
        .stream()
        .flatMap(option -> option.steps().stream())
        .toList();
  }

  @Test
  void halfAnHourAheadOnlyAShortPodStarts() {
    Workload brief = lasting("5m", "brief", 1);
    Workload lengthy = lasting("2h", "lengthy", 1);
    Workload endless = job("owner", "endless", 1).gpus(1);

    simulation.maintainIn(ofMinutes(30), NODE).submit(lengthy).submit(endless).submit(brief);
    simulation.runFor(MOMENT);

    assertThat(view.running(brief)).hasSize(1);
    assertThat(why(lengthy).cause()).contains(NODE, "maintenance at 2030-01-01T00:30:00Z");
    assertThat(why(endless).cause()).contains("maintenance");
    assertThat(remediesFor(endless))
        .anyMatch(step -> step.contains("berth.dev/expected-runtime=14m"))
        .anyMatch(step -> step.contains("remove the annotation berth.dev/maintenance-at"));

    simulation.annotateForMaintenance(NODE, null).runFor(MOMENT);

    assertThat(view.pods()).allMatch(pod -> NODE.equals(pod.status().node()));
  }

  @Test
  void besideFullNodesItsReasonIsTheMaintenance() {
    Workload filler = deployment("owner", "filler", 1).gpus(4).startsOn("other-1");
    Workload lengthy = lasting("2h", "lengthy", 1);

    simulation.add(Nodes.named("other", 1).gpus(4)).submit(filler).maintainIn(ofMinutes(30), NODE);
    simulation.runFor(MOMENT).submit(lengthy).runFor(MOMENT);

    assertThat(view.reasons(lengthy)).containsExactly(Reason.NODE_MAINTENANCE);
    assertThat(why(lengthy).cause()).contains("n-1 at 2030-01-01T00:30:00Z");
    assertThat(remediesFor(lengthy)).anyMatch(step -> step.contains("expected-runtime"));
  }

  @Test
  void aGangThatNeedsTheNodeDoesNotStartInPart() {
    Workload gang = lasting("2h", "gang", 6).gang();

    simulation.add(Nodes.named("other", 1).gpus(4)).maintainIn(ofMinutes(30), NODE);
    simulation.submit(gang).runFor(MOMENT);

    assertThat(view.running(gang)).isEmpty();
    assertThat(why(gang).cause()).contains("1 node due for maintenance");
  }

  @ParameterizedTest(name = "with {0} min of notice and {1} of grace")
  @CsvSource({"3, 3, true", "12, 0, false", "6, 6, false"})
  void nobodyIsEvictedForAnAskerWhoseRoomWouldComeTooLate(int notice, int grace, boolean starts) {
    Workload asker = lasting("20m", "asker", 1);
    simulation
        .apply(withNotice(ofMinutes(notice)))
        .submit(borrower.gracePeriod(ofMinutes(grace)))
        .runFor(MOMENT);

    simulation.maintainIn(ofMinutes(30), NODE);
    simulation.runFor(MOMENT).submit(asker).runFor(ofMinutes(8));

    assertThat(view.running(asker)).hasSize(starts ? 1 : 0);
    assertThat(view.running(borrower)).hasSize(starts ? 0 : 1);
    assertThat(view.decisions().stream().anyMatch(it -> it.reason() == Reason.EVICTION_NOTICE))
        .isEqualTo(starts);
  }

  @Test
  void aShorterPodBehindOneThatIsTooLateStillEvicts() {
    Workload first = lasting("20m", "first", 1);
    Workload second = lasting("5m", "second", 1);
    simulation.apply(withNotice(ofMinutes(12))).submit(borrower).runFor(MOMENT);

    simulation
        .maintainIn(ofMinutes(30), NODE)
        .runFor(MOMENT)
        .submit(first)
        .submit(second)
        .runFor(ofMinutes(14));

    assertThat(view.running(second)).hasSize(1);
    assertThat(view.running(first)).isEmpty();
  }

  @Test
  void anAskerThatIsTooLateForOneNodeEvictsOnAnother() {
    Workload pair = deployment("guest", "pair", 2).gpus(2).startsOn("other-1");
    Workload asker = lasting("20m", "asker", 1).gpus(3);
    simulation.add(Nodes.named("other", 1).gpus(4)).apply(withNotice(ofMinutes(12)));
    simulation.submit(pair).submit(borrower.startsOn(NODE)).runFor(MOMENT);

    simulation.maintainIn(ofMinutes(30), NODE).runFor(MOMENT).submit(asker).runFor(ofMinutes(13));

    assertThat(view.nodesOf(asker)).containsExactly("other-1");
    assertThat(view.evictions(borrower)).isEmpty();
  }

  @Test
  void roomThatWouldComeTooLateDoesNotHideTheBudgetInTheWay() {
    Workload pair = deployment("guest", "pair", 2).gpus(2).startsOn("other-1");
    Workload asker = lasting("20m", "asker", 1).gpus(3);
    simulation.add(Nodes.named("other", 1).gpus(4)).apply(withNotice(ofMinutes(12)));
    simulation.submit(pair).protect(pair, 2).submit(borrower.startsOn(NODE)).runFor(MOMENT);

    simulation.maintainIn(ofMinutes(30), NODE).runFor(MOMENT).submit(asker).runFor(MOMENT);

    assertThat(view.reasons(asker)).containsExactly(Reason.BUDGET);
    assertThat(why(asker).summary()).contains("the budget allows 0");
  }

  @Test
  void aHoldIsGivenUpOnceItIsTooLate() {
    Workload asker = lasting("29m", "asker", 1);
    simulation.submit(borrower.neverExits()).runFor(MOMENT).submit(asker).runFor(ofSeconds(2));
    simulation.maintainIn(ofMinutes(29).plusSeconds(45), NODE).runFor(ofSeconds(5));
    assertThat(view.plan().holds()).hasSize(1);

    simulation.runFor(ofSeconds(15));

    assertThat(view.plan().holds()).isEmpty();
    assertThat(view.reasons(asker)).containsExactly(Reason.NO_MATCHING_NODE);
  }

  @ParameterizedTest(name = "{0} min and {1} of grace")
  @CsvSource({"20, 5, 1", "26, 5, 0"})
  void aQueuesTimeLimitIsAnEndWithItsGracePeriod(int limit, int grace, int running) {
    Workload job = job("owner", "job", 1).gpus(1).gracePeriod(ofMinutes(grace));
    simulation.setMaxRuntime("owner", ofMinutes(limit)).maintainIn(ofMinutes(30), NODE);

    simulation.runFor(MOMENT).submit(job).runFor(MOMENT);
    assertThat(view.running(job)).hasSize(running);
    simulation.runFor(ofMinutes(30));

    assertThat(view.decisions()).noneMatch(it -> it.reason() == Reason.MAINTENANCE);
  }

  @Test
  void whatIfTakesAShortPodAtItsWord() {
    simulation.maintainIn(ofMinutes(30), NODE).runFor(MOMENT);
    List<Submission> both = new ArrayList<>(lasting("5m", "brief", 1).asSubmissions());
    both.addAll(lasting("2h", "lengthy", 1).asSubmissions());

    Forecast forecast =
        Forecasts.of(view.planner(), new Proposal(both, List.of(), null, List.of()));

    assertThat(forecast.victims()).isEmpty();
    assertThat(forecast.fates()).extracting(fate -> fate.seats().size()).containsExactly(1, 0);
  }

  private List<String> nodesBooked(Duration untilMaintenance) {
    Reservation night =
        new Reservation("night", "owner", Resources.of(Workload.GPU, 4))
            .opensIn(ofSeconds(10))
            .lasts(ofHours(1));
    simulation.maintainIn(untilMaintenance, NODE).apply(night).runFor(ofMinutes(1));
    return view.planner().standIns().stream().map(standIn -> "" + standIn.node()).toList();
  }

  @Test
  void aReservationKeepsItsRoomOnOtherNodesThoughThatTakesAnEviction() {
    simulation.add(Nodes.named("other", 1).gpus(4)).submit(borrower.startsOn("other-1"));

    assertThat(nodesBooked(ofHours(9))).containsExactly("other-1");
  }

  @ParameterizedTest
  @CsvSource({"3610, n-1", "3600, null"})
  void withNoOtherNodeItsWindowMustEndInTime(int seconds, String node) {
    assertThat(nodesBooked(ofSeconds(seconds))).isNotEmpty().containsOnly(node);
  }

  @Test
  void thePromisesHoldOnRandomClusters() {
    assertThat(
            LongStream.range(0, 8)
                .mapToObj(seed -> RandomCluster.playBriefly(seed, EnumSet.of(Extra.MAINTENANCE)))
                .flatMap(played -> played.decisions().stream())
                .map(Decision::reason))
        .contains(Reason.MAINTENANCE, Reason.NODE_MAINTENANCE);
  }
}
