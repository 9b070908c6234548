package dev.berth.simulator.promises;

import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Agenda;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Promise 6: while demand stands still, evictions stop, and so does everything else. */
final class SettlingCheck {
  /** A pod can be evicted, find other room, and lose that too; but not again and again. */
  private static final int MOST_EVICTIONS_PER_POD = 3;

  private static final int MOST_STEPS_A_MINUTE = 30_000;
  private static final Duration LONGEST_UNREST = Duration.ofDays(1);

  private final World world;
  private final Facts truth;
  private int eventsRead;
  private int evictions;
  private int steps;
  private Instant minuteEnds = Agenda.START;
  private Instant lastChange = Agenda.START;

  SettlingCheck(World world, Facts truth) {
    this.world = world;
    this.truth = truth;
  }

  void check() {
    List<History.Event> events = world.history().events();
    for (; eventsRead < events.size(); eventsRead++) {
      switch (events.get(eventsRead).kind()) {
        case CHANGED, FINISHED -> {
          evictions = 0;
          steps = 0;
          lastChange = world.now();
        }
        case EVICTED, PREEMPTED -> evictions++;
        default -> {}
      }
    }
    Promise.SETTLES.require(
        evictions <= MOST_EVICTIONS_PER_POD * (truth.pods().size() + 10)
            || truth.policy().mode() != Policy.Mode.ENFORCE,
        () -> evictions + " evictions since demand last changed");
    if (world.now().isAfter(minuteEnds)) {
      minuteEnds = world.now().plusSeconds(60);
      steps = 0;
    }
    Promise.SETTLES.require(++steps <= MOST_STEPS_A_MINUTE, () -> "the planner spins");
    Promise.SETTLES.require(
        world.now().isBefore(lastChange.plus(LONGEST_UNREST)),
        () -> "the cluster never falls quiet");
  }
}
