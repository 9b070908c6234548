package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.FlakyNodes;
import dev.berth.core.state.graph.Node;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Another order, with the flaky nodes moved to its end. */
public final class FlakyLastOrder implements NodeOrder {
  private final FlakyNodes flaky;
  private final NodeOrder order;
  private @Nullable Node passedOver;

  FlakyLastOrder(FlakyNodes flaky, NodeOrder order) {
    this.flaky = flaky;
    this.order = order;
  }

  public static DecidingKey keyFor(Node passedOver) {
    return Choices.key(
        "flaky node", passedOver, "it was passed over, because it or its host keeps dropping out");
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    Node first = order.first(scope, usable);
    if (first == null) {
      return null;
    }
    Node steady =
        flaky.contains(first)
            ? order.first(scope, node -> !flaky.contains(node) && usable.test(node))
            : null;
    passedOver = steady == null ? null : first;
    return steady == null ? first : steady;
  }

  @Override
  public List<Node> sort(Scope scope) {
    return order.sort(scope).stream().sorted(Comparator.comparing(flaky::contains)).toList();
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    return passedOver == null
        ? order.keysFor(node)
        : Choices.ahead(keyFor(passedOver), order.keysFor(node));
  }
}
