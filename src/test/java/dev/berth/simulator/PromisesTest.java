package dev.berth.simulator;

import static dev.berth.simulator.RandomCluster.Feature.BUDGETS;
import static dev.berth.simulator.RandomCluster.Feature.CONSTRAINTS;
import static dev.berth.simulator.RandomCluster.Feature.FAULTS;
import static dev.berth.simulator.RandomCluster.Feature.GANGS;
import static dev.berth.simulator.RandomCluster.Feature.GUARANTEES;
import static dev.berth.simulator.RandomCluster.Feature.MAXIMUMS;
import static dev.berth.simulator.RandomCluster.Feature.NOTICE;
import static dev.berth.simulator.RandomCluster.Feature.PRIORITIES;
import static dev.berth.simulator.RandomCluster.Feature.RESTARTS;
import static dev.berth.simulator.RandomCluster.Feature.SLOW_EXITS;
import static dev.berth.simulator.RandomCluster.Feature.UNMANAGED_PODS;
import static dev.berth.simulator.RandomCluster.Feature.UNSTARTABLE_PODS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/**
 * Every run is checked against all promises, and throws at a breach. Each property steers its runs
 * towards one promise, and fails too if they seldom put that promise to the test.
 */
@PropertyDefaults(tries = 50, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class PromisesTest {
  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(random -> random.nextLong(1_000_000_000));
  }

  @Property(seed = "1")
  void aGuaranteeIsDelivered(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES);

    arose("a reclaim", decided(run, Outcome.EVICTED, Reason.RECLAIM));
  }

  @Property(seed = "2")
  void aGuaranteeIsSafe(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES);

    arose("a reclaim", decided(run, Outcome.EVICTED, Reason.RECLAIM));
    arose("a borrower evicts", decided(run, Outcome.EVICTED, Reason.FAIR_SHARE));
  }

  @Property(seed = "3")
  void aMaximumHolds(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, MAXIMUMS, FAULTS);

    arose("a maximum is reached", decided(run, Outcome.WAITING, Reason.AT_MAXIMUM));
  }

  @Property(seed = "4")
  void noEvictionIsUseless(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES, CONSTRAINTS);

    arose("several evictions", run.evictions().size() > 2);
  }

  @Property(seed = "5")
  void freedRoomGoesToTheAsker(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, SLOW_EXITS, FAULTS);

    arose("an asker starts", decided(run, Outcome.PLACED, Reason.ROOM_MADE));
  }

  @Property(seed = "6")
  void itSettles(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES, GANGS);

    arose("a borrower evicts", decided(run, Outcome.EVICTED, Reason.FAIR_SHARE));
    arose("a priority evicts", decided(run, Outcome.EVICTED, Reason.PRIORITY));
  }

  @Property(seed = "7")
  void gangsAreWhole(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, GANGS, FAULTS);

    Set<String> gangs =
        run.pods().stream()
            .filter(pod -> pod.annotations().getOrDefault(Keys.MIN_PODS, "").matches("[2-9]"))
            .map(pod -> workloadOf(pod.ref().toString()))
            .collect(Collectors.toSet());
    arose(
        "a gang is evicted",
        run.evictions().stream().anyMatch(event -> gangs.contains(workloadOf(event.subject()))));
    arose("a bind fails", run.timesStruck(Fault.FAILED_BIND) > 0);
  }

  @Property(seed = "8")
  void harmIsLimited(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, BUDGETS, UNMANAGED_PODS);

    arose("a budget blocks", decided(run, Outcome.WAITING, Reason.BUDGET));
    arose(
        "evictions beside unmanaged pods",
        !run.evictions().isEmpty() && run.pods().stream().anyMatch(pod -> !pod.managed()));
  }

  @Property(seed = "9")
  void restartsLoseNothing(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, RESTARTS, NOTICE, FAULTS);

    arose("a restart", !run.history().of(History.Kind.RESTARTED).isEmpty());
    Set<Instant> restarts =
        run.history().of(History.Kind.RESTARTED).stream()
            .map(History.Event::at)
            .collect(Collectors.toSet());
    arose(
        "a crash while evicting",
        run.evictions().stream().map(History.Event::at).anyMatch(restarts::contains));
  }

  @Property(seed = "10")
  void everyWaitHasATrueReason(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, UNSTARTABLE_PODS, CONSTRAINTS, MAXIMUMS);

    arose(
        "three reasons at the end",
        run.plan().waits().values().stream().map(wait -> wait.reason()).distinct().count() >= 3);
  }

  @Property(seed = "12")
  void itIsNoWorseThanTheStockScheduler(@ForAll("seeds") long seed) {
    View run =
        RandomCluster.play(seed, Set.of(RandomCluster.Extra.MISHAPS), GUARANTEES, PRIORITIES);

    arose("an eviction is denied", decided(run, Outcome.WAITING, Reason.EVICTION_REFUSED));
    arose("a bind is denied", decided(run, Outcome.WAITING, Reason.BIND_FAILED));
  }

  @Property(seed = "13")
  void anEvictionFailsNoJob(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES, RESTARTS, FAULTS);

    arose("a Job loses a pod", sent(run, "Untrack"));
    arose("one is spared after all", sent(run, "Retrack"));
  }

  @Property(seed = "11", tries = 5)
  void aSeedGivesTheSameRunEveryTime(@ForAll("seeds") long seed) {
    assertThat(RandomCluster.play(seed, FAULTS).history().events())
        .isNotEmpty()
        .isEqualTo(RandomCluster.play(seed, FAULTS).history().events());
  }

  private static boolean sent(View run, String write) {
    return run.history().of(History.Kind.SENT).stream()
        .anyMatch(sent -> sent.detail().equals(write));
  }

  private static String workloadOf(String pod) {
    return pod.substring(0, pod.lastIndexOf('-'));
  }

  private static boolean decided(View run, Outcome outcome, Reason reason) {
    return run.decisions().stream()
        .anyMatch(decision -> decision.outcome() == outcome && decision.reason() == reason);
  }

  /** The property fails unless this holds in at least five of its runs. */
  private static void arose(String situation, boolean holds) {
    Statistics.label(situation)
        .collect(holds)
        .coverage(coverage -> coverage.check(true).count(runs -> runs >= 5));
  }
}
