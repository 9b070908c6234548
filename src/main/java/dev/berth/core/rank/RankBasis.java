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
import java.util.function.ObjDoubleConsumer;

/** Everything outside the units that the rank of one partition depends on. */
record RankBasis(
    String partition,
    long sharesVersion,
    Resources capacity,
    Policy.Order order,
    List<String> scored) {
  /** In the order in which the partitions follow one another in the rank. */
  static List<RankBasis> of(ClusterState state, QueueTree queues) {
    return queues.partitions().stream()
        .map(tree -> of(state, queues.sharesVersion(), tree))
        .toList();
  }

  private static RankBasis of(ClusterState state, long sharesVersion, PartitionTree queues) {
    Policy.Order order = state.policy().order();
    return new RankBasis(
        queues.partition(),
        sharesVersion,
        Objects.requireNonNull(state.topology().partitions().named(queues.partition())).capacity(),
        order,
        (order == Policy.Order.GUARANTEE || order == Policy.Order.UTILIZATION)
                && !queues.covered().isEmpty()
            ? List.copyOf(queues.covered())
            : List.of(Resources.CPU, Resources.MEMORY));
  }

  /** Gives out the units, highest first, each with the score that won it its place. */
  <T extends Rankable> void interleave(
      Map<Queue, QueueOrder<T>> orders, Runnable pause, ObjDoubleConsumer<T> out) {
    Interleaver<T> interleaver =
        new Interleaver<>(new UnitTraits<T>(), scored, capacity, order, pause);
    Map<Interleaver<T>.Lane, QueueOrder<T>> lanes = new LinkedHashMap<>();
    orders.keySet().stream()
        .filter(queue -> queue.parent() == null && queue.account().partition().equals(partition))
        .forEach(queue -> addLanes(interleaver.root(), queue, orders, lanes));
    lanes.forEach((lane, units) -> lane.load(units.entitled()));
    interleaver.mergeScored(out);
    lanes.forEach((lane, units) -> lane.load(units.rest()));
    interleaver.mergeScored(out);
  }

  private static <T extends Rankable> void addLanes(
      Interleaver<T>.Lane parent,
      Queue queue,
      Map<Queue, QueueOrder<T>> orders,
      Map<Interleaver<T>.Lane, QueueOrder<T>> leaves) {
    Interleaver<T>.Lane lane =
        parent.addLane(queue.guarantee(), queue.spec().position().priority());
    if (queue.isLeaf()) {
      leaves.put(lane, Objects.requireNonNull(orders.get(queue)));
    }
    queue.children().forEach(child -> addLanes(lane, child, orders, leaves));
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
