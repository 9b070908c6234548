package dev.berth.simulator;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Needs;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import java.util.stream.Stream;

/**
 * The part of a random story in which some nodes have their GPUs in a slice, and pods claim them.
 */
final class RandomDevices {
  private static final List<String> MODELS = List.of("large", "small");

  private final Dice dice;
  private final Simulation simulation;
  private boolean enabled;
  private boolean anySlice;
  private double sharing;

  RandomDevices(long seed, Simulation simulation) {
    dice = new Dice(seed * 163 + 71);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
    sharing = dice.oneOf(List.of(0.0, 0.15, 0.3));
    simulation.apply(Gpus.deviceClass(dice.chance(0.6)));
  }

  void equip(Nodes nodes, int gpus) {
    if (enabled && gpus > 0 && (!anySlice || dice.chance(0.5))) {
      anySlice = true;
      List<String> models = dice.chance(0.7) ? MODELS : List.of(dice.oneOf(MODELS));
      nodes.devices(Stream.generate(() -> dice.oneOf(models)).limit(gpus).toList());
    }
  }

  void vary(Workload workload) {
    int count = enabled && dice.chance(0.75) ? workload.takeGpus() : 0;
    if (count > 0) {
      workload.needs(needs -> claim(count, workload.name(), needs));
    }
  }

  private void claim(int count, String workload, Needs needs) {
    if (dice.chance(sharing)) {
      // The namespace's workloads share the second.
      needs.sharedDevices(dice.chance(0.6) ? workload : "common", some(count));
      return;
    }
    switch (dice.between(0, 19)) {
      case 0, 1 ->
          needs.devices(Gpus.claim(ClaimSpec.ALL, dice.chance(0.7) ? dice.oneOf(MODELS) : null));
      case 2, 3, 4 ->
          needs.devices(
              Gpus.firstAvailable(
                  Gpus.claim(count, "large"), Gpus.claim(dice.between(1, 3), "small")));
      case 5, 6 -> needs.devices(Gpus.matching(Gpus.MODEL, Gpus.claim(Math.max(2, count), null)));
      case 7 -> needs.devices(Gpus.matching(Gpus.BUS, Gpus.claim(2, null)));
      case 8 -> {
        needs.devices(some(1));
        needs.devices(some(1));
      }
      default -> needs.devices(dice.chance(0.03) ? null : some(count));
    }
  }

  private ClaimSpec some(int count) {
    return Gpus.claim(count, dice.chance(0.4) ? dice.oneOf(MODELS) : null);
  }

  void play() {
    List<NodeInfo> nodes = simulation.view().nodes();
    if (enabled && !nodes.isEmpty() && dice.chance(0.03)) {
      simulation.loseADevice(dice.oneOf(nodes).name());
    }
  }
}
