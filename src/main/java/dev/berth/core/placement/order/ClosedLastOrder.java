package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.graph.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Another order, followed by the cordoned nodes and then by those that are not ready. The other
 * orders go by free room, of which such nodes show none, and so would never find them.
 */
final class ClosedLastOrder implements NodeOrder {
  private static final Comparator<Node> HEALTHIEST_FIRST =
      Comparator.comparing((Node node) -> !node.info().ready())
          .thenComparing(node -> node.info().cordoned());

  private final Set<Node> closed;
  private final NodeOrder order;

  ClosedLastOrder(Set<Node> closed, NodeOrder order) {
    this.closed = closed;
    this.order = order;
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    Node open = order.first(scope, node -> node.info().schedulable() && usable.test(node));
    if (open != null) {
      return open;
    }
    Set<Node> fewer = scope.nodes().size() < closed.size() ? scope.nodes() : closed;
    List<Node> rest =
        fewer.stream().filter(closed::contains).filter(scope::has).filter(usable).toList();
    return rest.isEmpty() ? null : sort(Scope.of(rest)).get(0);
  }

  @Override
  public List<Node> sort(Scope scope) {
    return order.sort(scope).stream().sorted(HEALTHIEST_FIRST).toList();
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    return node.info().schedulable()
        ? order.keysFor(node)
        : List.of(
            Choices.key(
                "node",
                node,
                "it is cordoned or not ready, which the pod tolerates, and no other takes the pod"));
  }
}
