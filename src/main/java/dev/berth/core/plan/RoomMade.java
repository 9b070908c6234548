package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The holds of a unit whose victims are terminating. A copy that planned it afresh would give that
 * room to any higher unit, as if nobody had been evicted for it.
 *
 * @param nodes by the UID of each pod
 * @param victims by UID too
 */
record RoomMade(Map<String, String> nodes, Map<String, Reason> victims) {
  static boolean isFor(Unit unit) {
    return unit.eviction() == Eviction.Stage.BEGUN
        && !unit.hasStayingVictims()
        && !unit.isAway()
        && unit.anyPod(Pod::isWaiting)
        && unit.unplacedPods().isEmpty();
  }

  static RoomMade of(Unit unit) {
    Map<String, String> nodes = new LinkedHashMap<>();
    unit.waitingPods()
        .forEach(pod -> nodes.put(pod.ref().uid(), requireNonNull(pod.node()).name()));
    Eviction eviction = requireNonNull(unit.begunEviction());
    Map<String, Reason> victims = new LinkedHashMap<>();
    eviction.victims().forEach(pod -> victims.put(pod.ref().uid(), eviction.reasonFor(pod)));
    return new RoomMade(nodes, victims);
  }

  static void giveTo(Planner copy, RoomMade room) {
    copy.parts().cycle.recall(() -> room.holdIn(copy.parts()));
  }

  private void holdIn(Assembly parts) {
    String anyPod = nodes.keySet().iterator().next();
    Pod member = parts.state.pod(anyPod);
    if (member == null
        || !member.isWaiting()
        || !(member.unit().state() instanceof UnitState.Waiting)) {
      return;
    }
    Map<Pod, Node> placement = new LinkedHashMap<>();
    for (Pod pod : member.unit().unplacedPods()) {
      String name = nodes.get(pod.ref().uid());
      Node node = name == null ? null : parts.state.topology().node(name);
      if (node == null || !node.isKnown()) {
        return;
      }
      placement.put(pod, node);
    }
    Map<Pod, Reason> leaving = new LinkedHashMap<>();
    victims.forEach(
        (uid, reason) -> {
          Pod victim = parts.state.pod(uid);
          if (victim != null && victim.isBound() && victim.isTerminating()) {
            leaving.put(victim, reason);
          }
        });
    parts.book.holdRoomMade(member.unit(), placement, leaving);
  }
}
