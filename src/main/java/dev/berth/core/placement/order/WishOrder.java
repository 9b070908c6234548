package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.model.Constraints;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.NodeMatches;
import dev.berth.core.state.graph.Node;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sorts nodes by a pod's preferred node affinity and their soft taints, then by another order. */
final class WishOrder implements NodeOrder {
  private final Constraints constraints;
  private final NodeMatches.Of matches;
  private final NodeOrder ties;
  private @Nullable Node wishedFor;

  WishOrder(Constraints constraints, NodeMatches.Of matches, NodeOrder ties) {
    this.matches = matches;
    this.constraints = constraints;
    this.ties = ties;
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    Node node = ties.first(scope, usable);
    wishedFor = node == null ? wishedFor : null;
    int mostLiking =
        constraints.preferredNodes().stream().mapToInt(Constraints.Preference::weight).sum();
    // Most pods wish for nothing and most nodes have no soft taint, so this seldom runs.
    while (node != null && liking(node) < mostLiking) {
      int toBeat = liking(node);
      Node better = ties.first(scope, other -> liking(other) > toBeat && usable.test(other));
      if (better == null) {
        break;
      }
      node = better;
      wishedFor = better;
    }
    return node;
  }

  @Override
  public List<Node> sort(Scope scope) {
    List<Node> nodes = ties.sort(scope);
    return nodes.stream().allMatch(node -> liking(node) == 0)
        ? nodes
        : nodes.stream().sorted(Comparator.comparingInt(this::liking).reversed()).toList();
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    return node.equals(wishedFor)
        ? Choices.ahead(
            Choices.key(
                "wish for",
                node,
                "it best meets the pod's preferred node affinity and soft taints"),
            ties.keysFor(node))
        : ties.keysFor(node);
  }

  private int liking(Node node) {
    return matches.liking(node);
  }
}
