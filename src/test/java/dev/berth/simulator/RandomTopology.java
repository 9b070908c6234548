package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.model.policy.TopologyKeys.Level;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.util.List;

/** Gives some random clusters further levels, and some of their workloads one to stay within. */
final class RandomTopology {
  private static final String HALL = "example.com/hall";
  private static final String BLOCK = "cloud.google.com/gce-topology-block";
  private static final String CLIQUE = "nvidia.com/gpu.clique";
  private static final String ZONE = "topology.kubernetes.io/zone";

  private final Dice dice;
  private final boolean hasLevels;
  private final TopologyKeys keys;

  RandomTopology(long seed) {
    dice = new Dice(31 * seed + 7);
    hasLevels = dice.chance(0.4);
    TopologyKeys defaults = TopologyKeys.DEFAULT;
    keys =
        hasLevels && dice.chance(0.5)
            ? new TopologyKeys(
                defaults.zone(),
                defaults.rack(),
                defaults.host(),
                List.of(
                    Level.of("hall", HALL),
                    Level.of("zone"),
                    Level.of("clique", CLIQUE),
                    Level.of("block", BLOCK),
                    Level.of("rack"),
                    Level.of("host")))
            : defaults;
  }

  TopologyKeys keys() {
    return keys;
  }

  /** Names recur under different parents, and some nodes lack a level. */
  void label(Nodes nodes) {
    for (String key : List.of(HALL, ZONE, BLOCK, CLIQUE)) {
      if (hasLevels && dice.chance(0.8)) {
        nodes.label(key, dice.oneOf(List.of("a", "a", "b")));
      }
    }
  }

  void constrain(Workload workload) {
    if (hasLevels && dice.chance(0.25)) {
      workload.annotation(
          Keys.WITHIN, dice.oneOf(List.of("hall", "zone", "block", "block", "clique", CLIQUE)));
    }
  }
}
