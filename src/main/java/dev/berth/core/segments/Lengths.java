package dev.berth.core.segments;

import dev.berth.core.model.workload.Segment;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * How like pods divide into segments, so that counting tells whether they fit: a rack with room for
 * five takes two segments of two. Most gangs have segments of one length, and perhaps a shorter
 * last one.
 *
 * @param length the most usual
 * @param full how many segments are at least that long
 * @param rest the length of the longest of the others, or 0
 * @param isExact whether those are all the pods, so that enough room means that they fit
 */
public record Lengths(String level, int length, int full, int rest, boolean isExact) {
  /** The pods are of one shape. Null if a plain count of places says as much. */
  public static @Nullable Lengths of(List<Pod> like) {
    Segment first = like.get(0).segment();
    if (first == null) {
      return null;
    }
    TreeMap<Integer, Integer> counts = new TreeMap<>();
    Segments.runsOf(like).forEach(run -> counts.merge(run.size(), 1, Integer::sum));
    if (counts.lastKey() == 1) {
      return null;
    }
    int length =
        Collections.max(counts.descendingMap().entrySet(), Map.Entry.comparingByValue()).getKey();
    int full = counts.tailMap(length).values().stream().mapToInt(Integer::intValue).sum();
    Integer shorter = counts.lowerKey(length);
    int rest = shorter == null ? 0 : shorter;
    return new Lengths(first.level(), length, full, rest, length * full + rest == like.size());
  }

  /** False means that the segments do not fit on nodes that take so many pods each. */
  public boolean mayFit(Collection<Node> nodes, ToIntFunction<Node> copiesOn) {
    Tally tally = tally();
    for (Iterator<Node> each = nodes.iterator(); each.hasNext() && !tally.isEnough(); ) {
      Node node = each.next();
      tally.add(node, copiesOn.applyAsInt(node));
    }
    return tally.isEnough();
  }

  /** At most how many of the pods go to a domain that has so many places. */
  public int usableOf(int places) {
    return isExact ? places - places % length + (places % length >= rest ? rest : 0) : places;
  }

  public Tally tally() {
    return new Tally(this);
  }

  /** A count that follows changes node by node. */
  public static final class Tally {
    private final Lengths lengths;
    private final Map<Object, Long> places = new HashMap<>();
    private long fullThatFit;
    private int domainsWithRest;

    private Tally(Lengths lengths) {
      this.lengths = lengths;
    }

    /** The node takes so many pods more, or fewer. */
    public void add(Node node, int change) {
      Object domain = change == 0 ? null : node.labelledAt(lengths.level);
      if (domain != null) {
        long now = places.merge(domain, (long) change, Long::sum);
        book(now - change, -1);
        book(now, 1);
      }
    }

    private void book(long inDomain, int sign) {
      fullThatFit += sign * (inDomain / lengths.length);
      domainsWithRest += lengths.rest > 0 && inDomain % lengths.length >= lengths.rest ? sign : 0;
    }

    public boolean isEnough() {
      return fullThatFit > lengths.full
          || (fullThatFit == lengths.full && (lengths.rest == 0 || domainsWithRest > 0));
    }
  }
}
