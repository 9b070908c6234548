package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;

/** The part of a random story in which nodes are given maintenance times, good and bad. */
final class RandomMaintenance {
  private static final List<Integer> SECONDS_AHEAD =
      List.of(10, 60, 120, 200, 300, 300, 500, 720, 900, 1_800, -60, -365 * 86_400);

  private final Dice dice;
  private final Simulation simulation;
  private boolean enabled;

  RandomMaintenance(long seed, Simulation simulation) {
    dice = new Dice(seed * 83 + 61);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
  }

  void vary(Workload workload) {
    if (enabled && dice.chance(0.4)) {
      workload.annotation(Keys.EXPECTED_RUNTIME, dice.oneOf(List.of("10s", "1m", "3m", "8m")));
    }
  }

  void play() {
    List<NodeInfo> nodes = simulation.view().nodes();
    if (!enabled || nodes.isEmpty() || !dice.chance(0.35)) {
      return;
    }
    NodeInfo node = dice.oneOf(nodes);
    if (node.maintenance() != null && dice.chance(0.6)) {
      simulation.annotateForMaintenance(node.name(), null);
    } else if (dice.chance(0.05)) {
      simulation.annotateForMaintenance(node.name(), "tomorrow");
    } else {
      Duration ahead = Duration.ofSeconds(dice.oneOf(SECONDS_AHEAD));
      simulation.maintainIn(ahead, node.name());
      if (dice.chance(0.25)) {
        simulation.maintainIn(ahead, dice.oneOf(nodes).name());
      }
    }
  }
}
