package dev.berth.simulator;

import dev.berth.simulator.cluster.Dice;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Sets, lowers, raises and lifts limits on time while pods run. */
final class RandomTimeLimits {
  private static final List<String> PARENTS = List.of("company", "north", "south");
  private static final List<Integer> SECONDS = List.of(45, 120, 300, 600, 1_000, 1_500, 3_600);

  private final Dice dice;
  private final Simulation simulation;
  private final Set<String> limited = new LinkedHashSet<>();
  private boolean enabled;

  RandomTimeLimits(long seed, Simulation simulation) {
    dice = new Dice(seed * 257 + 61);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
  }

  void play(List<String> queues) {
    if (enabled && dice.chance(limited.isEmpty() ? 0.7 : 0.3)) {
      String queue = dice.oneOf(dice.chance(0.2) ? PARENTS : queues);
      limited.add(queue);
      simulation.setMaxRuntime(
          queue, dice.chance(0.15) ? null : Duration.ofSeconds(dice.oneOf(SECONDS)));
    }
  }

  /** Lets warnings run out. Then each limit is raised, or a service would be ended for ever. */
  void beforeQuiet() {
    if (enabled) {
      simulation.runFor(dice.millis(0, 1_200_000));
      limited.forEach(
          queue -> simulation.setMaxRuntime(queue, dice.chance(0.5) ? null : Duration.ofDays(7)));
    }
  }
}
