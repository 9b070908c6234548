package dev.berth.core.rank;

/** What decides between siblings in one round of the rank. It changes in place, for speed. */
final class Standing {
  private final int priority;
  boolean overGuarantee;
  // Only the order Utilization sets these two.
  boolean unguaranteed;
  double tieBreak;
  double score;

  Standing(int priority) {
    this.priority = priority;
  }

  boolean isBehind(Standing other) {
    if (overGuarantee != other.overGuarantee) {
      return overGuarantee;
    }
    if (priority != other.priority) {
      return priority < other.priority;
    }
    if (unguaranteed != other.unguaranteed) {
      return unguaranteed;
    }
    return score == other.score ? tieBreak > other.tieBreak : score > other.score;
  }
}
