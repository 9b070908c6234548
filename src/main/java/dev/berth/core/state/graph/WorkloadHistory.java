package dev.berth.core.state.graph;

import dev.berth.core.memory.Memory;
import dev.berth.core.model.workload.BackOff;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which part of a workload's past still counts, and how it passes to the next planner. */
final class WorkloadHistory {
  private static final Duration AGE_KEPT = Duration.ofHours(1);

  private WorkloadHistory() {}

  /** Whether a pod created at that time would have its age, even with no other pod left. */
  static boolean keepsItsAge(Workload workload, Instant time) {
    return isSoonAfter(workload.evictedAt, time);
  }

  private static boolean isSoonAfter(@Nullable Instant evictedAt, Instant time) {
    return evictedAt != null && time.isBefore(evictedAt.plus(AGE_KEPT));
  }

  static boolean hasAny(Workload workload, Instant now) {
    return keepsItsAge(workload, now)
        || workload.fromEvicting.isRecent(now)
        || workload.startBackOff() != null;
  }

  static Memory.Age of(Workload workload, Instant now) {
    BackOff fromStarting = workload.startBackOff();
    return new Memory.Age(
        workload.key(),
        workload.createdAt,
        podTimesOf(workload).max(Comparator.naturalOrder()).orElse(null),
        keepsItsAge(workload, now) ? workload.evictedAt : null,
        workload.fromEvicting.isRecent(now) ? Memory.Pause.of(workload.fromEvicting) : null,
        fromStarting == null ? null : Memory.Pause.of(fromStarting));
  }

  /** Whether it is the workload that is remembered, and not a later one of its name. */
  static boolean goesOn(Workload workload, Memory.Age age) {
    Instant newest = Objects.requireNonNullElse(age.newestPodAt(), Instant.MIN);
    return podTimesOf(workload)
        .anyMatch(time -> !time.isAfter(newest) || isSoonAfter(age.evictedAt(), time));
  }

  static void recall(Workload workload, Memory.Age age) {
    if (workload.evictedAt == null) {
      workload.evictedAt = age.evictedAt();
    }
    if (age.fromEvicting() != null) {
      age.fromEvicting().giveTo(workload.fromEvicting);
    }
    if (age.fromStarting() != null) {
      workload.noteTurnedDown();
      age.fromStarting().giveTo(Objects.requireNonNull(workload.startBackOff()));
    }
  }

  private static Stream<Instant> podTimesOf(Workload workload) {
    return workload.pods.stream().filter(Pod::isConfirmed).map(pod -> pod.info.createdAt());
  }
}
