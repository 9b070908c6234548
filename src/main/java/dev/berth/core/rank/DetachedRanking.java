package dev.berth.core.rank;

import dev.berth.core.model.workload.Rankable;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;

/**
 * Ranks copies of units, on any thread. The planner's own rank is computed only when units compete,
 * and bringing it up to date for a reader would change the plan.
 */
public final class DetachedRanking {
  private final List<RankBasis> bases;
  private final List<Queue> queues = new ArrayList<>();

  public DetachedRanking(ClusterState state, QueueTree tree) {
    bases = RankBasis.of(state, tree);
    tree.partitions().stream()
        .flatMap(partition -> partition.top().stream())
        .forEach(queue -> addWithChildren(queue.sharesAlone()));
  }

  private void addWithChildren(Queue queue) {
    queues.add(queue);
    queue.children().forEach(this::addWithChildren);
  }

  /**
   * Sets each unit's entitlement, and gives out those in the rank with their scores, in order. They
   * are listed by the titles of their accounts.
   */
  public <T extends Rankable> void rank(Map<String, List<T>> byQueue, ObjDoubleConsumer<T> out) {
    Map<Queue, QueueOrder<T>> orders = new LinkedHashMap<>();
    for (Queue queue : queues) {
      orders.put(
          queue,
          QueueOrder.of(queue, byQueue.getOrDefault(queue.account().title(), List.of()), () -> {}));
    }
    bases.forEach(basis -> basis.interleave(orders, () -> {}, out));
  }
}
