package dev.berth.core.nodeholds;

import dev.berth.core.model.Resources;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import java.util.Collection;

/** How much of the cluster is held against starvation, counted up in rank order. */
final class HeldShare {
  private static final double ROUNDING_ERROR = 1e-9;

  private final Resources whole;
  private Resources held = Resources.NONE;

  HeldShare(ClusterState state) {
    whole =
        offeredBy(
            state.topology().nodes().stream().filter(node -> node.info().schedulable()).toList());
  }

  /** The percentage with these nodes too, rounded up, in the wanted resource where it is most. */
  int percentWith(Collection<Node> nodes, Resources wanted) {
    Resources sum = held.plus(offeredBy(nodes));
    return (wanted.isEmpty() ? Resources.of(Resources.PODS, 1) : wanted)
        .names().stream()
            .mapToInt(
                name ->
                    (int)
                        Math.ceil(
                            100.0 * (double) sum.get(name) / (double) whole.get(name)
                                - ROUNDING_ERROR))
            .max()
            .orElse(0);
  }

  void add(Collection<Node> nodes) {
    held = held.plus(offeredBy(nodes));
  }

  private static Resources offeredBy(Collection<Node> nodes) {
    return nodes.stream().map(node -> node.allocatable()).reduce(Resources.NONE, Resources::plus);
  }
}
