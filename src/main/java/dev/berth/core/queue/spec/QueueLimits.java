package dev.berth.core.queue.spec;

import dev.berth.core.model.keys.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A queue's limits besides its maximum. Null is no limit.
 *
 * @param workloads how many may run or wait their turn
 * @param driversPercent replaces the policy's share inside the queue
 */
public record QueueLimits(
    @Nullable Integer workloads,
    @Nullable Integer runningWorkloads,
    @Nullable Integer driversPercent,
    Map<String, Long> largestPod,
    @Nullable Duration maxRuntime) {
  public static final QueueLimits NONE = new QueueLimits(null, null, null, Map.of());

  public QueueLimits {
    checkCount("limits.workloads", workloads);
    checkCount("limits.runningWorkloads", runningWorkloads);
    if (maxRuntime != null && (maxRuntime.toSeconds() < 1 || maxRuntime.toNanosPart() != 0)) {
      throw new IllegalArgumentException(
          "limits.maxRuntime is %s, and must be whole seconds above zero: leave it out for no limit"
              .formatted(Durations.format(maxRuntime)));
    }
    largestPod = Collections.unmodifiableSortedMap(new TreeMap<>(largestPod));
    largestPod.keySet().forEach(resource -> QueueSpec.checkName("limits.largestPod", resource));
  }

  /** With no limit on time. */
  public QueueLimits(
      @Nullable Integer workloads,
      @Nullable Integer runningWorkloads,
      @Nullable Integer driversPercent,
      Map<String, Long> largestPod) {
    this(workloads, runningWorkloads, driversPercent, largestPod, null);
  }

  public QueueLimits withMaxRuntime(@Nullable Duration longest) {
    return new QueueLimits(workloads, runningWorkloads, driversPercent, largestPod, longest);
  }

  static void checkCount(String field, @Nullable Integer count) {
    if (count != null && count < 0) {
      throw new IllegalArgumentException(
          "%s is %d, and cannot be negative: leave it out for no limit".formatted(field, count));
    }
  }

  /** Whether one more would be above the limit. */
  public static boolean isReached(@Nullable Integer limit, int count) {
    return limit != null && count >= limit;
  }

  QueueLimits under(QueueLimits parent) {
    Map<String, Long> largest = new TreeMap<>(parent.largestPod);
    largest.putAll(largestPod);
    return new QueueLimits(
        workloads != null ? workloads : parent.workloads,
        runningWorkloads != null ? runningWorkloads : parent.runningWorkloads,
        driversPercent != null ? driversPercent : parent.driversPercent,
        largest,
        maxRuntime != null ? maxRuntime : parent.maxRuntime);
  }
}
