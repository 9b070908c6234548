package dev.berth.simulator.promises;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Pods;
import java.util.Comparator;
import java.util.stream.Collectors;

/** Lists the units in the checker's rank, each with its pods' places and the planner's reasons. */
final class Standings {
  private Standings() {}

  static String of(Knowledge known) {
    return known.census().units().stream()
        .sorted(Comparator.comparingInt(known.ranking()::placeOf))
        .map(
            unit ->
                "RANK %s of %s%s, priority %d (%s): %s"
                    .formatted(
                        unit,
                        unit.queue,
                        known.ranking().isEntitled(unit) ? ", entitled" : "",
                        unit.priority,
                        Unit.requestsOf(unit.pods),
                        unit.pods.stream()
                            .map(pod -> placeOf(pod, known.plan))
                            .distinct()
                            .toList()))
        .collect(Collectors.joining("\n"));
  }

  private static String placeOf(PodInfo pod, PlanSnapshot plan) {
    String uid = pod.ref().uid();
    if (Pods.isOnNode(pod)) {
      return Pods.nodeOf(pod) + (plan.victims().contains(uid) ? " as a victim" : "");
    }
    PlanSnapshot.HoldView hold = plan.holds().get(uid);
    Refusal refusal = plan.waits().get(uid);
    return hold != null
        ? "held on " + hold.node()
        : refusal == null ? "" : refusal.reason().publicName();
  }
}
