package dev.berth.core.placement;

import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Which of some new nodes a gang needs, though they may be too few for it as yet. */
public final class NewNodeChoice {

  private final ClusterState state;
  private final List<Pod> pods;
  private final List<List<Pod>> shapes;

  /** The pods must be unplaced. */
  public NewNodeChoice(ClusterState state, List<Pod> pods) {
    this.state = state;
    this.pods = pods;
    shapes = List.copyOf(Shape.group(pods, state.index()).values());
  }

  /** Passes a node on which one of the pods could run, were it empty. */
  public Predicate<Node> usable() {
    Predicate<Node> any = node -> false;
    for (List<Pod> like : shapes) {
      Pod pod = like.get(0);
      NodeRules rules = new NodeRules(pod, state, false);
      any = any.or(node -> pod.footprint().fitsIn(node.roomWhenEmpty()) && rules.allow(node));
    }
    return any;
  }

  /** A quick test, which {@link #among} repeats in full. */
  public boolean hasRoomOn(Node node) {
    return shapes.stream().anyMatch(like -> like.get(0).footprint().fitsIn(node.roomSoon()));
  }

  /** The first of these that take the most pods, all in one domain if the pods must be. */
  public Set<Node> among(List<Node> nodes) {
    int least = Within.isOneHost(pods.get(0).options().within()) ? pods.size() : 1;
    List<Node> best = List.of();
    for (List<Node> domain : domainsOf(nodes)) {
      List<Node> seats = fill(domain);
      if (seats.size() >= least && seats.size() > best.size()) {
        best = seats;
      }
    }
    return new LinkedHashSet<>(best);
  }

  /**
   * In the order of their first nodes, so that a tie goes the same way each time. A domain that is
   * too small for the gang counts only if all are, since one must then grow.
   */
  private List<List<Node>> domainsOf(List<Node> nodes) {
    List<Scope> scopes = Within.scopesFor(pods.get(0), state.topology());
    EmptyCluster empty = new EmptyCluster(state, FitContext.SOON);
    List<Scope> large =
        scopes.size() == 1
            ? scopes
            : scopes.stream().filter(scope -> empty.takesEach(scope, shapes)).toList();
    return (large.isEmpty() ? scopes : large)
        .stream()
            .map(scope -> nodes.stream().filter(scope.nodes()::contains).toList())
            .filter(domain -> !domain.isEmpty())
            .sorted(Comparator.comparingInt(domain -> nodes.indexOf(domain.get(0))))
            .toList();
  }

  /** A node for each pod that fits, the largest pods first. */
  private List<Node> fill(List<Node> nodes) {
    List<Node> seats = new ArrayList<>();
    List<Pod> ordered = Backtracking.hardestFirst(pods, Scope.of(nodes).roomWhenEmpty(false));
    try (Trial trial = state.ledger().trial()) {
      for (List<Pod> like : Shape.group(ordered, state.index()).values()) {
        int next = 0;
        for (Pod pod : like) {
          Fit fit = new Fit(pod, state, FitContext.SOON.regarding(NodeHolds.Regard.NONE));
          while (next < nodes.size() && !fit.test(nodes.get(next))) {
            next++;
          }
          if (next == nodes.size()) {
            break;
          }
          trial.hold(pod, nodes.get(next));
          seats.add(nodes.get(next));
        }
      }
    }
    return seats;
  }
}
