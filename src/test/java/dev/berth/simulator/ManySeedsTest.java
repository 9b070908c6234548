package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The long search for a broken promise, which runs only when asked for. */
class ManySeedsTest {
  private static final String SEEDS = "berth.simulator.seeds";

  @Test
  @EnabledIfSystemProperty(named = SEEDS, matches = "\\d+")
  void everyPromiseHoldsOnEverySeed() {
    long first = Long.getLong("berth.simulator.first", 0);
    List<AssertionError> failures = new ArrayList<>();

    for (long seed = first; seed < first + Long.getLong(SEEDS); seed++) {
      try {
        RandomCluster.play(seed);
      } catch (AssertionError failure) {
        failures.add(failure);
      }
    }

    assertThat(failures.stream().map(failure -> failure.getMessage().lines().findFirst().get()))
        .as(() -> "the first failure:\n" + failures.get(0).getMessage())
        .isEmpty();
  }
}
