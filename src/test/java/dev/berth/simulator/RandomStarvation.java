package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;

/** Varies when nodes are held, and has some workloads declare a runtime, true or not. */
final class RandomStarvation {
  private final Dice dice;
  private final Dice bounds;
  private final double declaring;

  RandomStarvation(long seed) {
    dice = new Dice(37 * seed + 11);
    bounds = new Dice(53 * seed + 29);
    declaring = dice.oneOf(List.of(0.0, 0.5, 1.0));
  }

  StarvationRule newRule() {
    return new StarvationRule(
        Duration.ofSeconds(dice.oneOf(List.of(0, 5, 30, 30))),
        dice.oneOf(List.of(0, 50, 50, 80, 100, 100)),
        bounds.chance(0.5));
  }

  void declareRuntime(Workload workload) {
    if (dice.chance(declaring)) {
      workload.annotation(Keys.EXPECTED_RUNTIME, dice.oneOf(List.of("20s", "1m", "10m", "1h")));
    }
  }
}
