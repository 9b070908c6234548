package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.simulator.RandomCluster.Extra;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        RandomCluster.play(seed, extras());
      } catch (AssertionError failure) {
        failures.add(failure);
      }
    }

    assertThat(failures.stream().map(failure -> failure.getMessage().lines().findFirst().get()))
        .as(() -> "the first failure:\n" + failures.get(0).getMessage())
        .isEmpty();
  }

  private static Set<Extra> extras() {
    String names = System.getProperty("berth.simulator.extras");
    if (names == null) {
      return Set.of();
    }
    return names.equals("all")
        ? EnumSet.allOf(Extra.class)
        : Stream.of(names.split(",")).map(Extra::valueOf).collect(Collectors.toSet());
  }
}
