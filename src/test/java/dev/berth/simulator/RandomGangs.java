package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.util.List;

/** Gives some gangs roles, and some workloads indexes and segments. */
final class RandomGangs {
  private final Dice dice;
  private boolean hasRoles;
  private boolean hasSegments;

  RandomGangs(long seed) {
    dice = new Dice(211 * seed + 97);
  }

  void enable(boolean roles, boolean segments) {
    hasRoles = roles;
    hasSegments = segments;
  }

  void vary(Workload workload) {
    int size = workload.gangSize();
    if (hasRoles && size > 0 && dice.chance(0.7)) {
      int stores = dice.between(1, Math.max(1, size / 2));
      int every = dice.between(2, 3);
      workload
          .roles(index -> index % every == every - 1 ? "store" : "compute")
          .annotation(
              Keys.ROLE_MIN_PODS,
              "compute=%d,store=%d".formatted(dice.between(0, (size - stores + 1) / 2), stores));
    }
    if (hasSegments && dice.chance(size > 0 ? 0.85 : 0.25)) {
      workload.indexed();
      if (dice.chance(0.85)) {
        workload
            .annotation(Keys.SEGMENT_SIZE, Integer.toString(dice.oneOf(List.of(2, 2, 2, 3, 4))))
            .annotation(
                Keys.SEGMENT_WITHIN,
                dice.oneOf(List.of("rack", "rack", "host", "host", "disk", "block")));
      }
    }
  }
}
