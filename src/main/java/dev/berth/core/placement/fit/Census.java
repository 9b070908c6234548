package dev.berth.core.placement.fit;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.segments.Home;
import dev.berth.core.segments.Lengths;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts how many pods of each shape a scope has room for. Too few means that the pods do not fit;
 * enough means that they do if {@link #isExact}.
 */
public final class Census {
  private final List<Fit> fits = new ArrayList<>();
  // Null for a shape whose pods need not choose domains together.
  private final List<@Nullable Lengths> lengths = new ArrayList<>();
  private final Topology topology;
  private final Map<String, Map<Object, List<Node>>> domainsByLevel = new HashMap<>();
  private final int[] needed;
  private final Resources total;
  private final boolean mayOpenClosedNodes;

  public Census(List<Pod> pods, ClusterState state, FitContext context) {
    Collection<List<Pod>> groups = Shape.group(pods, state.index()).values();
    groups.forEach(group -> fits.add(new Fit(group.get(0), state, context)));
    groups.forEach(group -> lengths.add(Home.isOpenFor(group.get(0)) ? Lengths.of(group) : null));
    topology = state.topology();
    needed = groups.stream().mapToInt(List::size).toArray();
    total = Unit.nodeRequestsOf(pods);
    mayOpenClosedNodes = NodeRules.mayOpenClosedNodes(pods, state);
  }

  /** Segments of uneven lengths make pods differ too. */
  public boolean hasOneShape() {
    Lengths only = lengths.get(0);
    return fits.size() == 1 && (only == null || only.isExact());
  }

  public boolean isExact() {
    return hasOneShape() && fits.get(0).isCountable();
  }

  /** Whether affinity, spread or ports can keep the pods off nodes that have room. */
  public boolean involvesPeers() {
    return fits.stream().anyMatch(Fit::involvesPeers);
  }

  public boolean hasEnoughIn(Scope scope) {
    if (!mayOpenClosedNodes && !total.fitsIn(scope.freeInRacks())) {
      return false;
    }
    for (int shape = 0; shape < needed.length; shape++) {
      Fit fit = fits.get(shape);
      int pods = needed[shape];
      Lengths segments = lengths.get(shape);
      if (copies(fit, scope, pods) < pods
          || (segments != null
              && !segments.mayFit(scope.nodes(), node -> fit.copiesOn(node, pods)))) {
        return false;
      }
    }
    return fits.size() != 1 || fits.get(0).mayDivide(needed[0], scope);
  }

  /** At most how many of the pods their rules about one another let into the scope. */
  public int mostTogetherIn(Scope scope) {
    return IntStream.range(0, needed.length)
        .map(shape -> (int) Math.min(needed[shape], fits.get(shape).mostTogetherIn(scope)))
        .sum();
  }

  /** At most how many of the pods the best of the scopes takes. */
  public int mostInOneOf(List<Scope> scopes) {
    return scopes.stream().mapToInt(this::mostIn).max().orElse(0);
  }

  /** At most how many of the pods the scope takes. */
  public int mostIn(Scope scope) {
    return IntStream.range(0, needed.length).map(shape -> mostOf(shape, scope)).sum();
  }

  private int mostOf(int shape, Scope scope) {
    Fit fit = fits.get(shape);
    int most = copies(fit, scope, needed[shape]);
    Lengths segments = lengths.get(shape);
    if (segments == null) {
      return most;
    }
    Map<Object, List<Node>> whole =
        domainsByLevel.computeIfAbsent(
            segments.level(), level -> Segments.byDomain(topology.nodes(), level));
    int usable = 0;
    for (Map.Entry<Object, List<Node>> part :
        Segments.byDomain(scope.nodes(), segments.level()).entrySet()) {
      int places = copies(fit, Scope.of(part.getValue()), needed[shape]);
      // The counts of several scopes are added up, and a segment may reach into the next.
      boolean isWhole = part.getValue().size() == requireNonNull(whole.get(part.getKey())).size();
      usable += isWhole ? segments.usableOf(places) : places;
    }
    return Math.min(most, usable);
  }

  /** How many pods of the fit's shape the scope takes, up to {@code limit}. */
  public static int copies(Fit fit, Scope scope, int limit) {
    int copies = 0;
    for (Iterator<Node> nodes = scope.nodes().iterator(); copies < limit && nodes.hasNext(); ) {
      copies += fit.copiesOn(nodes.next(), limit - copies);
    }
    return fit.mostAllowedIn(scope, copies);
  }

  /** Starts a count that can follow changes node by node. */
  public Tally tally(Scope scope) {
    Tally tally = new Tally(scope);
    scope.nodes().forEach(tally::recount);
    return tally;
  }

  /** A count for one scope. */
  public final class Tally {
    private final Scope scope;
    private final List<Map<Node, Integer>> copiesByNode = new ArrayList<>();
    private final List<Lengths.@Nullable Tally> ofSegments = new ArrayList<>();
    private final long[] copies = new long[needed.length];

    private Tally(Scope scope) {
      this.scope = scope;
      fits.forEach(fit -> copiesByNode.add(new HashMap<>()));
      lengths.forEach(segments -> ofSegments.add(segments == null ? null : segments.tally()));
    }

    public void recount(Node node) {
      for (int shape = 0; shape < needed.length; shape++) {
        int now = fits.get(shape).copiesOn(node, needed[shape]);
        Map<Node, Integer> counts = copiesByNode.get(shape);
        now = now > 0 && scope.nodes().contains(node) ? now : 0;
        Integer before = now == 0 ? counts.remove(node) : counts.put(node, now);
        int change = now - (before == null ? 0 : before);
        copies[shape] += change;
        Lengths.Tally segments = ofSegments.get(shape);
        if (segments != null) {
          segments.add(node, change);
        }
      }
    }

    public boolean isEnough() {
      return IntStream.range(0, needed.length).allMatch(shape -> copies[shape] >= needed[shape])
          && ofSegments.stream().allMatch(segments -> segments == null || segments.isEnough());
    }
  }
}
