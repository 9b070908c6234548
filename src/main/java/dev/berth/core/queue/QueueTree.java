package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tree of queues. It stands once in each partition, and access goes by the default one. */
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

  private final PartitionTree home = new PartitionTree(PartitionSpec.DEFAULT);
  private final SortedMap<String, PartitionTree> declared = new TreeMap<>();
  private final SortedMap<String, Queue> byName = home.byName;
  private final Map<Account, Queue> byAccount = new HashMap<>();
  private final Access access = new Access(byName);

  private final Map<String, ReservationSpec> routes = new HashMap<>();
  private Set<String> offered = Set.of();
  private long sharesVersion;
  private long resolvedVersion;
  private long creditsVersion;
  private @Nullable Instant turnsOverSince;

  public QueueTree() {
    putIn(home, UNDECLARED_DEFAULT);
  }

  /**
   * In the order of the rank: the default partition comes last, so that its pods rank below those
   * whose nodes they borrow.
   */
  public List<PartitionTree> partitions() {
    return declared.isEmpty()
        ? List.of(home)
        : Stream.concat(declared.values().stream(), Stream.of(home)).toList();
  }

  public @Nullable PartitionTree in(String partition) {
    return partition.equals(PartitionSpec.DEFAULT) ? home : declared.get(partition);
  }

  /** Every queue, once for each partition. */
  public List<Queue> everywhere() {
    return partitions().stream().flatMap(tree -> tree.queues().stream()).toList();
  }

  /** The queue of that name, once for each partition. */
  public List<Queue> everywhere(String name) {
    return partitions().stream().flatMap(tree -> Stream.ofNullable(tree.byName.get(name))).toList();
  }

  public void addPartition(String name) {
    if (!declared.containsKey(name)) {
      PartitionTree tree = new PartitionTree(name);
      declared.put(name, tree);
      queues().forEach(queue -> putIn(tree, queue.spec));
      Links.relink(tree.byName);
    }
  }

  /** Its pods must be reassigned afterwards. */
  public void removePartition(String name) {
    PartitionTree tree = declared.remove(name);
    if (tree != null) {
      tree.queues().forEach(queue -> byAccount.remove(queue.account()));
      sharesVersion++;
    }
  }

  private Queue putIn(PartitionTree tree, QueueSpec spec) {
    Queue queue = tree.put(spec);
    byAccount.put(queue.account(), queue);
    return queue;
  }

  /** Those of the default partition, in name order. */
  public Collection<Queue> queues() {
    return byName.values();
  }

  /** Has a reservation's label lead to the queue and the partition of this spec, or nowhere. */
  public void route(String reservation, @Nullable ReservationSpec spec) {
    routes.compute(reservation, (name, before) -> spec);
  }

  /** The partition that a reservation's label leads to. */
  public @Nullable String partitionBookedBy(String reservation) {
    ReservationSpec spec = routes.get(reservation);
    return spec == null ? null : spec.partition();
  }

  /** The leaf that a reservation's label leads to, as it stands in the default partition. */
  public @Nullable Queue bookedBy(@Nullable String reservation) {
    ReservationSpec spec = routes.get(reservation);
    Queue queue = spec == null ? null : access.queue(spec.queue());
    return queue != null && queue.takesPods() ? queue : null;
  }

  /** Sets named shares of the queues' guarantees aside, in place of those before. */
  public void carveOut(Map<Queue, Map<String, Resources>> shares) {
    everywhere().forEach(queue -> queue.booked = shares.getOrDefault(queue, Map.of()));
    sharesVersion++;
  }

  /** Whether the unit names a share that is not set aside now. It then counts as borrowing. */
  public boolean hasLapsed(Unit unit) {
    String name = unit.reservation();
    return name != null && !of(unit.account()).booked.containsKey(name);
  }

  /**
   * Gives the queues their credits, in place of those before.
   *
   * @param startedBy a unit that has run since then has had its turn; null if turns do not end
   */
  public void setCredits(Map<Queue, Credit> credits, @Nullable Instant startedBy) {
    everywhere().forEach(queue -> queue.credit = credits.get(queue));
    turnsOverSince = startedBy;
    creditsVersion++;
  }

  public long creditsVersion() {
    return creditsVersion;
  }

  /** Whether it has run for so long that rank alone decides if another borrower may evict it. */
  public boolean hasHadItsTurn(Unit unit) {
    Instant startedBy = turnsOverSince;
    return startedBy != null
        && unit.anyPod(Pod::isBound)
        && !unit.anyPod(
            pod -> {
              Instant since = pod.status().runningSince();
              return pod.isBound() && (since == null || since.isAfter(startedBy));
            });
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
    List<Queue> tops = everywhere(name);
    return everywhere().stream()
        .filter(queue -> tops.stream().anyMatch(top -> top.account().contains(queue.account())))
        .flatMap(queue -> queue.account().units().stream())
        .toList();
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
      queue = putIn(home, spec);
    }
    Predicate<String> concerned = access.reaching(queue);
    access.unclaim(queue);
    partitions().forEach(tree -> putIn(tree, spec));
    access.claim(queue);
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
    Queue queue = byName.get(name);
    if (queue == null) {
      return Optional.empty();
    }
    Predicate<String> concerned = access.reaching(queue);
    access.unclaim(queue);
    partitions().forEach(tree -> byAccount.remove(tree.remove(name).account()));
    return Optional.of(concerned.or(relink()));
  }

  /** Returns a test for the namespaces of the queues that have become parents, or leaves. */
  private Predicate<String> relink() {
    declared.values().forEach(tree -> Links.relink(tree.byName));
    List<Predicate<String>> tests = Links.relink(byName).stream().map(access::reaching).toList();
    return namespace -> tests.stream().anyMatch(test -> test.test(namespace));
  }

  /** As {@link #refresh}. Returns whether any share has changed since this was last called. */
  public boolean resolve(Topology topology, boolean nodesChanged) {
    refresh(topology, nodesChanged);
    boolean changed = resolvedVersion != sharesVersion;
    resolvedVersion = sharesVersion;
    return changed;
  }

  /** Brings the shares up to date with the queues and the nodes. */
  public void refresh(Topology topology, boolean nodesChanged) {
    if (nodesChanged) {
      offered = new HashSet<>(topology.networkDevices().names());
      topology.nodes().forEach(node -> offered.addAll(node.allocatable().names()));
    }
    boolean changed = false;
    for (PartitionTree tree : partitions()) {
      changed |=
          tree.resolve(requireNonNull(topology.partitions().named(tree.partition())), nodesChanged);
    }
    sharesVersion += changed ? 1 : 0;
  }

  /**
   * Whether {@link #resolve} has work to do for a capacity that pods, and not nodes, have changed.
   */
  public boolean lagsBehind(Topology topology) {
    return resolvedVersion != sharesVersion
        || partitions().stream()
            .anyMatch(
                tree ->
                    !tree.capacity()
                        .equals(
                            requireNonNull(topology.partitions().named(tree.partition()))
                                .capacity()));
  }

  /** The resources that any node has, be it cordoned or not ready. */
  Set<String> offered() {
    return offered;
  }

  /** The times that shield the pod. A pod outside every queue has the policy's. */
  public EvictionTimes timesFor(Pod pod, Policy policy) {
    Queue queue = pod.info().managed() ? byAccount.get(pod.account()) : null;
    return queue == null ? policy.times() : queue.times(policy.times());
  }

  /** The pod's own grace period, as far as its queue allows. */
  public Duration graceFor(Pod pod, Policy policy) {
    Duration own = pod.info().spec().gracePeriod();
    Duration most = timesFor(pod, policy).maxGrace();
    return own.compareTo(most) < 0 ? own : most;
  }

  /** Null if the queue has none, or is gone. */
  public @Nullable TimeLimit timeLimitOf(Account account, Policy policy) {
    Queue queue = byAccount.get(account);
    Duration runtime = queue == null ? null : queue.maxRuntime();
    return queue == null || runtime == null
        ? null
        : TimeLimit.of(queue.name(), runtime, queue.times(policy.times()));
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

  /**
   * Whether those of the pods that are held as guests would pass a maximum where they are held. A
   * node's agent has nowhere else to go.
   */
  public boolean blocksGuests(List<Pod> pods, Function<Account, Resources> used) {
    if (declared.isEmpty()) {
      return false;
    }
    Map<Account, Resources> requests = new HashMap<>();
    for (Pod pod : pods) {
      Account host = pod.host();
      if (host != null && !NodeAgents.isDaemonOn(pod, requireNonNull(pod.node()))) {
        requests.merge(host, pod.requests(), Resources::plus);
      }
    }
    return requests.entrySet().stream()
        .anyMatch(each -> blocking(each.getKey(), used, each.getValue()) != null);
  }
}
