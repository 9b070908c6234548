package dev.berth.simulator;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.AutoscalingRule;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/** The part of a random story in which a gang is submitted, and nodes come for it one by one. */
final class RandomScaleUps {
  /** The checker tries every placement, so the cluster must stay small. */
  private static final int MOST_NODES = 4;

  private final Dice dice;
  private final Simulation simulation;
  private UnaryOperator<Nodes> labels = UnaryOperator.identity();
  private boolean scalesUp;
  private int nodes;
  private int names;

  RandomScaleUps(long seed, Simulation simulation) {
    dice = new Dice(seed * 131 + 59);
    this.simulation = simulation;
  }

  void enable(UnaryOperator<Nodes> moreLabels) {
    labels = moreLabels;
    scalesUp = true;
  }

  AutoscalingRule newRule() {
    return new AutoscalingRule(
        Duration.ofMinutes(dice.oneOf(List.of(0, 1, 5, 5, 30))), dice.chance(0.5));
  }

  /** The nodes may be too few for the gang, and any other gang that waits may want them too. */
  void play(List<String> queues, List<Workload> workloads) {
    if (!scalesUp || nodes == MOST_NODES || !dice.chance(0.2)) {
      return;
    }
    Workload gang =
        Workload.job(dice.oneOf(queues), "scaled" + ++names, dice.between(2, 3))
            .cpu(dice.oneOf(List.of(3, 6, 8)))
            .gang();
    submit(dice.chance(0.6) ? gang.selects("pool", "scaled") : gang, workloads);
    for (int more = dice.between(1, 3); more > 0 && nodes < MOST_NODES; more--) {
      simulation.runFor(dice.millis(1_000, 40_000));
      simulation.provision(
          labels.apply(
              Nodes.named("pool" + ++nodes, 1).cpu(8).memoryGi(32).label("pool", "scaled")));
      if (dice.chance(0.5)) {
        submit(
            Workload.job(dice.oneOf(queues), "small" + ++names, 1)
                .requests(Resources.of(Resources.CPU, 2_500)),
            workloads);
      }
    }
  }

  private void submit(Workload workload, List<Workload> workloads) {
    workloads.add(workload);
    simulation.submit(workload.gracePeriod(Duration.ofSeconds(30)));
  }
}
