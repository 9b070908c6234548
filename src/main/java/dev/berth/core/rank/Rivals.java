package dev.berth.core.rank;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sibling leaves, of which the best is found without scoring them all. A score is the largest of
 * several shares, and the weights of those change in every round. But leaves whose largest share is
 * of one resource keep their order, so each resource has a heap and only the tops compete.
 */
final class Rivals<S extends Standing> {
  private final List<PriorityQueue<S>> heaps = new ArrayList<>();
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  void add(S leaf) {
    while (heaps.size() <= leaf.resource + 1) {
      heaps.add(new PriorityQueue<>(Standing::compareAmounts));
    }
    heaps.get(leaf.resource + 1).add(leaf);
    size++;
  }

  /** Takes out the leaf that {@link #best} has just found. */
  void remove(S best) {
    heaps.get(best.resource + 1).remove();
    size--;
  }

  /** {@code wasAhead} settles a tie between shares of different resources. */
  @Nullable S best(double[] weights, LongSupplier lastPlace, BiPredicate<S, S> wasAhead) {
    S best = bestTop(weights, wasAhead);
    while (best != null && best.isUnderrated(weights)) {
      remove(best);
      best.scoreAgain(weights, lastPlace);
      add(best);
      best = bestTop(weights, wasAhead);
    }
    return best;
  }

  private @Nullable S bestTop(double[] weights, BiPredicate<S, S> wasAhead) {
    S best = null;
    for (int i = 0; i < heaps.size(); i++) {
      S top = heaps.get(i).peek();
      if (top != null) {
        top.reweigh(weights);
        best =
            best == null || (top.tiesWith(best) ? wasAhead.test(top, best) : top.isAheadOf(best))
                ? top
                : best;
      }
    }
    return best;
  }
}
