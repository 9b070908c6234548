package dev.berth.simulator;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;

/** The part of a random story with Spark applications, and gangs in other schedulers' keys. */
final class RandomFrameworks {
  private final Dice dice;
  private final Simulation simulation;
  private final boolean hasForeignGangs;
  private boolean hasDrivers;
  private int names;

  RandomFrameworks(long seed, Simulation simulation) {
    dice = new Dice(seed * 37 + 11);
    this.simulation = simulation;
    hasForeignGangs = dice.chance(0.3);
    hasDrivers = dice.chance(0.3);
  }

  void setDrivers(boolean wanted) {
    hasDrivers = wanted;
  }

  DriverRule newRule() {
    return new DriverRule(
        dice.oneOf(List.of(0, 10, 25, 50, 50, 100)),
        Duration.ofSeconds(dice.oneOf(List.of(0, 30, 120))));
  }

  void translate(Workload workload) {
    if (hasForeignGangs && dice.chance(0.6)) {
      workload.inKeysOf(dice.oneOf(List.of(Workload.Scheduler.values())));
    }
  }

  void submitSome(List<String> namespaces, boolean hasGpus, List<Workload> workloads) {
    while (hasDrivers && dice.chance(0.3)) {
      Workload application =
          Workload.spark(
                  dice.oneOf(namespaces),
                  "s" + ++names,
                  Resources.of(Resources.CPU, dice.oneOf(List.of(500, 1_000, 2_000, 4_000))),
                  dice.between(1, 4))
              .cpu(dice.between(1, 2))
              .gpus(hasGpus ? dice.between(0, 1) : 0)
              .priority(dice.oneOf(List.of(0, 0, 1, 2)))
              .gracePeriod(Duration.ofSeconds(dice.oneOf(List.of(1, 30))));
      if (dice.chance(0.3)) {
        application.runsFor(dice.millis(1_000, 500_000));
      }
      if (dice.chance(0.5)) {
        // Sometimes one more than ever comes.
        application.declaresWorkers(dice.between(1, application.size()));
      }
      workloads.add(application);
      simulation.submit(application);
      if (dice.chance(0.1)) {
        simulation.protect(application, dice.between(0, application.size()));
      }
    }
  }
}
