package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.state.graph.Partition;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The queues as they stand in one partition, each with its shares and its account there. */
public final class PartitionTree {
  final SortedMap<String, Queue> byName = new TreeMap<>();
  private final String partition;
  private SortedSet<String> covered = new TreeSet<>();
  private boolean specsChanged;
  private Resources capacity = Resources.NONE;

  PartitionTree(String partition) {
    this.partition = partition;
  }

  public String partition() {
    return partition;
  }

  /** In name order. */
  public Collection<Queue> queues() {
    return byName.values();
  }

  /** The queue of the same name here. */
  public Queue counterpartOf(Queue queue) {
    return requireNonNull(byName.get(queue.name()));
  }

  /** Those directly under the root, in name order. */
  public List<Queue> top() {
    return queues().stream().filter(queue -> queue.parent == null).toList();
  }

  /** The resources that any guarantee names. No other is limited by one. */
  public SortedSet<String> covered() {
    return covered;
  }

  /** What the shares were last worked out for. */
  public Resources capacity() {
    return capacity;
  }

  /** A new queue stands under the root until the tree is linked again. */
  Queue put(QueueSpec declared) {
    QueueSpec spec = partition.equals(PartitionSpec.DEFAULT) ? declared : declared.in(partition);
    Queue queue = byName.computeIfAbsent(spec.name(), unused -> new Queue(spec, partition));
    queue.spec = spec;
    specsChanged = true;
    return queue;
  }

  Queue remove(String name) {
    Queue queue = requireNonNull(byName.remove(name));
    queue.account().moveUnder(null);
    specsChanged = true;
    return queue;
  }

  /** Returns whether any guarantee or maximum changed. */
  boolean resolve(Partition nodes, boolean nodesChanged) {
    if (!specsChanged && !nodesChanged && capacity.equals(nodes.capacity())) {
      return false;
    }
    if (specsChanged) {
      covered =
          queues().stream()
              .flatMap(queue -> queue.spec.guarantee().keySet().stream())
              .collect(Collectors.toCollection(TreeSet::new));
    }
    boolean changed = Shares.resolve(top(), covered, nodes) || specsChanged;
    specsChanged = false;
    capacity = nodes.capacity();
    return changed;
  }
}
