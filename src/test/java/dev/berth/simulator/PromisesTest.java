package dev.berth.simulator;

import static dev.berth.simulator.RandomCluster.Feature.BUDGETS;
import static dev.berth.simulator.RandomCluster.Feature.CONSTRAINTS;
import static dev.berth.simulator.RandomCluster.Feature.GANGS;
import static dev.berth.simulator.RandomCluster.Feature.GUARANTEES;
import static dev.berth.simulator.RandomCluster.Feature.MAXIMUMS;
import static dev.berth.simulator.RandomCluster.Feature.PRIORITIES;
import static dev.berth.simulator.RandomCluster.Feature.UNMANAGED_PODS;
import static dev.berth.simulator.RandomCluster.Feature.UNSTARTABLE_PODS;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The promises that need no fault to be put to the test. */
class PromisesTest extends PromiseProperties {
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

  @Property(seed = "4")
  void noEvictionIsUseless(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES, CONSTRAINTS);

    arose("several evictions", run.evictions().size() > 2);
  }

  @Property(seed = "6")
  void itSettles(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, PRIORITIES, GANGS);

    arose("a borrower evicts", decided(run, Outcome.EVICTED, Reason.FAIR_SHARE));
    arose("a priority evicts", decided(run, Outcome.EVICTED, Reason.PRIORITY));
  }

  @Property(seed = "8")
  void harmIsLimited(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, BUDGETS, UNMANAGED_PODS);

    arose("a budget blocks", decided(run, Outcome.WAITING, Reason.BUDGET));
    arose(
        "evictions beside unmanaged pods",
        !run.evictions().isEmpty() && run.pods().stream().anyMatch(pod -> !pod.managed()));
  }

  @Property(seed = "80", tries = 8)
  void aBudgetGivesWayOnlyPastItsDeadline(@ForAll("seeds") long seed) {
    Set<RandomCluster.Extra> extras = RandomCluster.mixOf(seed);
    extras.add(RandomCluster.Extra.BUDGET_DEADLINES);

    RandomCluster.play(seed, extras, GUARANTEES, BUDGETS);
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
}
