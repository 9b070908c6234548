package dev.berth.core.state;

import dev.berth.core.state.graph.Changes;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The node holds in force, as searches see them. A node is in at most one. */
public final class NodeHolds {
  /** Which node holds a search respects. */
  public enum Regard {
    /** Those of lower units too, to find room that harms nobody. */
    ALL,
    /** Those of higher units. This is the rule. */
    HIGHER,
    NONE
  }

  /** Whom a hold keeps off. */
  public interface Rule {
    /** A held node is its holder's alone. */
    Rule STRICT =
        new Rule() {
          @Override
          public boolean keepsOff(
              NodeHold hold, NodeHold.@Nullable Cause cause, Unit unit, Lifetimes lifetimes) {
            return true;
          }

          @Override
          public boolean withstands(NodeHold hold, Node node, Unit unit) {
            return true;
          }
        };

    /** For another unit than the holder, and the nodes that are held for that cause. */
    boolean keepsOff(NodeHold hold, NodeHold.@Nullable Cause cause, Unit unit, Lifetimes lifetimes);

    /** Whether the unit cannot take the node over, though it may backfill there. */
    boolean withstands(NodeHold hold, Node node, Unit unit);
  }

  private final Changes changes;
  private final Rule rule;
  private final Lifetimes lifetimes;
  private final Map<Unit, NodeHold> holds = new LinkedHashMap<>();

  private Map<Unit, Integer> beyondBound = Map.of();

  NodeHolds(Changes changes, Lifetimes lifetimes, Rule rule) {
    this.rule = rule;
    this.changes = changes;
    this.lifetimes = lifetimes;
  }

  /** What percentage of the cluster would be held with a hold that the unit was denied for that. */
  public @Nullable Integer percentDeniedTo(Unit unit) {
    return beyondBound.get(unit);
  }

  public void setBeyondBound(Map<Unit, Integer> percentages) {
    beyondBound = percentages;
  }

  /** The backfill that has overrun on the nodes that are held for the unit. */
  public Set<Unit> overrunsAgainst(Unit unit) {
    NodeHold hold = holds.get(unit);
    return hold == null ? Set.of() : hold.overruns();
  }

  public boolean isEmpty() {
    return holds.isEmpty();
  }

  public Collection<NodeHold> all() {
    return holds.values();
  }

  public @Nullable NodeHold of(Unit unit) {
    return holds.get(unit);
  }

  /** Adds the node to the unit's hold, and takes it from any other. Pods' holds on it stay. */
  public void hold(Unit unit, Node node, NodeHold.Cause cause, Instant since) {
    NodeHold former = node.nodeHold();
    if (former != null && !former.holder().equals(unit)) {
      release(node);
    }
    NodeHold hold = holds.computeIfAbsent(unit, unused -> new NodeHold(unit, since));
    if (hold.add(node, cause)) {
      // Refusals may have another reason now.
      changes.freeRoom();
    }
  }

  /** A hold ends with its last node. */
  public void release(Node node) {
    NodeHold hold = node.nodeHold();
    if (hold != null) {
      hold.remove(node);
      if (hold.nodes().isEmpty()) {
        holds.remove(hold.holder());
      }
      changes.freeRoom();
    }
  }

  public void release(Unit unit, NodeHold.Cause cause) {
    NodeHold hold = holds.get(unit);
    if (hold != null) {
      hold.nodes(cause).forEach(this::release);
    }
  }

  /** For a unit with holds, which keeps its right to any held node that it is on. */
  public Regard regardOfPlaced(Unit unit) {
    return unit.isEntitled() && intrudes(unit) ? Regard.NONE : Regard.HIGHER;
  }

  /** Whether a pod of the unit has its place on a node that is held against it. */
  public boolean intrudes(Unit unit) {
    return against(unit).stream()
        .anyMatch(hold -> unit.anyPod(pod -> hold.nodes().contains(pod.node())));
  }

  /**
   * The hold that keeps the pod off the node, if any. A pod keeps the place that it has, and a node
   * gets its agents.
   */
  public @Nullable NodeHold against(Pod pod, Node node, Regard regard) {
    NodeHold hold = node.nodeHold();
    return hold != null
            && pod.hasUnit()
            && !node.equals(pod.node())
            && keepsOff(hold, hold.causeOf(node), pod.unit(), regard)
            && !NodeAgents.isAgentOn(pod, node)
        ? hold
        : null;
  }

  public boolean withstands(NodeHold hold, Node node, Unit unit) {
    return rule.withstands(hold, node, unit);
  }

  /** Like units get like answers only if this is equal for them. */
  public List<NodeHold> against(Unit unit) {
    return holds.isEmpty()
        ? List.of()
        : holds.values().stream().filter(hold -> keepsOff(hold, unit)).toList();
  }

  private boolean keepsOff(NodeHold hold, Unit unit) {
    for (NodeHold.Cause cause : NodeHold.Cause.values()) {
      if (keepsOff(hold, cause, unit, Regard.HIGHER) && hold.has(cause)) {
        return true;
      }
    }
    return false;
  }

  private boolean keepsOff(
      NodeHold hold, NodeHold.@Nullable Cause cause, Unit unit, Regard regard) {
    if (regard == Regard.NONE || hold.holder().equals(unit)) {
      return false;
    }
    return regard == Regard.ALL || rule.keepsOff(hold, cause, unit, lifetimes);
  }
}
