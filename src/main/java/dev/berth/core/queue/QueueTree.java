package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.EvictionTimes;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Policy;
import dev.berth.core.model.Resources;
import dev.berth.core.state.Account;
import dev.berth.core.state.Assignment;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Topology;
import dev.berth.core.state.Unit;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tree of queues, and which pods belong to each. */
public final class QueueTree implements Assignment.Rule {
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
  private static final Comparator<Queue> OLDEST_FIRST =
      Comparator.comparing((Queue queue) -> queue.spec.createdAt()).thenComparing(Queue::name);

  private final Queue defaultQueue = new Queue(UNDECLARED_DEFAULT);
  private final SortedMap<String, Queue> byName =
      new TreeMap<>(Map.of(QueueSpec.DEFAULT, defaultQueue));
  private final Map<Account, Queue> byAccount =
      new HashMap<>(Map.of(defaultQueue.account(), defaultQueue));
  private final Map<String, SortedSet<Queue>> claimants = new HashMap<>();
  private SortedSet<String> covered = new TreeSet<>();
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

  public Queue of(Account account) {
    return requireNonNull(byAccount.get(account), "the queue is gone");
  }

  public Set<Unit> unitsOf(String name) {
    Queue queue = byName.get(name);
    return queue == null ? Set.of() : queue.account().units();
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
    unclaim(queue);
    queue.spec = spec;
    for (String namespace : spec.namespaces()) {
      claimants.computeIfAbsent(namespace, unused -> new TreeSet<>(OLDEST_FIRST)).add(queue);
    }
    specsChanged = true;
    Predicate<String> concerned = concerned(before).or(concerned(spec));
    return Optional.of(moves ? concerned.or(relink()) : concerned);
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
    unclaim(queue);
    specsChanged = true;
    queue.account().moveUnder(null);
    return Optional.of(concerned(queue.spec).or(relink()));
  }

  /** Returns a test for the namespaces of the queues that have become parents, or leaves. */
  private Predicate<String> relink() {
    List<Predicate<String>> tests =
        Links.relink(byName).stream().map(queue -> concerned(queue.spec)).toList();
    return namespace -> tests.stream().anyMatch(test -> test.test(namespace));
  }

  private void unclaim(Queue queue) {
    for (String namespace : queue.spec.namespaces()) {
      claimants.computeIfPresent(
          namespace, (unused, queues) -> queues.remove(queue) && queues.isEmpty() ? null : queues);
    }
  }

  private static Predicate<String> concerned(QueueSpec spec) {
    Set<String> namespaces = new HashSet<>(spec.namespaces());
    namespaces.addAll(spec.submitters());
    return namespace -> spec.name().equals(QueueSpec.DEFAULT) || namespaces.contains(namespace);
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

  @Override
  public Assignment assign(
      PodInfo pod, List<String> foreignQueues, @Nullable Integer askedPriority) {
    String namespace = pod.ref().namespace();
    Queue queue = homeOf(namespace);
    Refusal problem = null;
    String asked = pod.labels().getOrDefault(Keys.QUEUE, "");
    if (asked.isEmpty()) {
      queue = firstOpen(foreignQueues, namespace, queue);
    } else if (!asked.equals(queue.name())) {
      Queue named = byName.get(asked);
      if (named == null) {
        problem =
            new Refusal(
                Reason.UNKNOWN_QUEUE, "the label %s names \"%s\"".formatted(Keys.QUEUE, asked));
      } else if (named.spec.submitters().contains(namespace)) {
        queue = named;
      } else {
        problem =
            new Refusal(
                Reason.QUEUE_FORBIDDEN,
                "namespace %s is not among the submitters of queue %s".formatted(namespace, asked));
      }
    }
    if (!queue.isLeaf()) {
      problem = problem == null ? queue.refusalAsParent() : problem;
      queue = defaultQueue;
    }
    int own = pod.spec().priority();
    int priority =
        askedPriority == null
            ? own
            : Math.min(askedPriority, Objects.requireNonNullElse(queue.spec.maxPriority(), own));
    return new Assignment(queue.account(), priority, problem);
  }

  /** A name that was meant for another scheduler is no mistake if it is of no use here. */
  private Queue firstOpen(List<String> names, String namespace, Queue home) {
    for (String name : names) {
      Queue named = byName.get(name);
      if (named != null
          && named.isLeaf()
          && (named.equals(home) || named.spec.submitters().contains(namespace))) {
        return named;
      }
    }
    return home;
  }

  private Queue homeOf(String namespace) {
    SortedSet<Queue> queues = claimants.get(namespace);
    if (queues == null) {
      return defaultQueue;
    }
    // A queue that is being split may still list a namespace that its new child lists.
    return queues.stream().filter(Queue::isLeaf).findFirst().orElse(queues.first());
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
                    entitledWaitingPods.getOrDefault(queue.account(), 0)))
        .toList();
  }

  private QueueReport report(
      Queue queue, List<String> oversubscribed, boolean borrowingBlocked, int entitledWaitingPods) {
    Map<String, Long> guarantee = new TreeMap<>();
    covered.forEach(resource -> guarantee.put(resource, queue.guarantee.get(resource)));
    Map<String, String> lost = new TreeMap<>();
    queue.spec.namespaces().stream()
        .filter(namespace -> !homeOf(namespace).equals(queue))
        .forEach(namespace -> lost.put(namespace, homeOf(namespace).name()));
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
        borrowingBlocked);
  }
}
