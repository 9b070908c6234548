package dev.berth.simulator.promises;

import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** When the faults so far have stopped being an excuse. */
final class Recovery {
  /** Longer than a restart, a stalled watch, or any pause before a write is repeated. */
  private static final Duration LONGEST = Duration.ofSeconds(45);

  private static final List<Fault> FAULTS = List.of(Fault.values());

  private final World world;
  private int strikes;
  private Instant end = Instant.MIN;

  Recovery(World world) {
    this.world = world;
  }

  /** Call it after each step. */
  void noteFaults() {
    int all = 0;
    for (Fault fault : FAULTS) {
      all += world.dice().timesStruck(fault);
    }
    if (all > strikes) {
      strikes = all;
      end = world.timestamp().plus(LONGEST);
    }
  }

  /** A whole second. */
  Instant end() {
    return end;
  }
}
