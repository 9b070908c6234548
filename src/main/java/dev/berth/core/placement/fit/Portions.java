package dev.berth.core.placement.fit;

import java.util.BitSet;

/**
 * Whether a number of pods can be dealt out to domains that each take none, or a bounded portion.
 */
final class Portions {
  private final int pods;
  private final BitSet sums = new BitSet();

  Portions(int pods) {
    this.pods = pods;
    sums.set(0);
  }

  void addDomain(long least, long most) {
    if (addUp() || least > most) {
      return;
    }
    BitSet before = (BitSet) sums.clone();
    for (int from = before.nextSetBit(0); from >= 0 && from + least <= pods; ) {
      int end = before.nextClearBit(from);
      sums.set((int) (from + least), (int) Math.min(pods + 1, end + most));
      from = before.nextSetBit(end);
    }
  }

  boolean addUp() {
    return sums.get(pods);
  }
}
