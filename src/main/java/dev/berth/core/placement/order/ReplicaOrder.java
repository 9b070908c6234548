package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Another order, but away from a zone, rack or host that has more than half of a service's
 * replicas. So packed replicas take two such domains, and the loss of either leaves half.
 */
final class ReplicaOrder implements NodeOrder {
  private final Pod replica;
  private final List<Level> widestFirst;
  private final NodeOrder order;
  private @Nullable DecidingKey passedOver;

  ReplicaOrder(Pod replica, Topology topology, NodeOrder order) {
    this.replica = replica;
    this.order = order;
    widestFirst =
        topology.levelsInUse().stream()
            .filter(level -> level.isZone() || level.isRack() || level.isHost())
            .filter(level -> level.domains().size() > 1)
            .toList();
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    passedOver = null;
    Node first = order.first(scope, usable);
    if (first == null) {
      return null;
    }
    for (Level level : widestFirst) {
      Domain crowded = level.domainOf(first);
      Node apart =
          hasMost(crowded)
              ? order.first(
                  scope, node -> !level.domainOf(node).equals(crowded) && usable.test(node))
              : null;
      if (apart != null) {
        passedOver =
            Choices.key(
                "crowded " + level.name(),
                crowded,
                "it was passed over, because it has more than half of the replicas");
        return apart;
      }
    }
    return first;
  }

  private boolean hasMost(Domain domain) {
    return replica.workload().hasMostIn(domain, replica);
  }

  @Override
  public List<Node> sort(Scope scope) {
    return order.sort(scope).stream()
        .sorted(Comparator.comparingLong(this::crowdedLevelsOf))
        .toList();
  }

  private long crowdedLevelsOf(Node node) {
    return widestFirst.stream().map(level -> level.domainOf(node)).filter(this::hasMost).count();
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    return passedOver == null
        ? order.keysFor(node)
        : Choices.ahead(passedOver, order.keysFor(node));
  }
}
