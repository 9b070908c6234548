package dev.berth.core.action;

import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.TimeNotice;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A write to the API server. Each may be repeated, and applies only to the pod with that UID. The
 * writes to one pod must be made in order. The planner repeats one whose effect it does not see.
 */
public sealed interface Action {
  PodRef pod();

  /**
   * Sets {@code status.nominatedNodeName}, or clears it if {@code node} is null.
   *
   * @param wake whether also to change {@link Keys#WAKE}, so that kube-scheduler tries the pod
   *     again
   */
  record Nominate(PodRef pod, @Nullable String node, boolean wake) implements Action {}

  /** Writes the notice of eviction, or removes it if {@code mark} is null. */
  record Mark(PodRef pod, @Nullable EvictionMark mark) implements Action {}

  /** Sets an annotation such as {@link Keys#REFUSED_MOVE}, or removes it if the note is null. */
  record Note(PodRef pod, String key, @Nullable String note) implements Action {}

  /** Writes what the pod is told of its time limit, or removes that if {@code notice} is null. */
  record TellTime(PodRef pod, @Nullable TimeNotice notice) implements Action {}

  /**
   * Sets {@code spec.activeDeadlineSeconds}, so that the kubelet ends the pod. If that is refused,
   * it deletes the pod with that grace period.
   */
  record Expire(PodRef pod, Duration activeDeadline, Duration gracePeriod) implements Action {}

  /** Deletes an expired pod that has used up its time to stop, or that nobody else would delete. */
  record Kill(PodRef pod) implements Action {}

  /** Removes {@link Keys#GATE}. */
  record LiftGate(PodRef pod) implements Action {}

  /** Calls a pod unschedulable, so that autoscalers see it. It keeps its gate. */
  record ShowToAutoscalers(PodRef pod) implements Action {}

  /** An action whose answer goes to the planner. */
  sealed interface Request extends Action {}

  /** Calls the Eviction API. If just a budget refuses, {@code despiteBudget} deletes the pod. */
  record Evict(PodRef pod, Duration gracePeriod, boolean despiteBudget) implements Request {}

  /** Asks whether the API server would carry out such an {@link Evict}. */
  record DryRun(PodRef pod, boolean despiteBudget) implements Request {
    public DryRun(PodRef pod) {
      this(pod, false);
    }
  }

  /** Asks whether the API server would let the waiting pod be bound. It binds nothing. */
  record DryBind(PodRef pod, String node) implements Request {}

  /** Calls the Eviction API for a pod that is terminating already. */
  record ShortenGrace(PodRef pod, Duration gracePeriod) implements Request {}

  /** Drops the pod's {@link Evict} if that has not been sent, and answers it as withdrawn. */
  record Withdraw(PodRef pod) implements Action {}

  /** Swaps a running pod's Job tracking finalizer, if it has one, for {@link Keys#UNTRACKED}. */
  record Untrack(PodRef pod) implements Request {}

  /** Undoes {@link Untrack} and {@link Orphan}, unless the pod is terminating. */
  record Retrack(PodRef pod) implements Action {}

  /** Removes the label by which a Job selects its pod. */
  record Orphan(PodRef pod) implements Action {}
}
