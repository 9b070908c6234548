package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.promises.Exemption;
import dev.berth.simulator.promises.PromiseChecker;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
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
    List<Map<Exemption, Integer>> exemptions = new ArrayList<>();

    long moved = 0;
    for (long seed = first; seed < first + Long.getLong(SEEDS); seed++) {
      try {
        View view = play(seed);
        exemptions.add(PromiseChecker.exemptionsIn(view));
        moved += MovesTest.movesIn(view).size();
      } catch (AssertionError failure) {
        failures.add(failure);
      }
    }

    print(exemptions);
    System.out.printf("%d pods were moved%n", moved);
    assertThat(failures.stream().map(failure -> failure.getMessage().lines().findFirst().get()))
        .as(() -> "the first failure:\n" + failures.get(0).getMessage())
        .isEmpty();
  }

  private static void print(List<Map<Exemption, Integer>> runs) {
    System.out.printf("Exemptions in %d seeds that passed:%n", runs.size());
    for (Exemption exemption : Exemption.values()) {
      LongSummaryStatistics uses =
          runs.stream()
              .mapToLong(run -> run.getOrDefault(exemption, 0))
              .filter(count -> count > 0)
              .summaryStatistics();
      System.out.printf(
          "%-26s %8d times in %5d seeds%n", exemption, uses.getSum(), uses.getCount());
    }
  }

  private static View play(long seed) {
    Set<Extra> extras = EnumSet.noneOf(Extra.class);
    Set<Extra> all = Extra.usual();
    all.addAll(Extra.onRequest());
    Set<Extra> mix = RandomCluster.mixOf(seed);
    long bits = seed;
    for (Extra extra : Extra.onRequest()) {
      if (bits % 3 == 0) {
        mix.add(extra);
      }
      bits >>= 1;
    }
    extras.addAll(named("berth.simulator.extras", all, mix));
    extras.addAll(named("berth.simulator.fit", Extra.ofFit(), Set.of()));
    return Boolean.getBoolean("berth.simulator.brief")
        ? RandomCluster.playBriefly(seed, extras)
        : RandomCluster.play(seed, extras);
  }

  private static Set<Extra> named(String property, Set<Extra> all, Set<Extra> byDefault) {
    String names = System.getProperty(property);
    if (names == null) {
      return byDefault;
    }
    return names.equals("all")
        ? all
        : Stream.of(names.split(",", -1)).map(Extra::valueOf).collect(Collectors.toSet());
  }
}
