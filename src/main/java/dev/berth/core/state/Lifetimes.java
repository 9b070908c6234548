package dev.berth.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.ClusterGraph;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When managed pods are expected to end, by what they, their Jobs and their queues declare. */
public final class Lifetimes {
  private final ClusterGraph graph;
  private final Assignment.Rule queues;
  private Map<Pod, Instant> gangStarts = Map.of();

  Lifetimes(ClusterGraph graph, Assignment.Rule queues) {
    this.graph = graph;
    this.queues = queues;
  }

  /** When it began to run, else when it was bound; {@code now} for a pod that is not bound. */
  public static Instant startOf(Pod pod, Instant now) {
    Instant since = pod.status().runningSince();
    if (since != null) {
      return since;
    }
    return pod.isBound() ? pod.boundAt() : now;
  }

  /** The runtime that the pod itself declares, or null. */
  public static @Nullable Duration runtimeOf(Pod pod) {
    Duration expected = pod.options().expectedRuntime();
    Duration deadline = pod.info().spec().activeDeadline();
    return expected == null || (deadline != null && deadline.compareTo(expected) < 0)
        ? deadline
        : expected;
  }

  /** The earliest of the ends that are declared for it, or null if none is. */
  public @Nullable Instant endOf(Pod pod, Instant now) {
    return earlier(expectedEndOf(pod, now), deadlineOf(pod, now));
  }

  /** By its expected runtime, which nothing enforces. */
  public static @Nullable Instant expectedEndOf(Pod pod, Instant now) {
    return after(startOf(pod, now), pod.options().expectedRuntime());
  }

  /** The earliest of those ends at which it is stopped, or null if nothing will stop it. */
  public @Nullable Instant deadlineOf(Pod pod, Instant now) {
    WorkloadKey key = WorkloadKey.ofController(pod.info());
    ControllerInfo controller = key == null ? null : graph.workloads().controller(key);
    return earlier(
        earlier(after(startOf(pod, now), pod.info().spec().activeDeadline()), endByLimit(pod, now)),
        controller == null ? null : controller.deadline());
  }

  /** Its queue's limit, in any mode. A node's agents have none. */
  public @Nullable TimeLimit limitOf(Pod pod) {
    TimeLimit limit = pod.isCharged() ? queues.timeLimitOf(pod.account(), graph.policy()) : null;
    return limit == null
            || (pod.isBound() ? NodeAgents.isRunningAgent(pod) : NodeAgents.mayBeAgent(pod))
        ? null
        : limit;
  }

  /** When Berth will end it for its time, or did. */
  public @Nullable Instant endByLimit(Pod pod, Instant now) {
    TimeNotice notice = pod.status().timeNotice();
    if (notice != null && notice.hasEnded()) {
      return notice.endsAt();
    }
    TimeLimit limit = graph.policy().enforces() ? limitOf(pod) : null;
    if (limit == null) {
      return null;
    }
    Instant start = requireNonNullElse(earlier(limitedSince(pod, now), gangStarts.get(pod)), now);
    if (notice == null) {
      return limit.endIfWarnedFrom(start, now);
    }
    return Collections.max(List.of(notice.endsAt(), start.plus(limit.runtime())));
  }

  /**
   * When its own time began to count; null until its kubelet has it. Init containers count, or one
   * could run for ever. Once its gang's time is up, that stands, whichever member stops first.
   */
  public static @Nullable Instant limitedSince(Pod pod, Instant now) {
    TimeNotice notice = pod.status().timeNotice();
    return earlier(
        pod.status().startedAt(), notice != null && notice.isDue(now) ? notice.since() : null);
  }

  /** For each pod of a gang under a limit, when the first that it is to end with started. */
  public void setGangStarts(Map<Pod, Instant> starts) {
    gangStarts = starts;
  }

  /** A pod of that name that was ended for its time. No index has those that have stopped. */
  public @Nullable Pod endedForItsTime(String namespace, String name) {
    return graph.pods().stream()
        .filter(pod -> pod.status().isOutOfTime() && pod.ref().name().equals(name))
        .filter(pod -> pod.ref().namespace().equals(namespace))
        .findAny()
        .orElse(null);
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
