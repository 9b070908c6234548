package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.PodRef;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** A unit that waits, with all that a search would read. For the thread that owns the planner. */
public record Waiting(Ask ask, Refusal refusal) {
  /** Null if the pod does not wait. For a pod that waits for its gang, it is the gang's wait. */
  public static @Nullable Waiting of(Planner planner, PodRef ref) {
    Assembly parts = planner.parts();
    parts.state.regroup();
    Pod pod = parts.state.pod(ref.uid());
    Refusal refusal = pod == null || !pod.isWaiting() ? null : parts.book.refusalOf(pod);
    if (pod == null || refusal == null) {
      return null;
    }
    Unit gang = pod.unit().gangAbove();
    return refusal.reason() == Reason.GANG_FIRST && gang != null && !gang.waitingPods().isEmpty()
        ? new Waiting(parts.asks.asItWaits(gang), parts.book.refusalOf(gang))
        : new Waiting(parts.asks.asItWaits(pod.unit()), refusal);
  }
}
