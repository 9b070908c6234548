package dev.berth.core.state;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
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

/** The node holds in force, and whom they keep off. A node is in at most one. */
public final class NodeHolds {
  /** Which node holds a search respects. */
  public enum Regard {
    /** Those of lower units too, to find room that harms nobody. */
    ALL,
    /** Those of higher units. This is the rule. */
    HIGHER,
    NONE
  }

  private final Changes changes;
  private final Lifetimes lifetimes;
  private final Map<Unit, NodeHold> holds = new LinkedHashMap<>();

  private Map<Unit, Integer> beyondBound = Map.of();
  private Instant now = Instant.EPOCH;
  // A search asks about one unit for node after node.
  private @Nullable Unit lastAsked;
  private @Nullable Instant itsEnd;

  NodeHolds(Changes changes, Lifetimes lifetimes) {
    this.changes = changes;
    this.lifetimes = lifetimes;
  }

  /** Backfill is judged as if it started at this time. */
  public void startPass(Instant time) {
    now = time;
    lastAsked = null;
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

  /** Lets go of nodes that are gone, and of those whose holder has started, gone or is left out. */
  public void dropEnded() {
    if (holds.isEmpty()) {
      return;
    }
    for (NodeHold hold : List.copyOf(holds.values())) {
      boolean waits = hold.holder().anyPod(Pod::isWaiting);
      Refusal leftOut = hold.holder().leftOut();
      for (Node node : List.copyOf(hold.nodes())) {
        if (!waits || !node.isKnown() || !outlasts(leftOut, hold.causeOf(node))) {
          release(node);
        }
      }
    }
  }

  /** A gang stays too big until the last of its nodes has arrived. */
  private static boolean outlasts(@Nullable Refusal leftOut, NodeHold.@Nullable Cause cause) {
    return leftOut == null
        || (cause == NodeHold.Cause.ARRIVAL
            && (leftOut.reason() == Reason.TOO_BIG || leftOut.reason() == Reason.NO_MATCHING_NODE));
  }

  /** For a unit with holds, which keeps its right to any held node that it is on. */
  public Regard regardOfPlaced(Unit unit) {
    boolean intrudes =
        unit.isEntitled()
            && against(unit).stream()
                .anyMatch(hold -> unit.anyPod(pod -> hold.nodes().contains(pod.node())));
    return intrudes ? Regard.NONE : Regard.HIGHER;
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
    return regard == Regard.ALL
        || !(cause == NodeHold.Cause.ARRIVAL
            ? hold.yieldsArrivalsTo(unit)
            : hold.yieldsTo(unit) || endsBy(unit, hold.neededAt()));
  }

  private boolean endsBy(Unit unit, @Nullable Instant time) {
    if (time == null || !time.isAfter(now)) {
      return false;
    }
    if (!unit.equals(lastAsked)) {
      lastAsked = unit;
      itsEnd = lifetimes.endOf(unit.waitingPods(), now);
    }
    return itsEnd != null && !itsEnd.isAfter(time);
  }
}
