package dev.berth.simulator;

import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Volume;
import dev.berth.simulator.cluster.Workload;
import java.util.List;

/** The part of a random story with zones, attach limits and claims for volumes. */
final class RandomVolumes {
  private static final List<String> ZONES = List.of("east", "west");

  private final Dice dice;
  private double share;

  RandomVolumes(long seed) {
    dice = new Dice(seed * 157 + 67);
  }

  void enable() {
    share = dice.oneOf(List.of(0.3, 0.6));
  }

  void equip(Nodes nodes) {
    if (share > 0) {
      nodes.label(Volume.ZONE, dice.oneOf(ZONES)).attaching(dice.oneOf(List.of(0, 1, 1, 2, 3)));
    }
  }

  void vary(Workload workload) {
    if (dice.chance(share)) {
      // The namespace's workloads share the second.
      String name = dice.chance(0.8) ? workload.name() + "-data" : "common";
      boolean perPod =
          !name.equals("common") && workload.size() <= RandomPodRules.MOST_PODS && dice.chance(0.7);
      workload.needs(needs -> needs.volume(newVolume(name, perPod)));
      if (dice.chance(0.15)) {
        workload.needs(needs -> needs.volume(newVolume(workload.name() + "-more", false)));
      }
    }
  }

  private Volume newVolume(String name, boolean perPod) {
    Volume.State usual = dice.chance(0.5) ? Volume.State.BOUND : Volume.State.WAITS_FOR_POD;
    return new Volume(
        name,
        dice.chance(0.03) ? Volume.State.MISSING : usual,
        dice.chance(0.4) ? dice.oneOf(ZONES) : null,
        perPod,
        dice.chance(name.equals("common") ? 0.5 : 0.15));
  }
}
