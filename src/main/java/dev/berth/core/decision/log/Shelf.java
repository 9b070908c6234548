package dev.berth.core.decision.log;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Footprint;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The latest decisions of one sort. The oldest go when it has too many, or they take too much. */
final class Shelf {
  // A ring. The sizes lie apart from the decisions, so that dropping one does not have to fetch it.
  private final @Nullable Decision[] decisions;
  private final int[] sizes;
  private final long mostBytes;
  private int oldest;
  private int size;
  private long bytes;
  private int newestGroundsBytes;

  Shelf(int mostDecisions, long mostBytes) {
    decisions = new Decision[mostDecisions];
    sizes = new int[mostDecisions];
    this.mostBytes = mostBytes;
  }

  /** Grounds that neighbours share are charged to the newest of them, which is the last to go. */
  @SuppressWarnings("ReferenceEquality") // Equal grounds that are not the same take room twice.
  void add(Decision decision) {
    if (size > 0 && get(size - 1).grounds() == decision.grounds()) {
      sizes[slotOf(size - 1)] -= newestGroundsBytes;
      bytes -= newestGroundsBytes;
    } else {
      newestGroundsBytes = Footprint.of(decision.grounds());
    }
    if (size == decisions.length) {
      dropOldest();
    }
    int slot = slotOf(size++);
    decisions[slot] = decision;
    sizes[slot] = Footprint.of(decision) + newestGroundsBytes;
    bytes += sizes[slot];
    while (bytes > mostBytes) {
      dropOldest();
    }
  }

  private void dropOldest() {
    bytes -= sizes[oldest];
    decisions[oldest] = null;
    oldest = slotOf(1);
    size--;
  }

  /** The oldest has index 0. */
  private Decision get(int index) {
    return requireNonNull(decisions[slotOf(index)]);
  }

  private int slotOf(int index) {
    int slot = oldest + index;
    return slot < decisions.length ? slot : slot - decisions.length;
  }

  Iterator<Decision> newestFirst() {
    return new Iterator<>() {
      private int left = size;

      @Override
      public boolean hasNext() {
        return left > 0;
      }

      @Override
      public Decision next() {
        return get(--left);
      }
    };
  }

  int size() {
    return size;
  }

  long bytes() {
    return bytes;
  }
}
