package dev.berth.core.eviction;

import dev.berth.core.rank.Ranking;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Comparator;
import java.util.List;

/**
 * What a set of victims costs, for choosing among nodes.
 *
 * @param beyondGuests whether a victim is of the asker's own partition
 * @param disturbs whether a victim is entitled, or would go on to evict a unit of its own queue
 * @param highestRank the best rank among them; a larger number is cheaper
 */
record Cost(boolean beyondGuests, boolean disturbs, int pods, int highestRank)
    implements Comparable<Cost> {
  private static final Comparator<Cost> ORDER =
      Comparator.comparing(Cost::beyondGuests)
          .thenComparing(Cost::disturbs)
          .thenComparingInt(Cost::pods)
          .thenComparing(Comparator.comparingInt(Cost::highestRank).reversed());

  static Cost of(List<Unit> units, Ask ask) {
    Ranking ranking = ask.ranking();
    boolean beyondGuests = false;
    boolean disturbs = false;
    int pods = 0;
    int highestRank = Unit.UNRANKED;
    for (Unit unit : units) {
      int bound = unit.podsWhere(Pod::isBound).size();
      pods += bound;
      beyondGuests |=
          bound > 0 && unit.account().partition().equals(ask.unit().account().partition());
      disturbs |= bound > 0 && (unit.isEntitled() || ranking.outranksRunningPeers(unit));
      highestRank = Math.min(highestRank, unit.rank());
    }
    return new Cost(beyondGuests, disturbs, pods, highestRank);
  }

  /** Whether no node whose lowest unit has this rank, or a higher one, can be cheaper. */
  boolean beatsAllFrom(int rank) {
    return !disturbs && pods <= 1 && rank <= highestRank;
  }

  @Override
  public int compareTo(Cost other) {
    return ORDER.compare(this, other);
  }
}
