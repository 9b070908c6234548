package dev.berth.core.model.policy;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.berth.core.model.keys.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * A queue's {@code limits.maxRuntime}.
 *
 * @param queue the leaf, which may inherit it
 * @param warning how long before its end a pod is told
 */
public record TimeLimit(String queue, Duration runtime, Duration warning) {
  private static final Duration LEAST_WARNING = Duration.ofMinutes(15);

  /** A warning that is late by no more than this does not put the end off. */
  private static final Duration LAG = Duration.ofSeconds(5);

  public static TimeLimit of(String queue, Duration runtime, EvictionTimes times) {
    return new TimeLimit(queue, runtime, Collections.max(List.of(LEAST_WARNING, times.notice())));
  }

  /** When a pod that started then is due its warning. */
  public Instant warnAt(Instant start) {
    return start.plus(runtime).minus(warning);
  }

  /**
   * The end of a pod that has had no warning yet. A limit that is shorter than the warning shortens
   * it only for pods that are as young, so a slip such as 1s for 1d leaves time to undo it.
   */
  public Instant endIfWarnedFrom(Instant start, Instant now) {
    Duration longest = Collections.max(List.of(runtime, Duration.between(start, now)));
    Instant warned = now.plus(Collections.min(List.of(warning, longest)));
    Instant onTime = start.plus(runtime);
    return warned.isAfter(onTime.plus(Collections.min(List.of(LAG, runtime.dividedBy(2)))))
        ? warned.plusNanos(999_999_999).truncatedTo(SECONDS)
        : onTime;
  }

  public String describe() {
    return "queue %s has limits.maxRuntime %s".formatted(queue, Durations.withDays(runtime));
  }
}
