package dev.berth.core.partitions;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.Partition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Charges each pod to its queue's account in the partition that it asks for, or runs in. */
public final class PartitionAssigner implements Assignment.Rule {
  private final QueueTree queues;
  private final Assigner toQueue;

  public PartitionAssigner(QueueTree queues) {
    this.queues = queues;
    toQueue = new Assigner(queues);
  }

  @Override
  public Assignment assign(
      PodInfo pod, List<String> foreignQueues, @Nullable Integer askedPriority) {
    return toQueue.assign(pod, foreignQueues, askedPriority);
  }

  /** A bound pod is charged where its node is, unless it is a guest there. */
  @Override
  public Assignment inPartition(Assignment assignment, PodInfo pod, @Nullable Partition ofNode) {
    Queue queue = queues.of(assignment.account());
    String asked = partitionAskedBy(pod, queue);
    // Without the test of access, a guest could shed its maximum by labelling itself.
    boolean guest =
        ofNode != null
            && ofNode.isLendable()
            && (asked.equals(PartitionSpec.DEFAULT) || !queue.mayUse(ofNode.name()));
    String partition = guest ? PartitionSpec.DEFAULT : ofNode == null ? asked : ofNode.name();
    if (partition.equals(PartitionSpec.DEFAULT)) {
      return assignment;
    }
    PartitionTree tree = queues.in(partition);
    Refusal problem = null;
    if (!queue.mayUse(partition)) {
      problem =
          new Refusal(
              Reason.PARTITION_FORBIDDEN,
              "the partitions of queue %s do not include \"%s\""
                  .formatted(queue.name(), partition));
    } else if (tree == null) {
      problem = new Refusal(Reason.UNKNOWN_PARTITION, "no Partition is named " + partition);
    }
    Queue there =
        tree == null || (problem != null && ofNode == null) ? queue : tree.counterpartOf(queue);
    return new Assignment(
        there.account(),
        assignment.priority(),
        assignment.placement(),
        assignment.problem() != null ? assignment.problem() : problem);
  }

  /** Bookings are all in the default partition. */
  private static String partitionAskedBy(PodInfo pod, Queue queue) {
    String named = PodKeys.nameIn(pod, Keys.PARTITION);
    if (!named.isEmpty()) {
      return named;
    }
    return PodKeys.nameIn(pod, Keys.RESERVATION).isEmpty()
        ? queue.defaultPartition()
        : PartitionSpec.DEFAULT;
  }
}
