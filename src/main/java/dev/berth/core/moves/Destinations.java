package dev.berth.core.moves;

import dev.berth.core.eviction.Ask;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds free room for the replacements of pods that are victims in a trial. */
final class Destinations {
  private static final FitContext CONTEXT = FitContext.SOON.regarding(NodeHolds.Regard.NONE);

  private final Ask ask;
  private final ClusterState state;

  Destinations(Ask ask) {
    this.ask = ask;
    state = ask.state();
  }

  /** Whether a new pod like this one would fit there once the leaving pods are gone. */
  static boolean fits(Pod pod, Node node, ClusterState state) {
    return node.isKnown()
        && node.maintenanceAt() == null
        && Within.scopesFor(pod, state.topology()).stream().anyMatch(scope -> scope.has(node))
        && needsNoClaimOn(node, pod)
        && new Fit(pod, state, CONTEXT).test(node);
  }

  /** The running pod has its devices from a plugin, and no room can be kept in a ResourceSlice. */
  private static boolean needsNoClaimOn(Node node, Pod pod) {
    return !pod.nodeRequests().overlaps(node.devices());
  }

  /** Whether the running pod has anywhere to go, were it to move alone. */
  boolean existFor(Pod pod) {
    try (Trial trial = state.ledger().trial()) {
      trial.condemn(pod, ask.unit());
      Predicate<Node> usable = usableBy(pod);
      return scopesOf(pod)
          .anyMatch(scope -> NodeOrders.of(pod, state).first(scope, usable) != null);
    }
  }

  /** Null unless all have room at once, and the asker keeps the room that it has in the trial. */
  @Nullable Map<Pod, Node> find(List<Pod> pods) {
    List<Pod> hardestFirst = ask.placer().hardestFirst(pods);
    Map<Pod, Node> nodes = find(hardestFirst, this::preferred);
    // An order that spreads may give a small pod the only room that a later one could use.
    return nodes != null || pods.size() == 1 ? nodes : find(hardestFirst, this::tightest);
  }

  private @Nullable Map<Pod, Node> find(List<Pod> pods, Function<Pod, Optional<Node>> choice) {
    Map<Pod, Node> nodes = new LinkedHashMap<>();
    try (Trial trial = state.ledger().trial()) {
      for (Pod pod : pods) {
        Node node = choice.apply(pod).orElse(null);
        if (node == null) {
          return null;
        }
        trial.keepRoom(pod, node);
        nodes.put(pod, node);
      }
      return ask.pods().stream().allMatch(this::keepsItsRoom) ? nodes : null;
    }
  }

  private boolean keepsItsRoom(Pod asker) {
    Node node = asker.node();
    return node == null
        || Fit.ofMember(asker, asker.equals(ask.pods().get(0)), state, ask.context())
            .getsAlongOn(node);
  }

  /** The node that its mark names, else the best by the pod's own order. */
  private Optional<Node> preferred(Pod pod) {
    Predicate<Node> usable = usableBy(pod);
    return Optional.ofNullable(pod.status().mark())
        .map(EvictionMark::destination)
        .map(state.topology()::node)
        .filter(node -> fits(pod, node, state) && usable.test(node))
        .or(
            () ->
                scopesOf(pod)
                    .flatMap(
                        scope -> Stream.ofNullable(NodeOrders.of(pod, state).first(scope, usable)))
                    .findFirst());
  }

  private Optional<Node> tightest(Pod pod) {
    return scopesOf(pod)
        .flatMap(scope -> scope.nodes().stream())
        .filter(usableBy(pod))
        .min(
            Comparator.comparingDouble((Node node) -> -shareOfRoom(pod, node))
                .thenComparing(Node::name));
  }

  private static double shareOfRoom(Pod pod, Node node) {
    Resources own = pod.footprint();
    return own.names().stream()
        .mapToDouble(name -> (double) own.get(name) / (double) node.roomNow().get(name))
        .max()
        .orElse(0);
  }

  private Stream<Scope> scopesOf(Pod pod) {
    state.work().spend(state.topology().nodes().size() / 4);
    return Within.scopesFor(pod, state.topology()).stream();
  }

  /**
   * Room that is only on its way may never come, a node that drains is another unit's, and a
   * replacement may come too late for one that is due for maintenance.
   */
  private Predicate<Node> usableBy(Pod pod) {
    Fit fit = new Fit(pod, state, CONTEXT);
    return node ->
        fit.test(node)
            && !node.equals(pod.node())
            && node.info().schedulable()
            && node.nodeHold() == null
            && node.maintenanceAt() == null
            && needsNoClaimOn(node, pod)
            && pod.footprint().fitsIn(node.roomNow());
  }
}
