package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Policy;
import dev.berth.core.model.Resources;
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

/** The entitlement walk, and the one order over all units. */
final class Ranking {
  private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");
  private static final Comparator<Unit> BY_NAME =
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
      Comparator.comparing((Unit unit) -> unit.workloadAge, Comparator.<Instant>reverseOrder())
          .thenComparing(BY_NAME);

  private final Census census;
  private final Shares shares;
  private final Policy.Order order;
  private final Set<Unit> entitled = new HashSet<>();
  private final Map<Unit, Integer> places = new HashMap<>();
  private final Map<String, Resources> taken = new HashMap<>();
  private Resources available;

  /** Pods that only filter has shown may not exist, so those UIDs take no place. */
  Ranking(Census census, Shares shares, Policy.Order order, Set<String> unconfirmed) {
    this.census = census;
    this.shares = shares;
    this.order = order;
    available = shares.capacity();
    Map<String, List<Unit>> first = new TreeMap<>();
    Map<String, List<Unit>> rest = new TreeMap<>();
    Map<String, Resources> spent = new HashMap<>();
    Set<String> withBorrowingDriver = new HashSet<>();
    for (Unit unit : census.units().stream().sorted(WITHIN_QUEUE).toList()) {
      if (rankedPods(unit).stream().allMatch(pod -> unconfirmed.contains(pod.ref().uid()))) {
        continue;
      }
      Resources before = spent.getOrDefault(unit.queue, Resources.NONE);
      if ((unit.gang == null || entitled.contains(unit.gang))
          && !withBorrowingDriver.contains(unit.workload)
          && shares.covers(unit.queue, before, requestsOf(unit))) {
        entitled.add(unit);
        spent.put(unit.queue, before.plus(requestsOf(unit)));
      } else if (Drivers.isDriver(unit.pods.get(0))
          && !shares.coveredIn(requestsOf(unit)).isEmpty()) {
        withBorrowingDriver.add(unit.workload);
      }
      (isEntitled(unit) ? first : rest)
          .computeIfAbsent(unit.queue, unused -> new ArrayList<>())
          .add(unit);
    }
    interleave(first);
    interleave(rest);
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

  private void interleave(Map<String, List<Unit>> byQueue) {
    List<List<Unit>> lines = new ArrayList<>(byQueue.values());
    while (!lines.isEmpty()) {
      Map<String, Double> scores = new HashMap<>();
      lines.forEach(line -> scores.put(line.get(0).queue, score(line)));
      lines.sort(Comparator.comparing(line -> scores.getOrDefault(line.get(0).queue, 0.0)));
      Unit next = lines.get(0).remove(0);
      lines.removeIf(List::isEmpty);
      places.put(next, places.size());
      taken.merge(next.queue, requestsOf(next), Resources::plus);
      available = available.minus(requestsOf(next));
    }
  }

  /** Under {@code NewestFirst}, a queue that reaches its guarantee turns its line round. */
  private double score(List<Unit> line) {
    if (order != Policy.Order.NEWEST_FIRST || share(line.get(0)) < 0) {
      return share(line.get(0));
    }
    line.sort(NEWEST_FIRST);
    double age = Duration.between(line.get(0).workloadAge, END_OF_TIME).toSeconds();
    return share(line.get(0)) < 0 ? share(line.get(0)) : age;
  }

  private double share(Unit head) {
    Resources wanted = taken.getOrDefault(head.queue, Resources.NONE).plus(requestsOf(head));
    Resources guarantee = shares.guarantee(head.queue);
    List<String> scored = List.of();
    if (order == Policy.Order.GUARANTEE) {
      scored =
          shares.coveredIn(shares.capacity()).stream()
              .filter(name -> !Resources.isExtended(name) || wanted.max(guarantee).get(name) > 0)
              .toList();
    }
    double share = Double.NEGATIVE_INFINITY;
    for (String name : scored.isEmpty() ? List.of(Resources.CPU, Resources.MEMORY) : scored) {
      long capacity = shares.capacity().get(name);
      if (capacity > 0) {
        double left = available.get(name) > 0 ? available.get(name) : capacity / 1000.0;
        share = Math.max(share, (wanted.get(name) - guarantee.get(name)) * (1 / left));
      }
    }
    return share;
  }
}
