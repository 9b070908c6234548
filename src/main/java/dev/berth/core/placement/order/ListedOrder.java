package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.model.Keys;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.graph.Node;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts some nodes ahead of another order and some behind it. Each list keeps its own order. */
public final class ListedOrder implements NodeOrder {
  private final NodeOrder middle;
  private final Set<Node> ahead;
  private final Set<Node> behind;

  /** A node on both lists goes ahead. */
  public ListedOrder(List<Node> ahead, NodeOrder middle, List<Node> behind) {
    this.middle = middle;
    this.ahead = new LinkedHashSet<>(ahead);
    this.behind = new LinkedHashSet<>(behind);
    this.behind.removeAll(this.ahead);
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    return inScope(ahead, scope)
        .filter(usable)
        .findFirst()
        .or(
            () ->
                Optional.ofNullable(
                    middle.first(scope, node -> isUnlisted(node) && usable.test(node))))
        .or(() -> inScope(behind, scope).filter(usable).findFirst())
        .orElse(null);
  }

  @Override
  public List<Node> sort(Scope scope) {
    return Stream.of(
            inScope(ahead, scope),
            middle.sort(scope).stream().filter(this::isUnlisted),
            inScope(behind, scope))
        .flatMap(Function.identity())
        .toList();
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    if (isUnlisted(node)) {
      return middle.keysFor(node);
    }
    String diagnostic =
        ahead.contains(node)
            ? "it is the first of " + Keys.FAVORED_NODES + " that takes the pod"
            : "only nodes of " + Keys.UNFAVORED_NODES + " take the pod";
    return List.of(Choices.key("node", node, diagnostic));
  }

  private boolean isUnlisted(Node node) {
    return !ahead.contains(node) && !behind.contains(node);
  }

  private static Stream<Node> inScope(Set<Node> nodes, Scope scope) {
    return nodes.stream().filter(scope.nodes()::contains);
  }
}
