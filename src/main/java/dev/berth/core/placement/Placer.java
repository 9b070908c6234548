package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.placement.order.Choices;
import dev.berth.core.placement.order.FlakyLastOrder;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.FlakyNodes;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds nodes for the unplaced pods of one unit, without changing anything. */
public final class Placer {
  private final ClusterState state;
  private final Arrivals arrivals;
  private final Choices choices = new Choices();

  public Placer(ClusterState state, Arrivals arrivals) {
    this.state = state;
    this.arrivals = arrivals;
  }

  /** A node for every pod, or null if there is none for some. */
  public @Nullable Map<Pod, Node> place(List<Pod> pods, FitContext context) {
    return place(Within.scopesFor(pods.get(0), state.topology()), pods, context);
  }

  /** The same, on these nodes alone. */
  public @Nullable Map<Pod, Node> placeAmong(Set<Node> nodes, List<Pod> pods, FitContext context) {
    List<Scope> scopes = Within.scopesFor(pods.get(0), state.topology());
    return place(narrowed(scopes, nodes::contains), pods, context);
  }

  /** No tighter domain is worth a node that is cordoned, and still less one that is not ready. */
  private @Nullable Map<Pod, Node> place(List<Scope> scopes, List<Pod> pods, FitContext context) {
    Map<Pod, Node> nodes = placeSteadily(scopes, pods, context);
    if (nodes == null || nodes.values().stream().allMatch(node -> node.info().schedulable())) {
      return nodes;
    }
    List<Predicate<Node>> choicesOfNodes =
        List.of(node -> node.info().schedulable(), node -> node.info().ready(), node -> true);
    for (Predicate<Node> allowed : choicesOfNodes) {
      Map<Pod, Node> found = placeSteadily(narrowed(scopes, allowed), pods, context);
      if (found != null) {
        return found;
      }
    }
    return nodes;
  }

  private static List<Scope> narrowed(List<Scope> scopes, Predicate<Node> allowed) {
    return scopes.stream()
        .map(scope -> Scope.of(scope.nodes().stream().filter(allowed).toList()))
        .filter(scope -> !scope.nodes().isEmpty())
        .toList();
  }

  private @Nullable Map<Pod, Node> placeSteadily(
      List<Scope> scopes, List<Pod> pods, FitContext context) {
    Map<Pod, Node> nodes = placeIn(scopes, pods, context);
    FlakyNodes flaky = state.flakyNodes();
    Node used =
        nodes == null || flaky.isEmpty()
            ? null
            : nodes.values().stream().filter(flaky::contains).findFirst().orElse(null);
    if (used == null) {
      return nodes;
    }
    // The order puts flaky nodes last, but the choice of a rack or a domain counts their room.
    List<Scope> steadyScopes = narrowed(scopes, node -> !flaky.contains(node));
    Map<Pod, Node> steady = placeIn(steadyScopes, pods, context);
    if (steady != null) {
      steady.forEach((pod, node) -> noteFirst(pod, node, FlakyLastOrder.keyFor(used)));
      return steady;
    }
    // Searching again brings back the keys of the first search.
    nodes = requireNonNull(placeIn(scopes, pods, context));
    nodes.forEach(
        (pod, node) -> {
          if (flaky.contains(node)) {
            noteFirst(
                pod,
                node,
                Choices.key(
                    "flaky node",
                    node,
                    "it is tried last, and the other nodes have too little room"));
          }
        });
    return nodes;
  }

  private void noteFirst(Pod pod, Node node, DecidingKey key) {
    List<DecidingKey> keys = Choices.ahead(key, choices.keysFor(pod, node));
    choices.note(pod, node, () -> keys);
  }

  private @Nullable Map<Pod, Node> placeIn(List<Scope> scopes, List<Pod> pods, FitContext context) {
    state
        .work()
        .spend(
            (long) state.topology().nodes().size()
                    * (pods.get(0).options().within() == null ? 0 : 4)
                + state.topology().racks().size());
    choices.clear();
    Map<Pod, Node> nominated = onNominatedNodes(pods, context, scopes);
    if (nominated != null || scopes.isEmpty()) {
      return nominated;
    }
    if (pods.size() == 1) {
      SinglePlacer placer = new SinglePlacer(pods.get(0), state, context, arrivals);
      Node node = scopes.size() == 1 ? placer.placeIn(scopes.get(0)) : placer.placeInOneOf(scopes);
      if (node == null) {
        state.work().spend(state.topology().nodes().size() / 4);
        return null;
      }
      choices.note(pods.get(0), node, () -> placer.keysFor(node));
      return Map.of(pods.get(0), node);
    }
    return placeGang(scopes, pods, context);
  }

  private @Nullable Map<Pod, Node> placeGang(
      List<Scope> scopes, List<Pod> pods, FitContext context) {
    boolean indexed = IndexOrder.appliesTo(pods);
    Map<Pod, Node> found;
    try (Trial trial = state.ledger().trial()) {
      // Members that cannot trade nodes later, as with a volume each, at least come in order.
      List<Pod> ordered = indexed ? pods.stream().sorted(IndexOrder.BY_INDEX).toList() : pods;
      if (!new GangPlacer(ordered, state, context, trial, choices).placeInOneOf(scopes, arrivals)) {
        return null;
      }
      found = nodesOf(indexed ? inOrderOfHolds(pods) : pods);
    }
    return indexed ? IndexOrder.arrange(found, state, choices) : found;
  }

  private static List<Pod> inOrderOfHolds(List<Pod> pods) {
    return pods.stream()
        .sorted(Comparator.comparingLong(pod -> requireNonNull(pod.hold()).sequence()))
        .toList();
  }

  /** What decided the latest call of {@link #place}. */
  public Choices choices() {
    return choices;
  }

  /** The order in which a unit's pods are best given their nodes. */
  public List<Pod> hardestFirst(List<Pod> pods) {
    return Backtracking.hardestFirst(pods, state.topology().capacity());
  }

  /** After a restart, this gives pods back the nodes that kube-scheduler is trying for them. */
  private @Nullable Map<Pod, Node> onNominatedNodes(
      List<Pod> pods, FitContext context, List<Scope> scopes) {
    List<Node> nodes = new ArrayList<>();
    for (Pod pod : pods) {
      String name = pod.status().nominatedNode();
      Node node = name == null ? null : state.topology().node(name);
      if (node == null) {
        return null;
      }
      nodes.add(node);
    }
    if (scopes.stream().noneMatch(scope -> scope.nodes().containsAll(nodes))) {
      return null;
    }
    try (Trial trial = state.ledger().trial()) {
      for (int i = 0; i < pods.size(); i++) {
        if (!new Fit(pods.get(i), state, context).test(nodes.get(i))) {
          return null;
        }
        trial.hold(pods.get(i), nodes.get(i));
        choices.note(pods.get(i), nodes.get(i), "the pod was already nominated for it");
      }
      return nodesOf(pods);
    }
  }

  /** Where the pods are held at this moment. */
  public static Map<Pod, Node> nodesOf(List<Pod> pods) {
    Map<Pod, Node> nodes = new LinkedHashMap<>();
    pods.forEach(pod -> nodes.put(pod, requireNonNull(pod.node())));
    return nodes;
  }
}
