package dev.berth.core.rank;

import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** What decides between siblings in the rank. It changes in place, for speed. */
class Standing {
  /** In place of a resource, where the score does not depend on what the cluster has left. */
  static final int NO_RESOURCE = -1;

  /** Shares that differ by less are equal but for rounding. */
  private static final double ROUNDING = 1e-12;

  final int priority;
  // What the queue would have above its guarantee with its head; NaN where that does not count.
  final double[] above;
  private final double[] scoredBy;
  boolean overGuarantee;
  // Only the order Utilization sets these two.
  boolean unguaranteed;
  double tieBreak;
  // The score is the amount times the resource's weight.
  int resource = NO_RESOURCE;
  double amount;
  double score;
  // Of siblings that tie, the one that won last goes first, as it does in Storm.
  long wonAt;

  Standing(int priority, int resources) {
    this.priority = priority;
    above = new double[resources];
    scoredBy = new double[resources];
  }

  void setScore(double fixed) {
    resource = NO_RESOURCE;
    amount = fixed;
    score = fixed;
  }

  void scoreByLargestShare(double[] weights) {
    System.arraycopy(weights, 0, scoredBy, 0, weights.length);
    setScore(Double.NEGATIVE_INFINITY);
    for (int i = 0; i < weights.length; i++) {
      double share = above[i] * weights[i];
      if (share > score) {
        resource = i;
        amount = above[i];
        score = share;
      }
    }
  }

  /** Scores by the same resource as before, which gives at most the true score. */
  void reweigh(double[] weights) {
    if (resource != NO_RESOURCE) {
      score = amount * weights[resource];
    }
  }

  /** Its larger share of another resource had kept it behind those that it may now tie with. */
  void scoreAgain(double[] weights, LongSupplier lastPlace) {
    int before = resource;
    double[] then = scoredBy.clone();
    scoreByLargestShare(weights);
    if (wasLedBy(before, then)) {
      wonAt = lastPlace.getAsLong();
    }
  }

  /** Whether another resource has become its largest share. */
  boolean isUnderrated(double[] weights) {
    double most = score + Math.abs(score) * ROUNDING;
    for (int i = 0; resource != NO_RESOURCE && i < weights.length; i++) {
      if (above[i] * weights[i] > most) {
        return true;
      }
    }
    return false;
  }

  /** Whether, by these weights, that resource's share is above that of its present one. */
  boolean wasLedBy(int other, double[] weights) {
    return other != NO_RESOURCE
        && resource != NO_RESOURCE
        && above[other] * weights[other] > amount * weights[resource];
  }

  /** Whether only their places in the last round can tell the two apart. */
  boolean tiesWith(Standing other) {
    return score == other.score
        && overGuarantee == other.overGuarantee
        && priority == other.priority
        && resource != NO_RESOURCE
        && other.resource != NO_RESOURCE;
  }

  double largestShareBy(double[] weights) {
    return IntStream.range(0, weights.length)
        .mapToDouble(i -> above[i] * weights[i])
        .filter(share -> !Double.isNaN(share))
        .max()
        .orElse(Double.NEGATIVE_INFINITY);
  }

  boolean isAheadOf(Standing other) {
    return compare(other, score, other.score) < 0;
  }

  /** Among those scored by one resource, this order holds whatever the weights. */
  int compareAmounts(Standing other) {
    return compare(other, amount, other.amount);
  }

  private int compare(Standing other, double own, double others) {
    if (overGuarantee != other.overGuarantee) {
      return overGuarantee ? 1 : -1;
    }
    if (priority != other.priority) {
      return Integer.compare(other.priority, priority);
    }
    if (unguaranteed != other.unguaranteed) {
      return unguaranteed ? 1 : -1;
    }
    if (own != others) {
      return own < others ? -1 : 1;
    }
    if (tieBreak != other.tieBreak) {
      return tieBreak < other.tieBreak ? -1 : 1;
    }
    return Long.compare(other.wonAt, wonAt);
  }
}
