package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.queue.spec.NamedResource;
import dev.berth.core.state.graph.Account;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Takes the queues' figures in one partition. */
public final class QueueReports {
  private final QueueTree queues;
  private final Predicate<Account> borrowingBlocked;
  private final Map<Account, Integer> entitledWaitingPods;

  public QueueReports(
      QueueTree queues,
      Predicate<Account> borrowingBlocked,
      Map<Account, Integer> entitledWaitingPods) {
    this.queues = queues;
    this.borrowingBlocked = borrowingBlocked;
    this.entitledWaitingPods = entitledWaitingPods;
  }

  /**
   * Of the queues that may use the partition or have pods there, in name order. Those of the
   * default partition count the pods of all.
   */
  public List<QueueReport> in(String partition) {
    PartitionTree tree = queues.in(partition);
    if (tree == null) {
      return List.of();
    }
    Oversubscription oversubscription = new Oversubscription(tree.queues(), tree.capacity());
    return tree.queues().stream()
        .filter(QueueReports::isShown)
        .map(queue -> report(tree, queue, oversubscription.of(queue)))
        .toList();
  }

  private static boolean isShown(Queue queue) {
    return queue.mayUse(queue.account().partition())
        || queue.account().boundPods() > 0
        || queue.children.stream().anyMatch(QueueReports::isShown);
  }

  private int entitledWaitingUnder(Queue queue) {
    return entitledWaitingPods.getOrDefault(queue.account(), 0)
        + queue.children.stream().mapToInt(this::entitledWaitingUnder).sum();
  }

  /** A cluster with no nodes tells nothing, and a template's leaves would only repeat its slip. */
  private List<String> unofferedIn(Queue queue) {
    Set<String> offered = queues.offered();
    return offered.isEmpty() || queues.access().ownerOf(queue.name()) != null
        ? List.of()
        : NamedResource.in(queue.spec).stream()
            .filter(named -> !offered.contains(named.resource()))
            .map(named -> named.notAmong(offered))
            .toList();
  }

  private QueueReport report(PartitionTree tree, Queue queue, List<String> oversubscribed) {
    Map<String, Long> guarantee = new TreeMap<>();
    tree.covered().forEach(resource -> guarantee.put(resource, queue.guarantee.get(resource)));
    Map<String, String> lost = new TreeMap<>();
    for (String namespace : queue.spec.namespaces()) {
      Queue keeper = requireNonNull(queues.access().keeperOf(namespace));
      if (!keeper.name().equals(queue.name())) {
        lost.put(namespace, keeper.name());
      }
    }
    Account account = queue.account();
    List<Queue> counted =
        account.isInDefaultPartition() ? queues.everywhere(queue.name()) : List.of(queue);
    return new QueueReport(
        queue.name(),
        guarantee,
        Collections.unmodifiableMap(queue.max),
        account.presentOrCleared().minus(account.guests()),
        account.guests(),
        account.waiting(),
        counted.stream().mapToInt(it -> it.account().boundPods()).sum(),
        counted.stream().mapToInt(it -> it.account().waitingPods()).sum(),
        counted.stream().mapToInt(this::entitledWaitingUnder).sum(),
        lost,
        oversubscribed,
        account.isInDefaultPartition() ? unofferedIn(queue) : List.of(),
        borrowingBlocked.test(account),
        QueueReport.Place.of(queue));
  }
}
