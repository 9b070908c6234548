package dev.berth.core.partitions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.Assignment.Source;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Partition;
import dev.berth.core.state.graph.Partitions;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which partition a node is in, who may use it, and where each pod is charged. */
public final class PartitionRules implements Partitions.Rule {
  /** The partition that a pod asks for, and those that it names after it. */
  private record Wish(String partition, Source source, List<String> fallbacks) {
    boolean includesAnyOf(Set<String> partitions) {
      return partitions.contains(partition) || fallbacks.stream().anyMatch(partitions::contains);
    }
  }

  private final QueueTree queues;
  private final Selections selections;

  public PartitionRules(QueueTree queues, Selections selections) {
    this.selections = selections;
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

  /**
   * A gang that relabelling has split has not borrowed. One whose members select different
   * partitions has, and a fallback shelters no gang that is charged elsewhere.
   */
  @Override
  public boolean isGuestOf(Unit unit, Unit host) {
    return unit.account().isInDefaultPartition()
        && !host.account().isInDefaultPartition()
        && unit.anyPod(
            pod ->
                pod.isIn(host.account().partition())
                    && (pod.assignment().account().isInDefaultPartition()
                        || (isThereUnnamed(pod.assignment())
                            && isLendable(requireNonNull(pod.node()).partition()))));
  }

  private static boolean isThereUnnamed(Assignment assignment) {
    return assignment.source() == Source.SELECTORS
        || assignment.fallbacks().contains(assignment.account());
  }

  static boolean isLendable(Partition partition) {
    PartitionSpec spec = partition.spec();
    return spec != null && spec.mode() == PartitionSpec.Mode.LENDABLE;
  }

  /** A bound pod is charged where its node is, unless it is a guest there. */
  @Override
  public Assignment charge(Assignment assignment, PodInfo pod, @Nullable Partition ofNode) {
    return charge(assignment, pod, ofNode, List.of(pod.spec().constraints()));
  }

  /** {@code company} has the constraints of all the pods that go together. */
  private Assignment charge(
      Assignment assignment, PodInfo pod, @Nullable Partition ofNode, List<Constraints> company) {
    Queue queue = requireNonNull(queues.named(assignment.account().name()));
    Wish wish = wishOf(pod, queue, ofNode, company);
    List<Account> fallbacks = new ArrayList<>();
    Map<String, Refusal> closed = new LinkedHashMap<>();
    for (String name : wish.fallbacks()) {
      Refusal refusal = obstacleTo(name, queue);
      if (refusal != null) {
        closed.put(name, refusal);
      } else if (!name.equals(wish.partition())) {
        fallbacks.add(accountIn(name, queue));
      }
    }
    String partition =
        ofNode == null
            ? wish.partition()
            : isGuestIn(ofNode, wish, queue) ? PartitionSpec.DEFAULT : ofNode.name();
    Refusal problem = obstacleTo(partition, queue);
    return new Assignment(
        problem != null && ofNode == null ? queue.account() : accountIn(partition, queue),
        assignment.priority(),
        assignment.placement(),
        assignment.problem() != null ? assignment.problem() : problem,
        wish.source(),
        List.copyOf(fallbacks),
        closed.isEmpty() ? Map.of() : closed);
  }

  /** Without the test of access, a guest could shed its maximum by labelling itself. */
  private static boolean isGuestIn(Partition partition, Wish wish, Queue queue) {
    return isLendable(partition)
        && (!queue.mayUse(partition.name())
            || (wish.partition().equals(PartitionSpec.DEFAULT)
                && !wish.fallbacks().contains(partition.name())));
  }

  private Account accountIn(String partition, Queue queue) {
    PartitionTree tree = partition.equals(PartitionSpec.DEFAULT) ? null : queues.in(partition);
    return (tree == null ? queue : tree.counterpartOf(queue)).account();
  }

  private @Nullable Refusal obstacleTo(String partition, Queue queue) {
    if (!queue.mayUse(partition)) {
      return new Refusal(
          Reason.PARTITION_FORBIDDEN,
          "the partitions of queue %s do not include \"%s\"".formatted(queue.name(), partition));
    }
    return queues.in(partition) == null
        ? new Refusal(Reason.UNKNOWN_PARTITION, "no Partition is named " + partition)
        : null;
  }

  private Wish wishOf(
      PodInfo pod, Queue queue, @Nullable Partition ofNode, List<Constraints> company) {
    String named = PodKeys.nameIn(pod, Keys.PARTITION);
    String reservation = PodKeys.nameIn(pod, Keys.RESERVATION);
    if (!reservation.isEmpty()) {
      // Deleting a Reservation makes no guests of its pods.
      String booked =
          requireNonNullElse(
              queues.partitionBookedBy(reservation),
              ofNode == null ? PartitionSpec.DEFAULT : ofNode.name());
      return new Wish(named.isEmpty() ? booked : named, Source.LABEL, List.of());
    }
    if (!named.isEmpty()) {
      return new Wish(named, Source.LABEL, fallbacksOf(pod, queue));
    }
    // Each pod of a DaemonSet selects one node, and as an agent it needs no access to that.
    Set<String> selected =
        NodeAgents.isOfDaemonSet(pod)
            ? Set.of()
            : selections.partitionsFor(company, name -> obstacleTo(name, queue) == null);
    Wish ofQueue = new Wish(queue.defaultPartition(), Source.QUEUE, fallbacksOf(pod, queue));
    if (selected.isEmpty() || (selected.size() > 1 && ofQueue.includesAnyOf(selected))) {
      return ofQueue;
    }
    List<String> inOrder =
        queue.usablePartitions().stream()
            .filter(selected::contains)
            .limit(1 + PartitionSpec.MOST_FALLBACKS)
            .toList();
    return new Wish(inOrder.get(0), Source.SELECTORS, inOrder.subList(1, inOrder.size()));
  }

  private static List<String> fallbacksOf(PodInfo pod, Queue queue) {
    String text = PodKeys.valueOf(pod, Keys.FALLBACK_PARTITIONS);
    List<String> own =
        text == null
            ? null
            : PodOptions.parse(Map.of(Keys.FALLBACK_PARTITIONS, text)).fallbackPartitions();
    return own != null ? own : queue.fallbackPartitions();
  }

  /**
   * A gang falls back only where all its members may. A driver evicts its workers as it goes, so
   * they stay with it.
   */
  @Override
  public List<Account> accountsOf(Pod leader, List<Pod> members) {
    Assignment own = leader.assignment();
    boolean divided = isDividedBySelectors(own, members);
    if (divided) {
      Node node = leader.isBound() ? leader.node() : null;
      own =
          charge(
              own,
              leader.info(),
              node != null && node.isKnown() ? node.partition() : null,
              members.stream().map(Pod::constraints).toList());
    }
    if (own.fallbacks().isEmpty() || leader.workload().driver() != null || leader.isBound()) {
      return List.of(own.account());
    }
    boolean chosenForAll = divided && own.source() == Source.SELECTORS;
    return Stream.concat(
            Stream.of(own.account()),
            own.fallbacks().stream()
                .filter(
                    account ->
                        chosenForAll || members.stream().allMatch(pod -> accepts(pod, account))))
        .toList();
  }

  private static boolean accepts(Pod pod, Account account) {
    return pod.assignment().account().equals(account)
        || pod.assignment().fallbacks().contains(account);
  }

  private static boolean isDividedBySelectors(Assignment leader, List<Pod> members) {
    return members.size() > 1
        && members.stream().anyMatch(pod -> pod.assignment().source() == Source.SELECTORS)
        && members.stream().noneMatch(pod -> pod.assignment().source() == Source.LABEL)
        && members.stream().anyMatch(pod -> !pod.assignment().account().equals(leader.account()));
  }
}
