package dev.berth.core.allocate;

import dev.berth.core.placement.fit.Shape;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Lets one search stand for all units that are alike, for as long as the cluster stays as it is.
 */
final class LikeUnits<T> {
  private record Likeness(Map<Shape, Integer> shapes, List<?> terms) {}

  private final PodIndex index;
  private final Function<Unit, List<?>> terms;
  private final BiPredicate<T, Unit> standsFor;
  private final Map<Likeness, T> results = new HashMap<>();

  /** {@code terms} gives all that the search reads of a unit, besides the shapes of its pods. */
  LikeUnits(PodIndex index, Function<Unit, List<?>> terms, BiPredicate<T, Unit> standsFor) {
    this.index = index;
    this.terms = terms;
    this.standsFor = standsFor;
  }

  T resultFor(Unit unit, List<Pod> pods, Supplier<T> search) {
    Likeness likeness = new Likeness(Shape.count(pods, index), terms.apply(unit));
    T result = results.get(likeness);
    if (result == null || !standsFor.test(result, unit)) {
      result = search.get();
      results.put(likeness, result);
    }
    return result;
  }

  void forget() {
    results.clear();
  }
}
