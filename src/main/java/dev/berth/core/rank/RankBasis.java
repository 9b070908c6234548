package dev.berth.core.rank;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;

/** Everything outside the units that the rank of one partition depends on. */
record RankBasis(
    String partition,
    long sharesVersion,
    long creditsVersion,
    Resources capacity,
    Policy.Order order,
    List<String> scored) {
  /** In the order in which the partitions follow one another in the rank. */
  static List<RankBasis> of(ClusterState state, QueueTree queues) {
    return queues.partitions().stream().map(tree -> of(state, queues, tree)).toList();
  }

  private static RankBasis of(ClusterState state, QueueTree all, PartitionTree queues) {
    Policy.Order order = state.policy().order();
    return new RankBasis(
        queues.partition(),
        all.sharesVersion(),
        all.creditsVersion(),
        Objects.requireNonNull(state.topology().partitions().named(queues.partition())).capacity(),
        order,
        scoredBy(order, queues));
  }

  private static List<String> scoredBy(Policy.Order order, PartitionTree queues) {
    if (order == Policy.Order.HISTORY && queues.covered().isEmpty()) {
      // A pod that asks for devices alone must borrow too, or it would take no turns.
      return queues.capacity().names().stream().filter(it -> !it.equals(Resources.PODS)).toList();
    }
    return order == Policy.Order.GUARANTEE_CPU_MEMORY
            || order == Policy.Order.NEWEST_FIRST
            || queues.covered().isEmpty()
        ? List.of(Resources.CPU, Resources.MEMORY)
        : List.copyOf(queues.covered());
  }

  /** Gives out the units, highest first, each with the score that won it its place. */
  <T extends Rankable> void interleave(
      Map<Queue, QueueOrder<T>> orders, Runnable pause, ObjDoubleConsumer<T> out) {
    Interleaver<T> interleaver =
        new Interleaver<>(new UnitTraits<T>(), scored, capacity, order, pause);
    Map<Interleaver<T>.Lane, Queue> lanes = new LinkedHashMap<>();
    orders.keySet().stream()
        .filter(queue -> queue.parent() == null && queue.account().partition().equals(partition))
        .forEach(queue -> addLanes(interleaver.root(), queue, lanes));

    load(lanes, orders, QueueOrder::entitled);
    interleaver.mergeScored(out);
    load(lanes, orders, QueueOrder::rest);
    lanes.forEach((lane, queue) -> lane.takeTurnsBy(queue.credit()));
    interleaver.mergeScored(out);
  }

  private static <T> void addLanes(
      Interleaver<T>.Lane parent, Queue queue, Map<Interleaver<T>.Lane, Queue> lanes) {
    Interleaver<T>.Lane lane =
        parent.addLane(queue.guarantee(), queue.spec().position().priority());
    lanes.put(lane, queue);
    queue.children().forEach(child -> addLanes(lane, child, lanes));
  }

  private static <T extends Rankable> void load(
      Map<Interleaver<T>.Lane, Queue> lanes,
      Map<Queue, QueueOrder<T>> orders,
      Function<QueueOrder<T>, List<T>> part) {
    lanes.forEach(
        (lane, queue) -> {
          if (queue.isLeaf()) {
            lane.load(part.apply(Objects.requireNonNull(orders.get(queue))));
          }
        });
  }

  private static final class UnitTraits<T extends Rankable> implements Interleaver.Traits<T> {
    @Override
    public Resources request(T unit) {
      return unit.request();
    }

    @Override
    public Instant createdAt(T unit) {
      // As the newest, a stand-in would take room from the very pods that it keeps room for.
      return unit.isStandIn() ? Instant.EPOCH : unit.workloadCreatedAt();
    }

    @Override
    public int compareNames(T left, T right) {
      return left.workloadKey().compareTo(right.workloadKey());
    }
  }
}
