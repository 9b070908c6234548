package dev.berth.simulator.cluster;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.PodStatus.BindFailure;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.TimeNotice;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Questions about a pod, and edits of one. */
public final class Pods {
  private static final Resources SLOT = Resources.of(Resources.PODS, 1);

  private Pods() {}

  public static boolean isFinished(PodInfo pod) {
    return pod.status().phase() == Phase.SUCCEEDED || pod.status().phase() == Phase.FAILED;
  }

  public static boolean isTerminating(PodInfo pod) {
    return pod.status().deletionDeadline() != null && !isFinished(pod);
  }

  /** Neither finished nor terminating. */
  public static boolean isLive(PodInfo pod) {
    return pod.status().deletionDeadline() == null && !isFinished(pod);
  }

  /** Bound and not finished, so that it takes up room. */
  public static boolean isOnNode(PodInfo pod) {
    return pod.status().node() != null && !isFinished(pod);
  }

  public static boolean isOfAJob(PodInfo pod) {
    return pod.owner() != null && pod.owner().kind().equals("Job");
  }

  public static boolean isWaiting(PodInfo pod) {
    return pod.status().node() == null && isLive(pod);
  }

  public static String nodeOf(PodInfo pod) {
    return Objects.requireNonNull(pod.status().node(), "the pod is not bound");
  }

  /** Its requests and its pod slot. */
  public static Resources footprint(PodInfo pod) {
    return pod.spec().requests().plus(SLOT);
  }

  /** Whether kube-scheduler would let it on the node, were there room. */
  public static boolean mayUse(PodInfo pod, NodeInfo node) {
    return node.schedulable()
        && pod.spec().constraints().selects(node)
        && pod.spec().constraints().toleratesHardTaints(node);
  }

  static PodInfo resized(PodInfo pod, Resources requests) {
    return pod.withSpec(pod.spec().requesting(requests));
  }

  static PodInfo edited(PodInfo pod, Consumer<Status> edit) {
    Status status = new Status(pod.status());
    edit.accept(status);
    return pod.withStatus(status.toRecord());
  }

  /** A status while it is being edited. */
  static final class Status {
    Phase phase;
    @Nullable String node;
    @Nullable String nominatedNode;
    boolean unschedulable;
    boolean ready;
    @Nullable Instant runningSince;
    @Nullable Instant finishedAt;
    @Nullable Instant deletionDeadline;
    @Nullable EvictionMark mark;

    @Nullable TimeNotice timeNotice;
    boolean untracked;
    BindFailure bindFailure;
    private final PodStatus.Gate gate;

    private Status(PodStatus from) {
      gate = from.gate();
      untracked = from.untracked();
      bindFailure = from.bindFailure();
      phase = from.phase();
      node = from.node();
      nominatedNode = from.nominatedNode();
      unschedulable = from.unschedulable();
      ready = from.ready();
      runningSince = from.runningSince();
      finishedAt = from.finishedAt();
      deletionDeadline = from.deletionDeadline();
      mark = from.mark();
      timeNotice = from.timeNotice();
    }

    private PodStatus toRecord() {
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
              null,
              runningSince,
              finishedAt,
              null)
          .with(timeNotice);
    }
  }
}
