package dev.berth.core.rank;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The heaps, against the plain rule: score every sibling in every round, and take the best. */
class RivalsTest {
  private static final int RESOURCES = 3;

  private final AtomicLong lastPlace = new AtomicLong(Integer.MIN_VALUE);

  static IntStream seeds() {
    return IntStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void findsTheLeafThatScoringThemAllFinds(int seed) {
    Random random = new Random(seed);
    // Whole numbers give exact ties, and no share that differs from another by rounding alone.
    double[] weights = {1, 2, 3};
    int spread = random.nextInt(2, 200);
    Rivals<Standing> rivals = new Rivals<>();
    List<Standing> all = new ArrayList<>();
    Map<Standing, Integer> lastWon = new HashMap<>();
    // The leaves whose largest share has been of one resource since they last won.
    Map<Standing, Integer> steady = new HashMap<>();
    for (int i = random.nextInt(1, 100); i > 0; i--) {
      Standing leaf = new Standing(random.nextInt(10) == 0 ? 1 : 0, RESOURCES);
      leaf.wonAt = -i;
      all.add(leaf);
      rivals.add(withNewHead(leaf, random, spread, weights));
      lastWon.put(leaf, -i);
      steady.put(leaf, leaf.resource);
    }
    for (int round = 0; round < 300; round++) {
      weights[random.nextInt(RESOURCES)] = random.nextInt(1, 9);
      Standing best = rivals.best(weights, lastPlace::decrementAndGet, Standing::isAheadOf);
      steady
          .entrySet()
          .removeIf(
              it ->
                  it.getKey().above[it.getValue()] * weights[it.getValue()]
                      < largestShare(it.getKey(), weights));
      Comparator<Standing> byScore =
          Comparator.comparing((Standing leaf) -> largestShare(leaf, weights) > 0)
              .thenComparingInt(leaf -> -leaf.priority)
              .thenComparingDouble(leaf -> largestShare(leaf, weights));

      assertThat(all).as("round %d", round).noneMatch(leaf -> byScore.compare(leaf, best) < 0);
      assertThat(steady.keySet())
          .as("ties in round %d", round)
          .noneMatch(
              leaf -> byScore.compare(leaf, best) == 0 && lastWon.get(leaf) > lastWon.get(best));
      assertThat(best.score).isEqualTo(largestShare(best, weights));
      rivals.remove(best);
      best.wonAt = round;
      rivals.add(withNewHead(best, random, spread, weights));
      lastWon.put(best, round);
      steady.put(best, best.resource);
    }
  }

  @Test
  void aLeafThatWasBehindStaysBehindOneThatItComesToTieWith() {
    Rivals<Standing> rivals = new Rivals<>();
    Standing larger = new Standing(0, 2);
    Standing smaller = new Standing(0, 2);
    larger.above[0] = 2;
    larger.above[1] = 3;
    larger.wonAt = 1;
    smaller.above[0] = 2;
    for (Standing leaf : List.of(larger, smaller)) {
      leaf.scoreByLargestShare(new double[] {1, 1});
      rivals.add(leaf);
    }

    assertThat(rivals.best(new double[] {2, 1}, lastPlace::decrementAndGet, Standing::isAheadOf))
        .isSameAs(smaller);
  }

  private static Standing withNewHead(Standing leaf, Random random, int spread, double[] weights) {
    Arrays.setAll(
        leaf.above,
        i -> i > 0 && random.nextInt(5) == 0 ? Double.NaN : random.nextInt(-spread, spread));
    leaf.scoreByLargestShare(weights);
    leaf.overGuarantee = leaf.score > 0;
    return leaf;
  }

  private static double largestShare(Standing leaf, double[] weights) {
    return IntStream.range(0, RESOURCES)
        .mapToDouble(i -> leaf.above[i] * weights[i])
        .filter(share -> !Double.isNaN(share))
        .max()
        .orElseThrow();
  }
}
