package dev.berth.core.placement.fit;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.RoomTable;
import dev.berth.core.state.graph.Topology;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a search may use, and the racks that they are in.
 *
 * @param whole the topology, if these are all of its nodes
 */
public record Scope(Set<Node> nodes, List<Domain> racks, @Nullable Topology whole) {
  public static Scope cluster(Topology topology) {
    return new Scope(topology.nodes(), topology.racks(), topology);
  }

  public static Scope of(Collection<Node> nodes) {
    Set<Domain> racks = new LinkedHashSet<>();
    Domain last = null;
    for (Node node : nodes) {
      // Neighbours in a list mostly share their rack.
      if (!node.rack().equals(last)) {
        last = node.rack();
        racks.add(last);
      }
    }
    return new Scope(new LinkedHashSet<>(nodes), List.copyOf(racks), null);
  }

  /** What its schedulable nodes, or all, would offer were all managed pods gone. */
  public Resources roomWhenEmpty(boolean withClosedNodes) {
    return nodes.stream()
        .filter(node -> withClosedNodes || node.info().schedulable())
        .map(node -> node.roomWhenEmpty().atLeastZero())
        .reduce(Resources.NONE, Resources::plus);
  }

  /** For a node that exists. */
  public boolean has(Node node) {
    return whole != null || nodes.contains(node);
  }

  /** What its racks have free, on all of their nodes. */
  public Resources freeInRacks() {
    return whole != null
        ? whole.free()
        : racks.stream().map(Domain::free).reduce(Resources.NONE, Resources::plus);
  }

  public RoomTable roomOfRacks() {
    return whole != null ? whole.roomOfRacks() : RoomTable.of(racks);
  }

  /** The part of this scope that lies in the domain. */
  public Scope in(Domain domain) {
    if (nodes.size() <= domain.nodes().size() && domain.nodes().containsAll(nodes)) {
      return this;
    }
    boolean isRack = domain.nodes().iterator().next().rack().equals(domain);
    if (isRack && (whole != null || nodes.containsAll(domain.nodes()))) {
      return new Scope(domain.nodes(), List.of(domain), null);
    }
    return of(domain.nodes().stream().filter(nodes::contains).toList());
  }
}
