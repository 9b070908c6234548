package dev.berth.core.maintenance;

import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** When pods will have left their nodes: by themselves, or if they are evicted. */
record Exits(ClusterState state, QueueTree queues) {
  /** Kept free before a maintenance time, for starting a pod or for the steps of an eviction. */
  static final Duration MARGIN = Duration.ofSeconds(30);

  /**
   * By its declared end, or null if it has none. {@code start} counts only for a pod that is not
   * bound.
   */
  @Nullable Instant byItself(Pod pod, Instant start) {
    Instant stopped = ifStopped(pod, start);
    Instant expected = Lifetimes.expectedEndOf(pod, start);
    if (expected == null) {
      return stopped;
    }
    Instant missed = pod.isBound() ? null : pod.workload().overranBefore();
    if (missed != null) {
      // Taken at its word, it would go back to the node and be evicted again and again.
      expected = later(expected, missed);
    }
    return stopped == null ? expected : earlier(stopped, expected);
  }

  /** A grace period after its first deadline or its queue's limit. Null if it has neither. */
  @Nullable Instant ifStopped(Pod pod, Instant start) {
    Instant deadline = state.lifetimes().deadlineOf(pod, start);
    return deadline == null ? null : deadline.plus(graceOf(pod));
  }

  /** For pods that go together, once the last of their notices has run out. */
  Instant ifEvicted(Collection<Pod> pods, Instant now) {
    Instant evicted = now;
    for (Pod pod : pods) {
      EvictionMark mark = pod.status().mark();
      evicted =
          later(
              evicted,
              mark != null
                  ? mark.deadline()
                  : later(now.plus(noticeOf(pod)), pod.earliestDeadline()));
    }
    return evicted.plus(longestGrace(pods));
  }

  Duration longestNotice(Collection<Pod> pods) {
    return longest(pods, this::noticeOf);
  }

  Duration longestGrace(Collection<Pod> pods) {
    return longest(pods, this::graceOf);
  }

  /** The longest that the settings let any eviction take. */
  Duration longestEviction() {
    List<EvictionTimes> all =
        queues.queues().stream()
            .map(queue -> state.policy().times().overriddenBy(queue.spec().times()))
            .toList();
    return longest(all, EvictionTimes::notice).plus(longest(all, EvictionTimes::maxGrace));
  }

  private Duration noticeOf(Pod pod) {
    return queues.timesFor(pod, state.policy()).notice();
  }

  private Duration graceOf(Pod pod) {
    return queues.graceFor(pod, state.policy());
  }

  private static <T> Duration longest(Collection<T> items, Function<T, Duration> time) {
    return items.stream().map(time).max(Comparator.naturalOrder()).orElse(Duration.ZERO);
  }

  static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }

  static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
