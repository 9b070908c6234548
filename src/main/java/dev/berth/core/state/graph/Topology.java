package dev.berth.core.state.graph;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.TopologyKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The nodes, grouped into hosts, racks and zones, with each group's free room and the capacity. */
public final class Topology {
  static final String UNLABELLED = "";

  private final Map<String, Node> byName = new LinkedHashMap<>();
  private final Set<Node> closed = new LinkedHashSet<>();
  private final Set<Node> maintained = new LinkedHashSet<>();
  private final Domain cluster = new Domain("cluster", true);
  private final Map<Place, Domain> domains = new HashMap<>();
  private final List<Domain> racks = new ArrayList<>();
  private final Map<String, List<Domain>> hostsByName = new HashMap<>();
  private final Partitions partitions = new Partitions();
  private TopologyKeys keys = TopologyKeys.DEFAULT;
  private List<Level> levels = levelsOf(keys);
  private Resources capacity = Resources.NONE;
  private Resources networkDevices = Resources.NONE;
  private @Nullable RoomTable racksTable;

  /** Two zones may each have a rack of one name, so a name counts only under its parent. */
  private record Place(Domain parent, String name) {}

  public @Nullable Node node(String name) {
    return byName.get(name);
  }

  public Set<Node> nodes() {
    return cluster.nodes;
  }

  /** Those that are cordoned or not ready. No domain counts their room as free. */
  public Set<Node> closedNodes() {
    return closed;
  }

  /** Those with a maintenance time, valid or not. */
  public Set<Node> maintainedNodes() {
    return maintained;
  }

  public List<Domain> racks() {
    return racks;
  }

  public RoomTable roomOfRacks() {
    if (racksTable == null) {
      racksTable = RoomTable.following(racks);
    }
    return racksTable;
  }

  /** The sum of what the racks have free. */
  public Resources free() {
    return cluster.free;
  }

  /** All of the policy's, widest first. */
  public List<Level> levels() {
    return levels;
  }

  /** The rack, the host and each other level that divides the nodes, widest first. */
  public List<Level> levelsInUse() {
    return levels.stream()
        .filter(level -> level.isRack() || level.isHost() || level.divides())
        .toList();
  }

  /** The node of that name and the nodes of the hosts of that name, in name order. */
  public List<Node> nodesCalled(String name) {
    Set<Node> nodes = new TreeSet<>(Comparator.comparing(Node::name));
    hostsByName.getOrDefault(name, List.of()).forEach(host -> nodes.addAll(host.nodes));
    Node node = byName.get(name);
    if (node != null && node.isKnown()) {
      nodes.add(node);
    }
    return List.copyOf(nodes);
  }

  /** What schedulable nodes offer, less unmanaged pods, plus what managed pods use on others. */
  public Resources capacity() {
    return capacity;
  }

  /** The devices that no one node has. They are part of the default partition's capacity. */
  public Resources networkDevices() {
    return networkDevices;
  }

  void setNetworkDevices(Resources devices) {
    Resources gained = devices.minus(networkDevices);
    networkDevices = devices;
    capacity = capacity.plus(gained);
    partitions.rest().capacity = partitions.rest().capacity.plus(gained);
  }

  public Partitions partitions() {
    return partitions;
  }

  Collection<Node> allNodes() {
    return byName.values();
  }

  Node nodeOrPlaceholder(String name) {
    return byName.computeIfAbsent(name, unused -> new Node(name, partitions.rest()));
  }

  boolean setKeys(TopologyKeys newKeys) {
    boolean changed = !keys.equals(newKeys);
    keys = newKeys;
    if (changed) {
      levels = levelsOf(newKeys);
      for (Node node : nodes()) {
        node.furtherDomains.clear();
        addToLevels(node);
      }
    }
    return changed;
  }

  private static List<Level> levelsOf(TopologyKeys keys) {
    return keys.levels().stream().map(Level::new).toList();
  }

  private void addToLevels(Node node) {
    Domain wider = null;
    for (Level level : levels) {
      wider = level.add(node, wider);
    }
  }

  void attach(Node node, NodeInfo info, Resources devices, Partition partition) {
    node.describe(info, devices);
    if (!info.schedulable()) {
      closed.add(node);
    }
    if (info.maintenance() != null) {
      maintained.add(node);
    }
    Domain zone = childOf(cluster, label(info, keys.zone(), UNLABELLED));
    Domain rack = childOf(zone, label(info, keys.rack(), UNLABELLED));
    Domain host = childOf(rack, label(info, keys.host(), info.name()));
    if (rack.nodes.isEmpty()) {
      racks.add(rack);
      racksTable = null;
    }
    if (host.nodes.isEmpty()) {
      hostsByName.computeIfAbsent(host.name(), name -> new ArrayList<>(1)).add(host);
    }
    rack.dropTables();
    node.parent = host;
    host.children.add(node);
    for (Domain domain = node; domain != null; domain = domain.parent) {
      domain.nodes.add(node);
    }
    addToLevels(node);
    moveTo(partition, node);
    node.partition.count(node, Resources::plus);
    refresh(node);
  }

  void detach(Node node) {
    if (!node.isKnown()) {
      return;
    }
    node.partition.count(node, Resources::minus);
    moveTo(partitions.rest(), node);
    closed.remove(node);
    maintained.remove(node);
    node.describe(Node.unknown(node.name()), Resources.NONE);
    refresh(node);
    levels.forEach(level -> level.remove(node));
    Domain host = node.host();
    Domain rack = node.rack();
    for (Domain domain = node; domain != null; domain = domain.parent) {
      domain.nodes.remove(node);
      if (domain.nodes.isEmpty() && domain.parent != null) {
        domain.parent.children.remove(domain);
        domains.remove(new Place(domain.parent, domain.name()));
      }
    }
    if (host.nodes.isEmpty()) {
      hostsByName.computeIfPresent(
          host.name(), (name, hosts) -> hosts.remove(host) && hosts.isEmpty() ? null : hosts);
    }
    if (rack.nodes.isEmpty()) {
      racks.remove(rack);
      racksTable = null;
    }
    rack.dropTables();
    node.parent = null;
  }

  private static void moveTo(Partition partition, Node node) {
    node.partition.capacity = node.partition.capacity.minus(node.capacity);
    node.partition = partition;
    partition.capacity = partition.capacity.plus(node.capacity);
  }

  /** Drops a node that no longer exists, once nothing refers to it. */
  public void forgetIfUnused(Node node) {
    if (!node.isKnown() && node.bound.isEmpty() && node.held.isEmpty()) {
      byName.remove(node.name(), node);
    }
  }

  /** Carries a change in the node's own sums up to its domains and the capacity. */
  void refresh(Node node) {
    boolean schedulable = node.info.schedulable();
    node.room = node.allocatable.minus(node.planned);
    Resources gained = (schedulable ? node.room.atLeastZero() : Resources.NONE).minus(node.free);
    for (Domain domain = node; domain != null && !gained.isEmpty(); domain = domain.parent) {
      domain.gain(gained);
    }
    Resources share =
        schedulable
            ? node.roomWhenEmpty().atLeastZero()
            : node.present.minus(node.unmanaged).minus(node.keptForMoves);
    if (!share.equals(node.capacity)) {
      capacity = capacity.minus(node.capacity).plus(share);
      node.partition.capacity = node.partition.capacity.minus(node.capacity).plus(share);
      node.capacity = share;
    }
  }

  private Domain childOf(Domain parent, String name) {
    return domains.computeIfAbsent(
        new Place(parent, name),
        place -> {
          Domain child = new Domain(name, !name.equals(UNLABELLED));
          child.parent = parent;
          parent.children.add(child);
          return child;
        });
  }

  static String label(NodeInfo node, List<String> keys, String otherwise) {
    for (String key : keys) {
      String value = node.labels().get(key);
      if (value != null && !value.isEmpty()) {
        return value;
      }
    }
    return otherwise;
  }
}
