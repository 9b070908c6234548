package dev.berth.core.queue;

import dev.berth.core.model.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One queue's figures, for its status and its metrics.
 *
 * @param guarantee every resource that the guarantee covers, those at zero too
 * @param usage what its pods and holds take up, terminating pods too
 * @param guests what its guests take up here, which counts against the maximum beside the usage
 * @param waiting what its unbound pods request
 * @param entitledWaitingPods its entitled pods that have no room, or whose room is not free yet
 * @param lostNamespaces for each namespace that it lists in vain, the older queue that keeps it
 * @param oversubscribed for each resource that it is guaranteed and whose guarantees add up to more
 *     than the capacity, a sentence with the figures
 * @param unoffered a sentence for each place where it names a resource that no node offers
 * @param borrowingBlocked whether its budgets block a reclaim, so that it may borrow no more
 */
public record QueueReport(
    String name,
    Map<String, Long> guarantee,
    Map<String, Long> max,
    Resources usage,
    Resources guests,
    Resources waiting,
    int boundPods,
    int waitingPods,
    int entitledWaitingPods,
    Map<String, String> lostNamespaces,
    List<String> oversubscribed,
    List<String> unoffered,
    boolean borrowingBlocked,
    Place place) {
  /** Turns reports by partition into each queue's reports, by partition in name order. */
  public static Map<String, SortedMap<String, QueueReport>> byQueue(
      Map<String, List<QueueReport>> byPartition) {
    Map<String, SortedMap<String, QueueReport>> queues = new HashMap<>();
    byPartition.forEach(
        (partition, reports) ->
            reports.forEach(
                report ->
                    queues
                        .computeIfAbsent(report.name(), name -> new TreeMap<>())
                        .put(partition, report)));
    return queues;
  }

  /**
   * Where it stands in the tree. A parent's figures are those of all the queues under it.
   *
   * @param parent null under the root
   * @param credit null unless the order is History
   */
  public record Place(
      @Nullable String parent, boolean leaf, int priority, @Nullable Credit credit) {
    public static final Place LEAF_UNDER_ROOT = new Place(null, true, 0, null);

    static Place of(Queue queue) {
      Queue parent = queue.parent();
      return new Place(
          parent == null ? null : parent.name(),
          queue.isLeaf(),
          queue.spec().position().priority(),
          queue.credit());
    }
  }
}
