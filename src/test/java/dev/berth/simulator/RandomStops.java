package dev.berth.simulator;

import dev.berth.simulator.cluster.Dice;
import java.util.List;

/** Stops a story's queues while their pods run and wait, and starts them again. */
final class RandomStops {
  private final Dice dice;
  private final Simulation simulation;
  private boolean enabled;

  RandomStops(long seed, Simulation simulation) {
    dice = new Dice(seed * 173 + 29);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
  }

  void play(List<String> queues) {
    if (enabled && dice.chance(0.25)) {
      simulation.setStopped(dice.oneOf(queues), dice.chance(0.65));
    }
  }
}
