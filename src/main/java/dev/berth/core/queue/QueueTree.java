package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.EvictionTimes;
import dev.berth.core.model.Policy;
import dev.berth.core.model.Resources;
import dev.berth.core.state.Account;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Topology;
import dev.berth.core.state.Unit;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tree of queues. */
public final class QueueTree {
  private static final QueueSpec UNDECLARED_DEFAULT =
      new QueueSpec(
          QueueSpec.DEFAULT,
          Instant.EPOCH,
          List.of(),
          List.of(),
          Map.of(),
          Map.of(),
          null,
          EvictionTimes.Overrides.NONE);

  private final Queue defaultQueue = new Queue(UNDECLARED_DEFAULT);
  private final SortedMap<String, Queue> byName =
      new TreeMap<>(Map.of(QueueSpec.DEFAULT, defaultQueue));
  private final Map<Account, Queue> byAccount =
      new HashMap<>(Map.of(defaultQueue.account(), defaultQueue));
  private final Access access = new Access(byName);
  private SortedSet<String> covered = new TreeSet<>();
  private final Bookings bookings = new Bookings(this);
  private boolean specsChanged;
  private Resources resolvedFor = Resources.NONE;
  private long sharesVersion;

  /** In name order. */
  public Collection<Queue> queues() {
    return byName.values();
  }

  /** Those directly under the root, in name order. */
  public List<Queue> top() {
    return queues().stream().filter(queue -> queue.parent == null).toList();
  }

  public Bookings bookings() {
    return bookings;
  }

  void sharesChanged() {
    sharesVersion++;
  }

  public Access access() {
    return access;
  }

  public Queue of(Account account) {
    return requireNonNull(byAccount.get(account), "the queue is gone");
  }

  public @Nullable Queue named(String name) {
    return byName.get(name);
  }

  /** The units of the queue and of all under it. */
  public List<Unit> unitsUnder(String name) {
    Queue top = byName.get(name);
    return top == null
        ? List.of()
        : queues().stream()
            .filter(queue -> top.account().contains(queue.account()))
            .flatMap(queue -> queue.account().units().stream())
            .toList();
  }

  /** The resources that any guarantee names. No other is limited by one. */
  public SortedSet<String> covered() {
    return covered;
  }

  /** Changes whenever a guarantee or a maximum does. */
  public long sharesVersion() {
    return sharesVersion;
  }

  /** Adds or changes a queue. Returns a test for the namespaces whose pods it may concern. */
  public Optional<Predicate<String>> put(QueueSpec spec) {
    Queue queue = byName.get(spec.name());
    if (queue != null && queue.spec.equals(spec)) {
      return Optional.empty();
    }
    QueueSpec before = queue == null ? spec : queue.spec;
    boolean moves = queue == null || !Objects.equals(before.parent(), spec.parent());
    if (queue == null) {
      queue = new Queue(spec);
      byName.put(spec.name(), queue);
      byAccount.put(queue.account(), queue);
    }
    Predicate<String> concerned = access.reaching(queue);
    access.unclaim(queue);
    queue.spec = spec;
    access.claim(queue);
    specsChanged = true;
    if (moves) {
      concerned = concerned.or(relink());
    }
    return Optional.of(concerned.or(access.reaching(queue)));
  }

  /** Removes a queue. Returns a test for the namespaces whose pods it may concern. */
  public Optional<Predicate<String>> remove(String name) {
    if (name.equals(QueueSpec.DEFAULT)) {
      return put(UNDECLARED_DEFAULT);
    }
    Queue queue = byName.remove(name);
    if (queue == null) {
      return Optional.empty();
    }
    byAccount.remove(queue.account());
    Predicate<String> concerned = access.reaching(queue);
    access.unclaim(queue);
    specsChanged = true;
    queue.account().moveUnder(null);
    return Optional.of(concerned.or(relink()));
  }

  /** Returns a test for the namespaces of the queues that have become parents, or leaves. */
  private Predicate<String> relink() {
    List<Predicate<String>> tests = Links.relink(byName).stream().map(access::reaching).toList();
    return namespace -> tests.stream().anyMatch(test -> test.test(namespace));
  }

  /** Brings the shares up to date with the queues and the nodes. Returns whether any changed. */
  public boolean resolve(Topology topology, boolean nodesChanged) {
    if (!specsChanged && !nodesChanged && resolvedFor.equals(topology.capacity())) {
      return false;
    }
    if (specsChanged) {
      covered =
          queues().stream()
              .flatMap(queue -> queue.spec.guarantee().keySet().stream())
              .collect(Collectors.toCollection(TreeSet::new));
    }
    boolean changed = Shares.resolve(top(), covered, topology) || specsChanged;
    specsChanged = false;
    resolvedFor = topology.capacity();
    sharesVersion += changed ? 1 : 0;
    return changed;
  }

  /** The times that shield the pod. A pod outside every queue has the policy's. */
  public EvictionTimes timesFor(Pod pod, Policy policy) {
    Queue queue = pod.info().managed() ? byAccount.get(pod.account()) : null;
    return queue == null ? policy.times() : policy.times().overriddenBy(queue.spec.times());
  }

  /** The queue, from this account upwards, whose maximum the request would pass. */
  public @Nullable Queue blocking(
      Account account, Function<Account, Resources> used, Resources request) {
    for (Account level = account; level != null; level = level.parent()) {
      Queue queue = of(level);
      if (!queue.max.isEmpty()
          && !queue.aboveMaximum(used.apply(level).plus(request), request).isEmpty()) {
        return queue;
      }
    }
    return null;
  }

  public List<QueueReport> reports(
      Predicate<Account> borrowingBlocked, Map<Account, Integer> entitledWaitingPods) {
    Oversubscription oversubscription = new Oversubscription(queues(), resolvedFor);
    return queues().stream()
        .map(
            queue ->
                report(
                    queue,
                    oversubscription.of(queue),
                    borrowingBlocked.test(queue.account()),
                    sumUnder(queue, entitledWaitingPods)))
        .toList();
  }

  private static int sumUnder(Queue queue, Map<Account, Integer> byLeaf) {
    return byLeaf.getOrDefault(queue.account(), 0)
        + queue.children.stream().mapToInt(child -> sumUnder(child, byLeaf)).sum();
  }

  private QueueReport report(
      Queue queue, List<String> oversubscribed, boolean borrowingBlocked, int entitledWaitingPods) {
    Map<String, Long> guarantee = new TreeMap<>();
    covered.forEach(resource -> guarantee.put(resource, queue.guarantee.get(resource)));
    Map<String, String> lost = new TreeMap<>();
    for (String namespace : queue.spec.namespaces()) {
      Queue keeper = requireNonNull(access.keeperOf(namespace));
      if (!keeper.equals(queue)) {
        lost.put(namespace, keeper.name());
      }
    }
    Account account = queue.account();
    return new QueueReport(
        queue.name(),
        guarantee,
        Collections.unmodifiableMap(queue.max),
        account.presentOrCleared(),
        account.waiting(),
        account.boundPods(),
        account.waitingPods(),
        entitledWaitingPods,
        lost,
        oversubscribed,
        borrowingBlocked,
        QueueReport.Place.of(queue));
  }
}
