package dev.berth.core.usage.meter;

import dev.berth.core.model.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has changed in one pass. A planner's first has everything. It shares nothing that changes.
 *
 * @param capacity of each partition; null if it is as before
 * @param guarantees of every queue in every partition; null if they are as before
 * @param found in the first, the past of each pod that it finds, finished ones too
 */
public record Observation(
    Instant at,
    @Nullable Map<String, Resources> capacity,
    @Nullable List<Guarantee> guarantees,
    List<PodChange> pods,
    List<Life> found) {
  /**
   * One queue's, in one partition.
   *
   * @param queues the queue, after its ancestors
   * @param amounts for a parent, what it has beyond its children's
   */
  public record Guarantee(String partition, List<String> queues, Resources amounts) {
    String queue() {
      return queues.get(queues.size() - 1);
    }
  }

  /**
   * What one pod counted for, and what it counts for now.
   *
   * @param before null for a pod that is new
   * @param after null for one that has ended
   * @param runningSince null if it has not run
   * @param evicted whether Berth has just evicted it
   */
  public record PodChange(
      @Nullable Charge before,
      @Nullable Charge after,
      @Nullable Instant runningSince,
      boolean evicted) {}

  /**
   * What a pod's status tells of its past.
   *
   * @param charge what it counts for, or did until it finished
   * @param waitedIn the partition that it asked for
   * @param onNodeSince null if no kubelet has taken it
   * @param finishedAt null if it has not finished
   */
  public record Life(
      Charge charge,
      String waitedIn,
      Instant createdAt,
      @Nullable Instant onNodeSince,
      @Nullable Instant finishedAt) {}
}
