package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * At rest, a pod is behind Berth's gate only if its room is on its way, if autoscalers see it
 * there, if more nodes alone would not let it start, or if an autoscaler sees a wave of its queue's
 * pods.
 */
final class GateCheck {
  private static final Set<Reason> LACK_OF_ROOM =
      Set.of(
          Reason.NO_ROOM,
          Reason.TOO_BIG,
          Reason.NO_MATCHING_NODE,
          Reason.NODES_HELD,
          Reason.NODE_MAINTENANCE,
          Reason.MIN_RUNTIME,
          Reason.BUDGET,
          Reason.NEVER_EVICTS,
          Reason.EVICTION_OFF,
          Reason.ROOM_ON_ITS_WAY);

  private static final int FIRST_WAVE = 16;

  private GateCheck() {}

  /** {@code seats} are those of the bound and the held pods. */
  static void check(Knowledge known, Unit unit, List<Seat> seats) {
    for (PodInfo pod : unit.waiting()) {
      Refusal refusal = known.plan.waits().get(pod.ref().uid());
      if (pod.status().behindGate()
          && (refusal == null || LACK_OF_ROOM.contains(refusal.reason()))) {
        Promise.TRUE_REASONS.require(
            known.plan.holds().containsKey(pod.ref().uid())
                ? refusal != null
                : !isHidden(pod) || isCrowdedOut(known, unit, seats) || isBehindAWave(known, unit),
            () -> pod.ref() + " lacks only room, and is left behind the gate");
      }
    }
  }

  private static boolean isHidden(PodInfo pod) {
    return pod.status().gate() == PodStatus.Gate.HIDDEN;
  }

  /** Whether an autoscaler has enough pods of the queue to act on. */
  private static boolean isBehindAWave(Knowledge known, Unit unit) {
    return known.census().units().stream()
            .filter(other -> other.queue.equals(unit.queue))
            .flatMap(other -> other.waiting().stream())
            .filter(pod -> !isHidden(pod))
            .count()
        >= FIRST_WAVE;
  }

  /** Whether it would pass a maximum beside the waiting pods that an autoscaler sees. */
  private static boolean isCrowdedOut(Knowledge known, Unit unit, List<Seat> seats) {
    List<Seat> all = new ArrayList<>(seats);
    for (PodInfo other : known.facts.pods()) {
      if (other.managed()
          && Pods.isWaiting(other)
          && !isHidden(other)
          && !known.plan.holds().containsKey(other.ref().uid())) {
        all.add(new Seat(other, ""));
      }
    }
    return !known.shares().allows(unit.queue, all, Unit.requestsOf(unit.waiting()));
  }
}
