package dev.berth.cluster.fit;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random choices that follow from a seed. */
final class Draw {
  private final SplittableRandom random;

  Draw(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  /** The choices may include null. */
  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> T among(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Repeats are dropped, so there may be fewer than {@code least}, though not none. */
  <T> List<T> several(int least, int most, Supplier<T> one) {
    return Stream.generate(one)
        .limit(between(least, most))
        .distinct()
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
