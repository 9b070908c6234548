package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.policy.FlakyRule;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The part of a random story in which nodes drop out, and workloads exclude some. */
final class NodeTroubles {
  private final Dice dice;
  private final Simulation simulation;
  private final boolean hasExclusions;
  private final boolean hasDropouts;

  NodeTroubles(long seed, Simulation simulation) {
    dice = new Dice(seed * 31 + 7);
    this.simulation = simulation;
    hasExclusions = dice.chance(0.4);
    hasDropouts = dice.chance(0.4);
  }

  FlakyRule newRule() {
    return new FlakyRule(
        dice.between(0, 3),
        Duration.ofMinutes(dice.oneOf(List.of(1, 5))),
        Duration.ofMinutes(dice.oneOf(List.of(1, 30))));
  }

  void constrain(Workload workload) {
    if (hasExclusions && dice.chance(0.35)) {
      workload.annotation(Keys.EXCLUDED, someNames());
    }
  }

  void strike(List<Workload> workloads) {
    if (hasExclusions && !workloads.isEmpty() && dice.chance(0.15)) {
      simulation.annotate(dice.oneOf(workloads), Keys.EXCLUDED, someNames());
    }
    List<NodeInfo> nodes = simulation.view().nodes();
    if (hasDropouts && !nodes.isEmpty() && dice.chance(0.2)) {
      String node = dice.oneOf(nodes).name();
      for (int times = dice.between(1, 4); times > 0; times--) {
        simulation.setReady(node, false).runFor(dice.millis(0, 20_000));
        simulation.setReady(node, true).runFor(dice.millis(0, 20_000));
      }
    }
  }

  private String someNames() {
    List<String> names = new ArrayList<>();
    for (NodeInfo node : simulation.view().nodes()) {
      if (dice.chance(0.3)) {
        names.add(
            dice.chance(0.3) ? node.labels().getOrDefault(Nodes.RACK, "unknown") : node.name());
      }
    }
    return String.join(", ", names);
  }
}
