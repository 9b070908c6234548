package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.evict.EvictionProgress;
import dev.berth.core.intake.Intake;
import dev.berth.core.model.PodInfo;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.verbs.BindFailures;
import dev.berth.core.verbs.Filter;
import dev.berth.core.verbs.FilterResult;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.core.verbs.Preemption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers kube-scheduler's calls, under one rule. Between passes, a verb first has its pod planned,
 * and may move that pod's hold to another node that is offered. Inside a pass it plans nothing: it
 * sees the holds as they stand, and may only let a pod pass on a node that it, or a pod just like
 * it, holds.
 */
final class VerbCalls {

  private final ClusterState state;
  private final EvictionProgress progress;
  private final BindFailures bindFailures;
  private final Filter filter;
  private final Preemption preemption;
  private final Intake intake;
  private final Cycle cycle;

  VerbCalls(
      ClusterState state,
      EvictionProgress progress,
      BindFailures bindFailures,
      Filter filter,
      Preemption preemption,
      Intake intake,
      Cycle cycle) {
    this.state = state;
    this.progress = progress;
    this.bindFailures = bindFailures;
    this.filter = filter;
    this.preemption = preemption;
    this.intake = intake;
    this.cycle = cycle;
  }

  FilterResult filter(PodInfo info, List<String> offered) {
    if (!info.managed()) {
      return new FilterResult(offered, Reason.FREE_ROOM);
    }
    Pod pod = waitingPod(info, true);
    if (pod == null) {
      return FilterResult.refuse(Reason.PLANNING);
    }
    preemption.noteFiltered(pod);
    return filter.filter(pod, info.status(), offered, cycle.isRunning());
  }

  int[] prioritize(PodInfo info, List<String> offered) {
    Pod pod = info.managed() ? waitingPod(info, false) : null;
    return pod == null ? new int[offered.size()] : filter.prioritize(pod, offered);
  }

  List<NodeVictims> preempt(PodInfo info, List<NodeVictims> proposed) {
    Pod pod = waitingPod(info, true);
    if (!info.managed()) {
      return preemption.steer(proposed, cycle.isRunning());
    }
    return pod == null
        ? List.of()
        : preemption.answer(pod, info.status().nominatedNode(), proposed, cycle.isRunning());
  }

  /**
   * {@code newTry} says that kube-scheduler has begun with the pod, so its last bind, if any, has
   * failed.
   */
  private @Nullable Pod waitingPod(PodInfo info, boolean newTry) {
    Pod pod = state.pod(info.ref().uid());
    if (!cycle.isRunning()) {
      if (info.managed() && pod != null && newTry) {
        state.regroup();
        intake.retried(pod);
        bindFailures.failed(pod);
      } else if (info.managed() && pod == null && !progress.anyRipe()) {
        // An eviction does not begin beside a pod that may not exist, so none is taken in just
        // then.
        pod = intake.putUnconfirmed(info);
      }
      cycle.catchUp();
    }
    return pod != null && pod.isWaiting() ? pod : null;
  }
}
