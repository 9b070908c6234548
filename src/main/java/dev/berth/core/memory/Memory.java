package dev.berth.core.memory;

import dev.berth.core.model.Owner;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.workload.BackOff;
import dev.berth.core.model.workload.WorkloadKey;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a planner has learnt from the past. The next planner may get it late, out of date
 * or never, and so checks it against its facts. The names here are those of the stored format.
 */
public sealed interface Memory {
  /** Whose share of the bounded room it takes; empty for the cluster's own. */
  String namespace();

  /** Tells it from the others of its kind. */
  String subject();

  /** It holds for one pod, and for no later pod of that name. */
  sealed interface OfPod extends Memory {
    PodRef pod();

    @Override
    default String namespace() {
      return pod().namespace();
    }

    @Override
    default String subject() {
      return pod().uid();
    }
  }

  /** The state of a {@link BackOff}. */
  record Pause(Duration length, Instant until) {
    public static Pause of(BackOff backOff) {
      return new Pause(backOff.length(), backOff.until());
    }

    public void giveTo(BackOff backOff) {
      backOff.extendTo(length, until);
    }
  }

  /**
   * A workload's age and back-offs.
   *
   * @param newestPodAt a pod that is no newer shows that the workload has not ended since
   */
  record Age(
      WorkloadKey workload,
      Instant createdAt,
      @Nullable Instant newestPodAt,
      @Nullable Instant evictedAt,
      @Nullable Pause fromEvicting,
      @Nullable Pause fromStarting)
      implements Memory {
    @Override
    public String namespace() {
      return workload.namespace();
    }

    @Override
    public String subject() {
      return String.join("/", namespace(), workload.kind(), workload.name(), workload.uid());
    }
  }

  /**
   * A pod that the API server would not evict.
   *
   * @param cause null if Berth may try again
   */
  record RefusedEviction(PodRef pod, Pause pause, @Nullable String cause) implements OfPod {}

  /**
   * A pod that steps aside, or has.
   *
   * @param deniedOn the node for which dry runs ask whether a denial still lasts
   */
  record FailedBinds(
      PodRef pod, int failures, Pause pause, @Nullable String deniedOn, boolean deniedInDryRun)
      implements OfPod {}

  /** The nodes that kube-scheduler has turned down for a pod. */
  record TurnedDown(PodRef pod, List<String> nodes) implements OfPod {}

  /** How long budgets have kept the pod's unit waiting, and which deadlines they had. */
  record BudgetWait(PodRef pod, Duration counted, List<Duration> deadlines) implements OfPod {}

  /** A pod's terms before it was edited. */
  record Edited(
      PodRef pod,
      Map<String, Long> requests,
      @Nullable String queue,
      @Nullable Duration promisedRuntime)
      implements OfPod {}

  /** A controller whose new pods may replace a moved one. */
  record Moved(Owner controller, Instant until) implements Memory {
    @Override
    public String namespace() {
      return "";
    }

    @Override
    public String subject() {
      return String.join("/", controller.kind(), controller.name(), controller.uid());
    }
  }

  /** The times that a node dropped out and that still count, and since when it is flaky. */
  record Dropouts(String node, List<Instant> strikes, @Nullable Instant flakySince)
      implements Memory {
    @Override
    public String namespace() {
      return "";
    }

    @Override
    public String subject() {
      return node;
    }
  }
}
