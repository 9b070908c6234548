package dev.berth.core.state.graph;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.policy.TopologyKeys;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One level of the topology, and its domains. Only zones, racks and hosts form the tree that sums
 * up free room, so that further levels add nothing to the cost of placing a pod.
 */
public final class Level {
  private final String name;
  private final List<String> labels;
  private final Map<Place, Domain> domains = new LinkedHashMap<>();
  private int labelledDomains;

  private record Place(@Nullable Domain parent, String name) {}

  Level(TopologyKeys.Level keys) {
    name = keys.name();
    labels = keys.labels();
  }

  public String name() {
    return name;
  }

  public boolean isZone() {
    return name.equals(TopologyKeys.ZONE);
  }

  public boolean isRack() {
    return name.equals(TopologyKeys.RACK);
  }

  public boolean isHost() {
    return name.equals(TopologyKeys.HOST);
  }

  /** The domain of a node that exists. */
  public Domain domainOf(Node node) {
    return requireNonNull(node.domainAt(name));
  }

  public Collection<Domain> domains() {
    return Collections.unmodifiableCollection(domains.values());
  }

  /** Whether its labels tell any two nodes apart. */
  boolean divides() {
    return labelledDomains > 0 && domains.size() > 1;
  }

  /** Returns the node's domain. {@code wider} is that of the level before, if there is one. */
  Domain add(Node node, @Nullable Domain wider) {
    Domain domain = node.domainAt(name);
    if (domain == null) {
      String value = Topology.label(node.info, labels, Topology.UNLABELLED);
      domain = domains.get(new Place(wider, value));
      if (domain == null) {
        domain = new Domain(value, !value.equals(Topology.UNLABELLED));
        domain.parent = wider;
      }
      domain.nodes.add(node);
      node.furtherDomains.put(name, domain);
    }
    if (domains.put(placeOf(domain), domain) == null && domain.isLabelled()) {
      labelledDomains++;
    }
    return domain;
  }

  /** Comes before the node leaves the tree. */
  void remove(Node node) {
    Domain domain = domainOf(node);
    if (domain.nodes.size() == 1) {
      domains.remove(placeOf(domain));
      labelledDomains -= domain.isLabelled() ? 1 : 0;
    }
    if (node.furtherDomains.remove(name) != null) {
      domain.nodes.remove(node);
    }
  }

  private static Place placeOf(Domain domain) {
    return new Place(domain.parent, domain.name());
  }
}
