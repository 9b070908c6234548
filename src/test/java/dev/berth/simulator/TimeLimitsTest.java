package dev.berth.simulator;

import static dev.berth.simulator.cluster.Workload.barePods;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Why;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.Forecasts;
import dev.berth.core.whatif.Proposal;
import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TimeLimitsTest {
  private final Simulation simulation =
      PromiseChecker.simulation(1).add(Nodes.named("n", 1).cpu(8)).apply(open("lab"));
  private final View view = simulation.view();
  private final Workload train = barePods("lab", "train", 1).cpu(1);

  private static Queue open(String name) {
    return Queue.named(name).submitters(Submitters.selecting(LabelSelector.EVERYTHING));
  }

  private PodInfo start(Workload workload, Duration limit) {
    simulation.setMaxRuntime("lab", limit).submit(workload).runFor(ofSeconds(5));
    return view.running(workload).get(0);
  }

  private static Instant startOf(PodInfo pod) {
    return requireNonNull(pod.status().runningSince());
  }

  private List<Instant> times(Reason reason) {
    return view.decisions().stream().filter(it -> it.reason() == reason).map(Decision::at).toList();
  }

  private void assertOnceAt(Reason reason, Instant time) {
    assertThat(times(reason))
        .singleElement()
        .satisfies(at -> assertThat(at).isBetween(time, time.plusSeconds(2)));
  }

  private Why why(PodInfo pod) {
    return view.planner().why(pod.ref().namespace(), pod.ref().name());
  }

  @Test
  void aPodIsWarnedAndThenEndedWhateverItsBudgetAndAnnotationsSay() {
    PodInfo pod = start(train, ofHours(1));
    simulation.protect(train, 1).annotate(train, Keys.EXPECTED_RUNTIME, "7d");
    assertThat(why(pod).summary()).contains("will end it at " + startOf(pod).plus(ofHours(1)));

    simulation.runFor(ofMinutes(65));

    assertOnceAt(Reason.TIME_LIMIT_NEAR, startOf(pod).plus(ofMinutes(45)));
    assertOnceAt(Reason.TIME_LIMIT_REACHED, startOf(pod).plus(ofHours(1)));
    assertThat(view.pods(train)).isEmpty();
    assertThat(view.evictions()).isEmpty();
    assertThat(why(pod).reason()).isEqualTo(Reason.TIME_LIMIT_REACHED);
    assertThat(why(pod).summary()).contains("queue lab has limits.maxRuntime 1h");
  }

  @Test
  void aLeafInheritsTheLimit() {
    simulation.apply(Queue.named("top")).apply(open("lab").under("top"));
    simulation.setMaxRuntime("top", ofMinutes(2)).submit(train).runFor(ofMinutes(3));

    assertThat(times(Reason.TIME_LIMIT_REACHED)).hasSize(1);
  }

  @Test
  void aSlipUnderARunningPodLeavesTheWholeWarningThroughRestarts() {
    start(train, ofDays(1));
    simulation.runFor(ofHours(1)).setMaxRuntime("lab", ofSeconds(1));
    Instant lowered = view.now();

    simulation.runFor(ofMinutes(7)).restart().runFor(ofMinutes(7)).restart().runFor(ofMinutes(2));

    assertOnceAt(Reason.TIME_LIMIT_NEAR, lowered);
    assertOnceAt(Reason.TIME_LIMIT_REACHED, lowered.plus(ofMinutes(15)));
  }

  @Test
  void aLimitThatIsRaisedAfterTheWarningCallsTheEndOff() {
    PodInfo pod = start(train, ofMinutes(20));
    simulation.runFor(ofMinutes(19)).setMaxRuntime("lab", ofHours(1)).runFor(ofMinutes(5));

    assertThat(times(Reason.TIME_LIMIT_LIFTED)).hasSize(1);
    assertThat(view.running(train).get(0).status().timeNotice()).isNull();

    simulation.runFor(ofMinutes(40));
    assertOnceAt(Reason.TIME_LIMIT_REACHED, startOf(pod).plus(ofHours(1)));
  }

  @Test
  void aPodMayLeaveForAQueueWithoutALimitButNotReturnForAnotherWarning() {
    start(train, ofMinutes(20));
    simulation.apply(open("long")).runFor(ofMinutes(19));
    simulation.label(train, Keys.QUEUE, "long").runFor(ofMinutes(5));
    simulation.label(train, Keys.QUEUE, "lab").runFor(ofMinutes(20));

    assertThat(times(Reason.MOVE_REFUSED)).hasSize(1);
    assertThat(view.queue("long").usage().cpuMillis()).isEqualTo(1_000);
  }

  @Test
  void aGangEndsWithItsOldestMemberAndItsJobCountsEveryPod() {
    Workload gang = job("lab", "gang", 3).cpu(1).gang();
    PodInfo lost = start(gang, ofMinutes(30));
    simulation.runFor(ofMinutes(10)).delete(lost).runFor(ofMinutes(22));

    List<Instant> ends = times(Reason.TIME_LIMIT_REACHED);
    assertThat(ends).hasSize(3);
    assertThat(Duration.between(ends.get(0), ends.get(2))).isLessThan(ofSeconds(1));
    assertThat(view.history().of(History.Kind.COUNTED)).hasSize(1 + 3);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aGangWhoseMembersAreAllRenewedAfterTheWarningRunsOn() {
    Workload gang = deployment("lab", "gang", 2).cpu(1).gang();
    start(gang, ofHours(1));
    simulation.runFor(ofMinutes(50));
    view.running(gang).forEach(old -> simulation.delete(old).runFor(ofMinutes(2)));
    Instant renewed = startOf(view.running(gang).get(0));

    simulation.runFor(ofMinutes(30));
    assertThat(times(Reason.TIME_LIMIT_REACHED)).isEmpty();
    assertThat(times(Reason.TIME_LIMIT_LIFTED)).isNotEmpty();

    simulation.runFor(ofMinutes(30));
    assertThat(times(Reason.TIME_LIMIT_REACHED))
        .hasSize(2)
        .allMatch(at -> !at.isBefore(renewed.plus(ofHours(1))));
  }

  @Test
  void aVictimWhoseTimeIsUpFirstIsEndedAndNotEvicted() {
    Duration notice = ofMinutes(5);
    simulation.apply(open("lab").times(new EvictionTimes.Overrides(null, notice, null)));
    simulation.apply(Queue.named("owner").guarantee(Resources.CPU, 8_000));
    Workload owner = job("owner", "asker", 1).cpu(8);
    start(job("lab", "borrower", 1).cpu(8), ofMinutes(4));

    simulation.submit(owner).runFor(ofMinutes(6));

    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.evictions()).isEmpty();
    assertThat(view.history().of(History.Kind.COUNTED)).hasSize(1);
  }

  @Test
  void aLongGracePeriodGainsOnlyMaxGrace() {
    start(train.gracePeriod(ofDays(365)), ofMinutes(1));

    simulation.runFor(ofMinutes(10));
    assertThat(view.pods(train)).hasSize(1);
    simulation.runFor(ofMinutes(2));
    assertThat(view.pods(train)).isEmpty();
  }

  @Test
  void observeModeOnlySaysWhatItWouldDo() {
    Policy usual = Policy.DEFAULT;
    simulation.apply(
        new Policy(
            usual.order(),
            usual.placement(),
            usual.gangTimeout(),
            Policy.Mode.OBSERVE,
            usual.times(),
            usual.topology()));
    PodInfo pod = start(train, ofMinutes(5));

    simulation.runFor(ofMinutes(30));

    assertOnceAt(Reason.TIME_LIMIT_OBSERVED, startOf(pod).plus(ofMinutes(5)));
    assertThat(view.running(train)).containsExactly(pod);
  }

  @Test
  void aPodThatDeclaresMoreWaitsUntilTheLimitIsRaised() {
    simulation.setMaxRuntime("lab", ofDays(1));
    simulation.submit(train.annotation(Keys.EXPECTED_RUNTIME, "2d")).runFor(ofSeconds(20));

    assertThat(view.reasons(train)).containsExactly(Reason.RUNTIME_TOO_LONG);
    assertThat(why(view.waiting(train).get(0)).summary())
        .contains("limits.maxRuntime 1d", "declares 2d");

    simulation.setMaxRuntime("lab", ofDays(2)).runFor(ofSeconds(20));
    assertThat(view.running(train)).hasSize(1);
  }

  @Test
  void podsThatDeclareNothingBackfillByTheirQueuesLimits() {
    Workload big = job("lab", "big", 1).cpu(8);
    Workload quick = barePods("short", "quick", 1).cpu(2);
    Workload endless = deployment("other", "endless", 1).cpu(2);
    simulation.apply(open("short")).setMaxRuntime("short", ofMinutes(10));
    start(barePods("lab", "first", 1).cpu(4), ofHours(1));
    simulation.apply(open("lab").guarantee(Resources.CPU, 4_000)).setMaxRuntime("lab", ofHours(1));
    simulation.submit(big).runFor(ofMinutes(1));
    simulation
        .submit(barePods("lab", "overtaker", 1).cpu(1).runsFor(ofMinutes(1)))
        .runFor(ofMinutes(3));

    simulation.submit(endless).submit(quick).runFor(ofMinutes(1));

    assertThat(view.running(quick)).hasSize(1);
  }

  @Test
  void whatIfNamesTheLimitAndDoesNotTakeARetryForTheStart() {
    simulation.setMaxRuntime("lab", ofMinutes(30)).runFor(ofSeconds(5));
    Proposal proposal =
        new Proposal(job("lab", "new", 1).cpu(1).asSubmissions(), List.of(), null, List.of());

    Forecast forecast = Forecasts.of(view.planner(), proposal);

    assertThat(forecast.fates().get(0).lastStart()).isLessThan(ofSeconds(2));
    assertThat(forecast.warnings()).singleElement().asString().contains("limits.maxRuntime 30m");
  }

  @Test
  void thePromisesHoldInRandomStories() {
    long ended =
        LongStream.range(0, 6)
            .mapToObj(seed -> RandomCluster.playBriefly(seed, Set.of(Extra.TIME_LIMITS)))
            .flatMap(story -> story.decisions().stream())
            .filter(it -> it.reason() == Reason.TIME_LIMIT_REACHED)
            .count();

    assertThat(ended).isPositive();
  }
}
