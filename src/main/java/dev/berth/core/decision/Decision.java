package dev.berth.core.decision;

import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.model.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record of why a pod was placed, kept waiting or evicted. It is immutable, so any thread may
 * read it.
 *
 * @param id counts up from 1 in each {@link DecisionLog}; 0 before it is in one
 * @param age how long the pod had existed; for a pod that was placed, its wait
 * @param workload as {@code namespace/name}
 * @param message a sentence for the pod's Event. It names nothing of another namespace
 * @param node where the pod runs, ran or has its hold
 */
public record Decision(
    long id,
    Instant at,
    PodRef pod,
    Duration age,
    String queue,
    String workload,
    Outcome outcome,
    Reason reason,
    String message,
    @Nullable String node,
    @Nullable Party counterpart,
    Grounds grounds) {
  public Decision {
    message = Text.clip(message);
  }

  /** With no more grounds than its message. */
  public Decision(
      Instant at,
      PodRef pod,
      Duration age,
      String queue,
      String workload,
      Outcome outcome,
      Reason reason,
      String message) {
    this(
        0,
        at,
        pod,
        age,
        queue,
        workload,
        outcome,
        reason,
        message,
        null,
        null,
        Grounds.of(message));
  }

  public Decision numbered(long newId) {
    return new Decision(
        newId, at, pod, age, queue, workload, outcome, reason, message, node, counterpart, grounds);
  }

  /** Whether Berth took the running pod away. Such a decision outlives a restart. */
  public boolean isRemoval() {
    return outcome == Outcome.EVICTED || reason == Reason.TIME_LIMIT_REACHED;
  }

  /** One sentence that names nothing of another namespace. */
  public String summary() {
    return grounds.summary();
  }

  /** What would change the outcome; empty if nothing needs to. */
  public String remedy() {
    return grounds.remedy();
  }

  /** Without the namespace, which is the pod's. */
  public String workloadName() {
    return workload.substring(workload.indexOf('/') + 1);
  }

  /** The queue, under it the workload, under that the request, and under that what was found. */
  public Step tree() {
    Step request =
        Step.of(Step.Kind.REQUEST, pod.name(), outcome.state(), reason.summary())
            .in(pod.namespace())
            .withFigures(grounds.request())
            .withChildren(grounds.steps());
    Step owner =
        Step.of(Step.Kind.WORKLOAD, workloadName(), Step.State.ACCEPTED, "")
            .in(pod.namespace())
            .withChildren(List.of(request));
    Step.State state = reason.isOfTheQueue() ? Step.State.REJECTED : Step.State.ACCEPTED;
    Step top =
        reason.isOutsideItsQueue()
            ? Step.of(
                Step.Kind.QUEUE, queue, Step.State.INFO, "it is only listed here while it waits")
            : Step.of(Step.Kind.QUEUE, queue, state, "").withFigures(grounds.queue());
    return top.withChildren(List.of(owner));
  }
}
