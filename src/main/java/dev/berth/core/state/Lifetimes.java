package dev.berth.core.state;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When managed pods are expected to end, by what they and their Jobs declare. */
public final class Lifetimes {
  private final Workloads workloads;

  Lifetimes(Workloads workloads) {
    this.workloads = workloads;
  }

  /** When it began to run, else when it was bound; {@code now} for a pod that is not bound. */
  public static Instant startOf(Pod pod, Instant now) {
    Instant since = pod.status().runningSince();
    if (since != null) {
      return since;
    }
    return pod.isBound() ? pod.boundAt() : now;
  }

  /** The earliest of the ends that are declared for it, or null if none is. */
  public @Nullable Instant endOf(Pod pod, Instant now) {
    Instant start = startOf(pod, now);
    WorkloadKey key = WorkloadKey.ofController(pod.info());
    ControllerInfo controller = key == null ? null : workloads.controller(key);
    return earlier(
        earlier(
            after(start, pod.options().expectedRuntime()),
            after(start, pod.info().spec().activeDeadline())),
        controller == null ? null : controller.deadline());
  }

  /** The same for backfill, which cannot put its end off by editing its annotation. */
  public @Nullable Instant promisedEndOf(Pod pod, Instant now) {
    return earlier(endOf(pod, now), after(startOf(pod, now), pod.promisedRuntime()));
  }

  /** When the last of them ends, or null if one does not say. */
  public @Nullable Instant endOf(List<Pod> pods, Instant now) {
    Instant last = now;
    for (Pod pod : pods) {
      Instant end = endOf(pod, now);
      if (end == null) {
        return null;
      }
      last = end.isAfter(last) ? end : last;
    }
    return last;
  }

  /** Whether it is a replica of a service, whose room nobody should wait for. */
  public boolean isEndless(Pod pod, Instant now) {
    WorkloadKey key = WorkloadKey.ofController(pod.info());
    return key != null
        && (key.isService() || key.kind().equals("ReplicaSet") || key.kind().equals("DaemonSet"))
        && endOf(pod, now) == null;
  }

  private static @Nullable Instant after(Instant start, @Nullable Duration time) {
    return time == null ? null : start.plus(time);
  }

  private static @Nullable Instant earlier(@Nullable Instant one, @Nullable Instant other) {
    return one == null || (other != null && other.isBefore(one)) ? other : one;
  }
}
