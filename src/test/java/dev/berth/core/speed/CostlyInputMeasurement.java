package dev.berth.core.speed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Times the passes of the planner beside each kind of costly input. */
class CostlyInputMeasurement {
  private static final int SEEDS = 3;
  private static final int TICKS = 100;

  @Test
  void noPassTakesASecond() {
    long first = Long.getLong("berth.costly.first", 100);
    // The first seed has the code compiled.
    Stream.of(CostlyInput.Kind.values()).forEach(kind -> longestPass(kind, first));
    for (CostlyInput.Kind kind : CostlyInput.Kind.values()) {
      long millis =
          LongStream.rangeClosed(first + 1, first + SEEDS)
              .map(seed -> longestPass(kind, seed))
              .max()
              .orElseThrow();
      System.out.printf("%-24s %5d ms%n", kind, millis);
      assertThat(millis).as("%s", kind).isLessThan(1_000);
    }
  }

  private static long longestPass(CostlyInput.Kind kind, long seed) {
    PlannerRig rig = CostlyInputTest.cluster();
    CostlyInput.of(kind, seed).forEach(rig.planner::putPod);
    long longest = 0;
    for (int tick = 0; tick < TICKS; tick++) {
      long start = System.nanoTime();
      rig.after(Duration.ofMillis(200));
      longest = Math.max(longest, System.nanoTime() - start);
    }
    return Duration.ofNanos(longest).toMillis();
  }
}
