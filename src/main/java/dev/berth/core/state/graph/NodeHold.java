package dev.berth.core.state.graph;

import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whole nodes that are kept for one waiting unit. It is not usage, and never changes the rank. */
public final class NodeHold {
  /** Why a node is in the hold. */
  public enum Cause {
    /** Lower-ranked work kept taking the room that came free. */
    STARVATION,
    /** The node joined the cluster while the unit waited. */
    ARRIVAL
  }

  private final Map<Node, Cause> nodes = new LinkedHashMap<>();
  private final Unit holder;
  private final Instant since;
  private @Nullable Instant neededAt;
  private @Nullable Instant nextChoice;
  private Set<Unit> overruns = Set.of();

  public NodeHold(Unit holder, Instant since) {
    this.holder = holder;
    this.since = since;
  }

  /** Returns whether the node is new to it. */
  public boolean add(Node node, Cause cause) {
    node.nodeHold = this;
    return nodes.put(node, cause) == null;
  }

  public void remove(Node node) {
    node.nodeHold = null;
    nodes.remove(node);
  }

  public boolean has(Cause cause) {
    return nodes.containsValue(cause);
  }

  public Unit holder() {
    return holder;
  }

  public Instant since() {
    return since;
  }

  public Set<Node> nodes() {
    return Collections.unmodifiableSet(nodes.keySet());
  }

  public List<Node> nodes(Cause cause) {
    return nodes.keySet().stream().filter(node -> nodes.get(node) == cause).toList();
  }

  public @Nullable Cause causeOf(Node node) {
    return nodes.get(node);
  }

  /** Until when the holder has no use for the room. Null if that is not known. */
  public @Nullable Instant neededAt() {
    return neededAt;
  }

  public void setNeededAt(@Nullable Instant time) {
    neededAt = time;
  }

  /** When its nodes are chosen afresh, if they have not drained by then. */
  public @Nullable Instant nextChoice() {
    return nextChoice;
  }

  public void setNextChoice(@Nullable Instant time) {
    nextChoice = time;
  }

  /** The backfill on its nodes that has outlived its runtime, which the holder may evict. */
  public Set<Unit> overruns() {
    return overruns;
  }

  public void setOverruns(Set<Unit> units) {
    overruns = units;
  }
}
