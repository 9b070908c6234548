package dev.berth.core.partitions;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Partition;
import dev.berth.core.state.graph.Partitions;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** Which partition a node is in, who may use it, and where each pod is charged. */
public final class PartitionRules implements Partitions.Rule {
  private final QueueTree queues;

  public PartitionRules(QueueTree queues) {
    this.queues = queues;
  }

  /** The oldest that selects it. */
  @Override
  public Partition partitionOf(NodeInfo node, Partitions partitions) {
    return partitions.declared().stream()
        .filter(partition -> requireNonNull(partition.spec()).selector().matches(node.labels()))
        .findFirst()
        .orElse(partitions.rest());
  }

  @Override
  public @Nullable Account counterpartOf(Account account, Partition partition) {
    PartitionTree tree = queues.in(partition.name());
    Queue queue = queues.named(account.name());
    return tree == null || queue == null ? null : tree.counterpartOf(queue).account();
  }

  /** A guest keeps the place that it has. */
  @Override
  public boolean admits(Pod pod, Node node, boolean asGuest) {
    Account account = pod.account();
    return node.partition().name().equals(account.partition())
        || ((asGuest || node.equals(pod.node()))
            && isLendable(node.partition())
            && account.isInDefaultPartition());
  }

  /** A gang that relabelling has split has not borrowed. */
  @Override
  public boolean isGuestOf(Unit unit, Unit host) {
    return unit.account().isInDefaultPartition()
        && !host.account().isInDefaultPartition()
        && unit.anyPod(
            pod ->
                pod.isIn(host.account().partition())
                    && pod.assignment().account().isInDefaultPartition());
  }

  static boolean isLendable(Partition partition) {
    PartitionSpec spec = partition.spec();
    return spec != null && spec.mode() == PartitionSpec.Mode.LENDABLE;
  }

  /** A bound pod is charged where its node is, unless it is a guest there. */
  @Override
  public Assignment charge(Assignment assignment, PodInfo pod, @Nullable Partition ofNode) {
    Queue queue = queues.of(assignment.account());
    String asked = partitionAskedBy(pod, queue);
    // Without the test of access, a guest could shed its maximum by labelling itself.
    boolean guest =
        ofNode != null
            && isLendable(ofNode)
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
