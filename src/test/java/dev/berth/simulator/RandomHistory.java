package dev.berth.simulator;

import dev.berth.core.history.MadeUpTotals;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.HistoryRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts most policies in the order History. A story is too short to build up a past, so one is made
 * up, and added to so that the queues keep changing places.
 */
final class RandomHistory {
  private final Dice dice;
  private final Simulation simulation;
  private final MadeUpTotals totals = new MadeUpTotals();
  private boolean enabled;
  private int longest = 80;

  RandomHistory(long seed, Simulation simulation) {
    dice = new Dice(seed * 173 + 41);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
  }

  Policy vary(Policy policy) {
    if (!enabled || dice.chance(0.15)) {
      return policy;
    }
    return policy.byHistory(
        new HistoryRule(
            Duration.ofHours(dice.oneOf(List.of(1, 6, 168))),
            dice.chance(0.35) ? Duration.ofSeconds(dice.oneOf(List.of(1, 60, 400))) : null));
  }

  void play(List<String> queues) {
    if (!enabled || dice.chance(0.6)) {
      return;
    }
    for (int entries = dice.between(0, 4); entries > 0; entries--) {
      List<String> path = new ArrayList<>(List.of(dice.oneOf(queues)));
      if (dice.chance(0.6)) {
        path.add(0, dice.oneOf(List.of("north", "south", "company")));
      }
      String partition =
          dice.chance(0.8) ? PartitionSpec.DEFAULT : dice.oneOf(RandomPartitions.PARTITIONS);
      String resource = dice.oneOf(List.of(Workload.GPU, Resources.CPU));
      totals.add(
          simulation.view().now(),
          dice.between(1, longest),
          new UsageKey(partition, path, "any", resource),
          new Hours(0, dice.between(0, 8), 0, 0, dice.between(0, 4), 0));
    }
    // Only the latest hours are read again.
    longest = 1;
    simulation.freeze(totals);
  }
}
