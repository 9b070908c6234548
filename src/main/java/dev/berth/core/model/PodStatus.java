package dev.berth.core.model;

import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.TimeNotice;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a pod stands.
 *
 * @param node where it is bound
 * @param nominatedNode {@code status.nominatedNodeName}
 * @param unschedulable whether kube-scheduler has tried and failed: {@code PodScheduled} is False
 * @param runningSince null until it runs
 * @param deletionDeadline when its grace period ends: its {@code deletionTimestamp}, or that of a
 *     pod that is ended for its time
 * @param mark Berth's notice of eviction
 * @param gate whether it has {@link Keys#GATE}, which is no part of what it asks for
 * @param untracked whether Berth has taken its Job's tracking finalizer off
 * @param bindFailure what {@code PodScheduled} says of kube-scheduler's last try
 * @param interimReason Berth's words in {@code PodScheduled}, if they hold only until it knows more
 * @param startedAt {@code status.startTime}: when its kubelet took it, before any image was pulled
 * @param finishedAt when its last container ended; null unless it has finished, and one has run
 */
public record PodStatus(
    Phase phase,
    @Nullable String node,
    @Nullable String nominatedNode,
    boolean unschedulable,
    boolean ready,
    @Nullable Instant runningSince,
    @Nullable Instant deletionDeadline,
    @Nullable EvictionMark mark,
    Gate gate,
    boolean untracked,
    BindFailure bindFailure,
    @Nullable String interimReason,
    @Nullable Instant startedAt,
    @Nullable Instant finishedAt,
    @Nullable TimeNotice timeNotice) {
  public static final PodStatus NEW =
      new PodStatus(Phase.PENDING, null, null, false, false, null, null, null);

  /** Of a pod with no gate of Berth's, its finalizers as they were, and no failed bind. */
  public PodStatus(
      Phase phase,
      @Nullable String node,
      @Nullable String nominatedNode,
      boolean unschedulable,
      boolean ready,
      @Nullable Instant runningSince,
      @Nullable Instant deletionDeadline,
      @Nullable EvictionMark mark) {
    this(
        phase,
        node,
        nominatedNode,
        unschedulable,
        ready,
        runningSince,
        deletionDeadline,
        mark,
        Gate.NONE,
        false,
        BindFailure.NONE,
        null,
        runningSince,
        null,
        null);
  }

  public enum Phase {
    PENDING,
    RUNNING,
    SUCCEEDED,
    FAILED
  }

  public enum Gate {
    NONE,
    HIDDEN,
    /** Berth has called the pod unschedulable, so autoscalers see it. kube-scheduler does not. */
    SHOWN
  }

  public enum BindFailure {
    NONE,
    ERROR,
    /** By an admission policy or webhook. */
    DENIED
  }

  /** Running and ready. */
  public static PodStatus running(String node, Instant since) {
    return new PodStatus(Phase.RUNNING, node, null, false, true, since, null, null);
  }

  /** Whether the pod is neither finished nor terminating. */
  public boolean isLive() {
    return deletionDeadline == null && (phase == Phase.PENDING || phase == Phase.RUNNING);
  }

  public boolean behindGate() {
    return gate != Gate.NONE;
  }

  public PodStatus boundTo(String newNode) {
    return new PodStatus(phase, newNode, null, false, ready, runningSince, deletionDeadline, mark);
  }

  public PodStatus nominatedFor(@Nullable String newNode) {
    return new PodStatus(
        phase,
        node,
        newNode,
        unschedulable,
        ready,
        runningSince,
        deletionDeadline,
        mark,
        gate,
        untracked,
        bindFailure,
        interimReason,
        startedAt,
        finishedAt,
        timeNotice);
  }

  public PodStatus marked(@Nullable EvictionMark newMark) {
    return new PodStatus(
        phase,
        node,
        nominatedNode,
        unschedulable,
        ready,
        runningSince,
        deletionDeadline,
        newMark,
        gate,
        untracked,
        bindFailure,
        interimReason,
        startedAt,
        finishedAt,
        timeNotice);
  }

  public PodStatus deletedBy(Instant deadline) {
    return new PodStatus(
        phase,
        node,
        nominatedNode,
        unschedulable,
        ready,
        runningSince,
        deadline,
        mark,
        gate,
        untracked,
        bindFailure,
        interimReason,
        startedAt,
        finishedAt,
        timeNotice);
  }

  public PodStatus withGate(Gate newGate) {
    return new PodStatus(
        phase,
        node,
        nominatedNode,
        unschedulable,
        ready,
        runningSince,
        deletionDeadline,
        mark,
        newGate,
        untracked,
        bindFailure,
        interimReason,
        startedAt,
        finishedAt,
        timeNotice);
  }

  /** A pod that is ended for its time is terminating, though nobody has deleted it. */
  public PodStatus with(@Nullable TimeNotice notice) {
    Instant goneBy = notice == null ? null : notice.goneBy();
    boolean sooner =
        goneBy != null
            && (phase == Phase.PENDING || phase == Phase.RUNNING)
            && (deletionDeadline == null || goneBy.isBefore(deletionDeadline));
    return new PodStatus(
        phase,
        node,
        nominatedNode,
        unschedulable,
        ready,
        runningSince,
        sooner ? goneBy : deletionDeadline,
        mark,
        gate,
        untracked,
        bindFailure,
        interimReason,
        startedAt,
        finishedAt,
        notice);
  }

  /** For a running pod in a copy, so that no time limit ends it. */
  public PodStatus offTheClock() {
    return new PodStatus(
        phase,
        node,
        nominatedNode,
        unschedulable,
        ready,
        runningSince,
        deletionDeadline,
        mark,
        gate,
        untracked,
        bindFailure,
        interimReason,
        null,
        finishedAt,
        null);
  }

  /** Whether Berth has ended it for its time. It may still be stopping. */
  public boolean isOutOfTime() {
    return timeNotice != null && timeNotice.hasEnded();
  }
}
