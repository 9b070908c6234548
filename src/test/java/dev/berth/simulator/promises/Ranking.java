package dev.berth.simulator.promises;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Gpus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The entitlement walk, and the one order over all units. */
final class Ranking {
  /** What a queue puts up against its siblings in one round. */
  private record Bid(
      Unit unit, boolean over, int priority, boolean unguaranteed, double score, double size) {
    static final Comparator<Bid> BEST_FIRST =
        Comparator.comparing(Bid::over)
            .thenComparing(Comparator.comparingInt(Bid::priority).reversed())
            .thenComparing(Bid::unguaranteed)
            .thenComparingDouble(Bid::score)
            .thenComparing(Comparator.comparingDouble(Bid::size).reversed());
  }

  private static final String ROOT = "";
  private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");
  static final Comparator<Unit> BY_NAME =
      Comparator.comparing(unit -> unit.workload.substring(unit.workload.indexOf('/')));
  private static final Comparator<Unit> WITHIN_WORKLOAD =
      BY_NAME
          .thenComparing(unit -> !Drivers.isDriver(unit.pods.get(0)))
          .thenComparing(unit -> !unit.isGang())
          .thenComparing(unit -> unit.pods.get(0).createdAt())
          .thenComparing(unit -> unit.pods.get(0).ref().name());
  private static final Comparator<Unit> WITHIN_QUEUE =
      Comparator.comparingInt((Unit unit) -> -unit.priority)
          .thenComparing(unit -> unit.workloadAge)
          .thenComparing(WITHIN_WORKLOAD);
  private static final Comparator<Unit> NEWEST_FIRST =
      Comparator.comparing(Ranking::ageOf, Comparator.<Instant>reverseOrder())
          .thenComparing(BY_NAME);

  private final Census census;
  private final Shares shares;
  private final Policy.Order order;
  private final Set<Unit> entitled = new HashSet<>();
  private final Map<Unit, Integer> places = new HashMap<>();
  private final Map<String, Resources> taken = new HashMap<>();
  private final Map<String, Turns> turns = new HashMap<>();
  private Resources available;
  private boolean amongBorrowers;

  /** Pods that only filter has shown may not exist, so those UIDs take no place. */
  Ranking(Census census, Shares shares, Policy.Order order, Set<String> unconfirmed) {
    this.census = census;
    this.shares = shares;
    this.order = order;
    available = shares.capacity();
    Map<String, List<Unit>> first = new TreeMap<>();
    Map<String, List<Unit>> rest = new TreeMap<>();
    Map<String, Resources> spent = new HashMap<>();
    // Each queue's walk is its own, also for a workload that a new mapping has split.
    Set<List<String>> withBorrowingDriver = new HashSet<>();
    Map<String, Set<ResourceClaim>> paidByQueue = new HashMap<>();
    for (Unit unit : inQueueOrder(unconfirmed)) {
      Resources before = spent.getOrDefault(unit.leaf(), census.bookings.closedTo(unit));
      Set<ResourceClaim> paid = paidByQueue.computeIfAbsent(unit.queue, unused -> new HashSet<>());
      Resources cost = costOf(unit, paid);
      if ((unit.gang == null || entitled.contains(unit.gang))
          && !withBorrowingDriver.contains(List.of(unit.queue, unit.workload))
          && turnsOf(unit.queue).mayBeEntitled(unit)
          && (shares.covers(unit.queue, before, cost) || onlyShares(unit, cost, paid))) {
        paid.addAll(census.sharedBy(rankedPods(unit)));
        entitled.add(unit);
        spent.put(unit.leaf(), before.plus(cost));
      } else if (Drivers.isDriver(unit.pods.get(0))
          && !shares.of(unit.queue).coveredIn(requestsOf(unit)).isEmpty()) {
        withBorrowingDriver.add(List.of(unit.queue, unit.workload));
      }
      (isEntitled(unit) ? first : rest)
          .computeIfAbsent(unit.queue, unused -> new ArrayList<>())
          .add(unit);
    }
    for (String partition : shares.pools().all()) {
      available = shares.in(partition).capacity();
      Set<String> leaves = new HashSet<>(within(partition, first).keySet());
      leaves.addAll(within(partition, rest).keySet());
      Map<String, List<String>> children = childrenAbove(leaves);
      amongBorrowers = false;
      interleave(children, within(partition, first));
      amongBorrowers = true;
      interleave(children, within(partition, rest));
    }
  }

  /** The first entitled unit with a shared claim pays for it, whichever pod is charged. */
  private Resources costOf(Unit unit, Set<ResourceClaim> paid) {
    List<ResourceClaim> shared = census.sharedBy(rankedPods(unit));
    return shared.isEmpty()
        ? requestsOf(unit)
        : shared.stream()
            .filter(claim -> !paid.contains(claim))
            .map(Charges::gpusOf)
            .reduce(Gpus.without(requestsOf(unit)), Resources::plus);
  }

  /** Whether all that a guarantee covers of it is a claim that is paid for. */
  private boolean onlyShares(Unit unit, Resources cost, Set<ResourceClaim> paid) {
    Shares its = shares.of(unit.queue);
    return its.coveredIn(cost).isEmpty()
        && census.sharedBy(rankedPods(unit)).stream()
            .anyMatch(
                claim -> paid.contains(claim) && !its.coveredIn(Charges.gpusOf(claim)).isEmpty());
  }

  private static Map<String, List<Unit>> within(String partition, Map<String, List<Unit>> byQueue) {
    Map<String, List<Unit>> there = new TreeMap<>(byQueue);
    there.keySet().removeIf(queue -> !Pools.partitionOf(queue).equals(partition));
    return there;
  }

  private List<Unit> inQueueOrder(Set<String> unconfirmed) {
    Map<String, List<Unit>> byQueue = new TreeMap<>();
    for (Unit unit : census.units().stream().sorted(WITHIN_QUEUE).toList()) {
      if (!unit.isStandIn()
          && !rankedPods(unit).stream().allMatch(pod -> unconfirmed.contains(pod.ref().uid()))) {
        byQueue.computeIfAbsent(unit.queue, unused -> new ArrayList<>()).add(unit);
      }
    }
    List<Unit> all = new ArrayList<>();
    byQueue.forEach((queue, units) -> all.addAll(turnsOf(queue).arrange(units)));
    census.units().stream()
        .filter(unit -> unit.isStandIn() && !rankedPods(unit).isEmpty())
        .sorted(WITHIN_QUEUE)
        .forEachOrdered(all::add);
    return all;
  }

  Turns turnsOf(String queue) {
    return turns.computeIfAbsent(
        queue, name -> new Turns(census.optionsOf(name), shares, name, this::requestsOf));
  }

  boolean isEntitled(Unit unit) {
    return entitled.contains(unit);
  }

  /** Zero is the top. A unit that is left out comes last. */
  int placeOf(Unit unit) {
    return places.getOrDefault(unit, Integer.MAX_VALUE);
  }

  @Override
  public String toString() {
    return places.keySet().stream()
        .sorted(Comparator.comparingInt(this::placeOf))
        .map(unit -> unit + (isEntitled(unit) ? " (entitled)" : ""))
        .toList()
        .toString();
  }

  private List<PodInfo> rankedPods(Unit unit) {
    return census.obstaclesOf(unit).isEmpty() ? unit.pods : unit.bound();
  }

  private Resources requestsOf(Unit unit) {
    return Unit.requestsOf(rankedPods(unit));
  }

  /** The queues under each parent. They start in name order, and each round sorts them further. */
  private Map<String, List<String>> childrenAbove(Set<String> leaves) {
    Map<String, List<String>> children = new HashMap<>();
    for (String leaf : leaves) {
      List<String> line = lineOf(leaf);
      for (int i = 0; i < line.size(); i++) {
        List<String> siblings =
            children.computeIfAbsent(parentIn(line, i), unused -> new ArrayList<>());
        if (!siblings.contains(line.get(i))) {
          siblings.add(line.get(i));
        }
      }
    }
    children.values().forEach(siblings -> siblings.sort(Comparator.naturalOrder()));
    return children;
  }

  private void interleave(Map<String, List<String>> children, Map<String, List<Unit>> byQueue) {
    for (Unit next = winnerUnder(ROOT, children, byQueue);
        next != null;
        next = winnerUnder(ROOT, children, byQueue)) {
      requireNonNull(byQueue.get(next.queue)).remove(next);
      for (String queue : lineOf(next.queue)) {
        taken.merge(queue, requestsOf(next), Resources::plus);
      }
      places.put(next, places.size());
      available = available.minus(requestsOf(next));
    }
  }

  private List<String> lineOf(String queue) {
    return shares.lineage().of(queue);
  }

  private static String parentIn(List<String> line, int level) {
    return level + 1 < line.size() ? line.get(level + 1) : ROOT;
  }

  /** Storm's round: a stable sort of a list that persists, in which an empty queue comes last. */
  private @Nullable Unit winnerUnder(
      String parent, Map<String, List<String>> children, Map<String, List<Unit>> byQueue) {
    List<String> siblings = children.getOrDefault(parent, List.of());
    Map<String, Bid> bids = new HashMap<>();
    for (String queue : siblings) {
      List<Unit> line = byQueue.getOrDefault(queue, List.of());
      Unit head = line.isEmpty() ? winnerUnder(queue, children, byQueue) : head(line);
      if (head != null) {
        bids.put(queue, bidOf(queue, head));
      }
    }
    if (bids.isEmpty()) {
      return null;
    }
    siblings.sort(Comparator.comparing(bids::get, Comparator.nullsLast(Bid.BEST_FIRST)));
    return requireNonNull(bids.get(siblings.get(0))).unit();
  }

  /** Under {@code NewestFirst}, a leaf that reaches its guarantee turns its line round. */
  private Unit head(List<Unit> line) {
    if (order == Policy.Order.NEWEST_FIRST && share(line.get(0).queue, line.get(0)) >= 0) {
      line.sort(NEWEST_FIRST);
    }
    return line.get(0);
  }

  private static Instant ageOf(Unit unit) {
    return unit.isStandIn() ? Instant.EPOCH : unit.workloadAge;
  }

  private Bid bidOf(String queue, Unit head) {
    int priority = shares.priorityOf(queue);
    if (order == Policy.Order.UTILIZATION) {
      double used = dominantShare(shares.of(queue), taken.getOrDefault(queue, Resources.NONE));
      double owed = dominantShare(shares.of(queue), shares.guarantee(queue));
      return new Bid(head, used >= owed, priority, owed == 0, owed == 0 ? used : used / owed, owed);
    }
    double share = share(queue, head);
    if (order == Policy.Order.NEWEST_FIRST && share >= 0) {
      double age = Duration.between(ageOf(head), END_OF_TIME).toSeconds();
      return new Bid(head, true, priority, false, age, 0);
    }
    if (order == Policy.Order.HISTORY && amongBorrowers && share > 0) {
      return new Bid(
          head, true, priority, false, shares.credits().score(queue, lent(queue, head)), 0);
    }
    return new Bid(head, share > 0, priority, false, share, 0);
  }

  private static double dominantShare(Shares shares, Resources amounts) {
    Resources capacity = shares.capacity();
    return (shares.coversNothing()
            ? List.of(Resources.CPU, Resources.MEMORY)
            : shares.coveredIn(capacity))
        .stream()
            .filter(name -> capacity.get(name) > 0)
            .mapToDouble(name -> amounts.get(name) / (double) capacity.get(name))
            .max()
            .orElse(0);
  }

  private double share(String queue, Unit head) {
    Resources wanted = taken.getOrDefault(queue, Resources.NONE).plus(requestsOf(head));
    Resources guarantee = shares.guarantee(queue);
    double share = Double.NEGATIVE_INFINITY;
    for (String name : scored(queue, head)) {
      long capacity = shares.of(queue).capacity().get(name);
      if (capacity > 0) {
        double left = available.get(name) > 0 ? available.get(name) : capacity / 1000.0;
        share = Math.max(share, (wanted.get(name) - guarantee.get(name)) * (1 / left));
      }
    }
    return share;
  }

  /** The share of the partition that the queue's units so far have above its guarantee. */
  private double lent(String queue, Unit head) {
    Resources above = taken.getOrDefault(queue, Resources.NONE).minus(shares.guarantee(queue));
    Resources capacity = shares.of(queue).capacity();
    return scored(queue, head).stream()
        .filter(name -> capacity.get(name) > 0)
        .mapToDouble(name -> above.get(name) / (double) capacity.get(name))
        .reduce(0, Math::max);
  }

  private List<String> scored(String queue, Unit head) {
    Shares its = shares.of(queue);
    List<String> names = List.of();
    if (order == Policy.Order.HISTORY && its.coversNothing()) {
      names = its.capacity().names().stream().filter(name -> !name.equals(Resources.PODS)).toList();
    } else if (order == Policy.Order.GUARANTEE || order == Policy.Order.HISTORY) {
      names = its.coveredIn(its.capacity());
    }
    Resources part =
        taken
            .getOrDefault(queue, Resources.NONE)
            .plus(requestsOf(head))
            .max(shares.guarantee(queue));
    names =
        names.stream().filter(name -> !Resources.isExtended(name) || part.get(name) > 0).toList();
    return names.isEmpty() ? List.of(Resources.CPU, Resources.MEMORY) : names;
  }
}
