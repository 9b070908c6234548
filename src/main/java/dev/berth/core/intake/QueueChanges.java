package dev.berth.core.intake;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Mappings;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.NamespaceLeaves;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.report.Reporter;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Partition;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows changes to queues, mappings and namespaces through to the pods that they concern. */
public final class QueueChanges {
  /** Time enough to undo what took a queue away, before its pods are evicted as borrowers. */
  static final Duration NOTICE_WITHOUT_QUEUE = Duration.ofSeconds(30);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Book book;
  private final Reporter reporter;
  private final NamespaceLeaves leaves;
  private boolean loaded;

  public QueueChanges(
      ClusterState state, QueueTree queues, Timers timers, Book book, Reporter reporter) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.book = book;
    this.reporter = reporter;

    leaves = new NamespaceLeaves(queues, this::reprieveUnder);
  }

  /** Until now facts came in any order, so a pod that changed queues lost nothing. */
  public void factsLoaded() {
    loaded = true;
  }

  /** The first time, tells the running pods that lost their queue while no Berth ran. */
  public void beforePass() {
    if (loaded) {
      return;
    }
    factsLoaded();
    state.regroup();
    for (Pod pod : state.pods()) {
      Refusal problem = pod.hasUnit() && pod.isBound() ? pod.queueProblem() : null;
      if (problem != null) {
        reprieve(pod);
        reportLoss(pod, "It cannot be in the queue that it asks for: " + problem.detail());
      }
    }
  }

  public void put(QueueSpec queue) {
    leaves.put(queue).ifPresent(this::reassignWhere);
  }

  public void remove(String queue) {
    leaves.remove(queue).ifPresent(this::reassignWhere);
  }

  public void put(PartitionSpec partition) {
    queues.addPartition(partition.name());
    changePartitions(() -> state.putPartition(partition));
  }

  public void removePartition(String name) {
    queues.removePartition(name);
    changePartitions(() -> state.removePartition(name));
  }

  /** A pod that is charged to another partition from now on may have lost its guarantee. */
  private void changePartitions(BooleanSupplier change) {
    Map<Pod, Account> before = new HashMap<>();
    state.pods().stream().filter(Pod::hasUnit).forEach(pod -> before.put(pod, pod.account()));
    if (change.getAsBoolean()) {
      reassignWhere(namespace -> true);
      before.keySet().stream()
          .filter(pod -> pod.isBound() && (pod.isGuest() || !pod.account().equals(before.get(pod))))
          .forEach(this::reprieve);
      state.changes().changeSupply();
    }
  }

  /** So may a pod whose node is relabelled into another partition. */
  public void put(NodeInfo info) {
    Node node = state.topology().node(info.name());
    Partition before = node != null && node.isKnown() ? node.partition() : null;
    state.putNode(info);
    if (loaded && node != null && before != null && !before.equals(node.partition())) {
      node.boundPods().forEach(this::reprieve);
    }
  }

  public void setMappings(Mappings mappings) {
    if (queues.access().setMappings(mappings)) {
      reassignWhere(namespace -> true);
    }
  }

  public void setInvalid(InvalidQueues invalid) {
    if (queues.access().setInvalid(invalid)) {
      reassignWhere(namespace -> true);
    }
  }

  /** Takes null for a namespace that is gone. */
  public void label(String namespace, @Nullable Map<String, String> labels) {
    if (queues.access().label(namespace, labels)) {
      leaves.follow(namespace).ifPresent(this::reassignWhere);
      reassign(List.of(namespace));
    }
  }

  private void reassignWhere(Predicate<String> concerned) {
    Set<String> namespaces =
        state.index().namespaces().stream()
            .filter(concerned)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    // A pod elsewhere may be waiting because it names this queue.
    book.leftOutUnits().forEach(unit -> namespaces.add(unit.workload().key().namespace()));
    namespaces.add(PodRef.STAND_INS);
    reassign(namespaces);
    state.changes().freeRoom();
  }

  private void reassign(Collection<String> namespaces) {
    Map<Pod, Account> before = new LinkedHashMap<>();
    for (String namespace : namespaces) {
      for (Pod pod : state.index().inNamespace(namespace)) {
        if (loaded && pod.info().managed() && pod.isStaying()) {
          before.put(pod, pod.account());
        }
      }
      state.reassign(namespace);
    }
    state.regroup();
    before.forEach(
        (pod, account) -> {
          if (!pod.account().equals(account)) {
            loseQueue(pod, account);
          }
        });
  }

  private void loseQueue(Pod pod, Account lost) {
    Queue queue = queues.named(lost.name());
    if (queue != null && lost.name().equals(QueueSpec.DEFAULT) && queue.guarantee().isEmpty()) {
      // It was a borrower already.
      return;
    }
    reprieve(pod);
    reportLoss(pod, "Queue %s %s".formatted(lost.name(), fateOf(queue)));
  }

  private void reportLoss(Pod pod, String cause) {
    reporter.warn(
        pod,
        Reason.QUEUE_LOST,
        "%s. The pod keeps running, and is charged to queue %s"
            .formatted(cause, pod.account().name()));
  }

  private static String fateOf(@Nullable Queue lost) {
    if (lost == null) {
      return "is gone";
    }
    return lost.takesPods()
        ? "no longer takes it, after a change of access or mappings"
        : "has become a parent";
  }

  private void reprieveUnder(String queue) {
    queues.unitsUnder(queue).forEach(unit -> unit.pods().forEach(this::reprieve));
  }

  private void reprieve(Pod pod) {
    pod.extendNoticeTo(timers.now().plus(NOTICE_WITHOUT_QUEUE));
  }
}
