package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.graph.Node;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An order of nodes for one pod, best first. */
public interface NodeOrder {
  /** The best node of the scope that {@code usable} accepts. It accepts only nodes with room. */
  @Nullable Node first(Scope scope, Predicate<Node> usable);

  /** Every node of the scope, whether or not the pod fits. */
  List<Node> sort(Scope scope);

  /** What put the node first, the last time that {@link #first} found one; else nothing. */
  List<DecidingKey> keysFor(Node node);
}
