package dev.berth.core.state.graph;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A group of nodes at one topology level. */
public sealed class Domain permits Node {
  private final String name;
  private final boolean labelled;
  final List<Domain> children = new ArrayList<>(1);
  final Set<Node> nodes = new LinkedHashSet<>(2);
  @Nullable Domain parent;
  Resources free = Resources.NONE;
  // The table that has a row for it.
  @Nullable RoomTable table;
  int row;
  // Made when first asked for, and dropped when a node comes or goes.
  private @Nullable RoomTable hostsTable;
  private @Nullable RoomTable nodesTable;

  Domain(String name, boolean labelled) {
    this.name = name;
    this.labelled = labelled;
  }

  /** Unique among its siblings. */
  public String name() {
    return name;
  }

  /** False for the default domain, which gathers the nodes that lack this level's label. */
  public boolean isLabelled() {
    return labelled;
  }

  public Domain parent() {
    return requireNonNull(parent, "the domain is outside the topology");
  }

  public List<Domain> children() {
    return children;
  }

  public Set<Node> nodes() {
    return nodes;
  }

  /** The sum of what its schedulable nodes have free once their leaving pods are gone. */
  public Resources free() {
    return free;
  }

  /** For a rack. */
  public RoomTable roomOfHosts() {
    if (hostsTable == null) {
      hostsTable = RoomTable.following(children);
    }
    return hostsTable;
  }

  /** For a rack. */
  public RoomTable roomOfNodes() {
    if (nodesTable == null) {
      nodesTable = RoomTable.following(nodes);
    }
    return nodesTable;
  }

  void gain(Resources gained) {
    free = free.plus(gained);
    if (table != null) {
      table.changed(row);
    }
  }

  void dropTables() {
    hostsTable = null;
    nodesTable = null;
  }

  @Override
  public String toString() {
    return name;
  }
}
