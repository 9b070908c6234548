package dev.berth.simulator.promises;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** One queue's order once its options have had their say. */
final class Turns {
  private static final double FIRST = -1;
  private static final double WITHOUT_SLOT = 1e18;
  private static final double NEVER_ENTITLED = Double.POSITIVE_INFINITY;

  private final Options options;
  private final Shares shares;
  private final String queue;
  private final Function<Unit, Resources> requests;
  private final Map<Unit, Double> turns = new HashMap<>();
  private final Map<String, String> takenIn = new HashMap<>();

  Turns(Options options, Shares shares, String queue, Function<Unit, Resources> requests) {
    this.options = options;
    this.shares = shares.of(queue);
    this.queue = queue;
    this.requests = requests;
  }

  List<Unit> arrange(List<Unit> byPriorityAndAge) {
    List<Unit> units = new ArrayList<>(byPriorityAndAge);
    if (options.path.stream().allMatch(spec -> spec.options().equals(QueueOptions.NONE))
        && units.stream().noneMatch(options::isPinned)) {
      return units;
    }
    if (options.get(QueueOptions::order).orElse(null) == QueueOptions.Order.FAIR) {
      sortFairly(units);
    }
    for (Unit unit : units) {
      if (isKept(unit, units)) {
        turns.put(unit, FIRST);
      }
    }
    units.sort(Comparator.comparing(unit -> !turns.containsKey(unit)));
    units.stream()
        .sorted(
            Comparator.comparing((Unit unit) -> unit.workloadAge).thenComparing(Ranking.BY_NAME))
        .filter(this::isTakenIn)
        .forEachOrdered(unit -> takenIn.put(unit.workload, userOf(unit)));
    giveTurns(units);
    Map<String, Double> latest = new HashMap<>();
    units.forEach(unit -> turns.put(unit, latest.merge(unit.workload, turnOf(unit), Math::max)));
    units.sort(Comparator.comparingDouble(this::turnOf));
    return units;
  }

  boolean mayBeEntitled(Unit unit) {
    return turnOf(unit) < NEVER_ENTITLED;
  }

  boolean isTakenIn(Unit unit) {
    return hasPlace(
        unit,
        takenIn,
        options.ofQueue(own -> own.limits().workloads()),
        options.ofUser(UserLimits::workloads));
  }

  /** Whether the request would take a user that has {@code used} above its limit factor. */
  boolean isAboveFactor(String user, Resources used, Resources request) {
    double factor =
        options.get(QueueOptions::users).map(UserLimits::limitFactor).orElse(Double.MAX_VALUE);
    Resources guarantee = shares.guarantee(queue);
    return request.names().stream()
        .filter(name -> used.get(name) > 0 && guarantee.get(name) > 0)
        .anyMatch(
            name ->
                (double) used.plus(request).get(name)
                    > (double) guarantee.get(name) * factor * options.weightOf(user) + 1e-6);
  }

  private void sortFairly(List<Unit> units) {
    Map<Unit, Double> had = new HashMap<>();
    Map<String, Resources> sums = new HashMap<>();
    for (Unit unit : units) {
      had.put(unit, share(sums.getOrDefault(unit.workload, Resources.NONE), shares.capacity()));
      sums.merge(unit.workload, requests.apply(unit), Resources::plus);
    }
    units.sort(
        Comparator.comparingInt((Unit unit) -> -unit.priority)
            .thenComparingDouble(unit -> had.getOrDefault(unit, 0.0)));
  }

  private boolean isKept(Unit unit, List<Unit> units) {
    return options.isPinned(unit)
        && !unit.bound().isEmpty()
        && units.subList(0, units.indexOf(unit)).stream()
            .filter(other -> other.workload.equals(unit.workload))
            .filter(other -> other.isGang() || Drivers.isDriver(other.pods.get(0)))
            .allMatch(turns::containsKey);
  }

  private void giveTurns(List<Unit> units) {
    Map<String, String> slots = new HashMap<>();
    Map<String, List<Unit>> byUser = new LinkedHashMap<>();
    int most = options.ofQueue(own -> own.limits().runningWorkloads());
    for (Unit unit : units) {
      if (!isTakenIn(unit)) {
        turns.putIfAbsent(unit, NEVER_ENTITLED);
      } else if (hasPlace(unit, slots, most, options.ofUser(UserLimits::runningWorkloads))) {
        slots.put(unit.workload, userOf(unit));
      } else {
        turns.putIfAbsent(unit, WITHOUT_SLOT);
      }
      if (turnOf(unit) <= 0) {
        byUser.computeIfAbsent(userOf(unit), unused -> new ArrayList<>()).add(unit);
      }
    }
    double size = sizeOfATurn(byUser);
    byUser.forEach(
        (user, own) -> {
          Resources had = Resources.NONE;
          for (Unit unit : own) {
            if (!turns.containsKey(unit) && isAboveFactor(user, had, requests.apply(unit))) {
              turns.put(unit, NEVER_ENTITLED);
            } else {
              double turn = share(had, whole()) / options.weightOf(user) / size;
              turns.putIfAbsent(unit, Math.floor(turn + 1e-10));
              had = had.plus(requests.apply(unit));
            }
          }
        });
  }

  /** Users who want less than an equal part drop out, until all that are left want more. */
  private double sizeOfATurn(Map<String, List<Unit>> byUser) {
    int percent = options.ofUser(UserLimits::minimumPercent);
    Set<String> hungry = new HashSet<>(byUser.keySet());
    double left = 1;
    while (percent < 100 && !hungry.isEmpty()) {
      double part = left / hungry.stream().mapToDouble(options::weightOf).sum();
      int before = hungry.size();
      for (Map.Entry<String, List<Unit>> user : byUser.entrySet()) {
        Resources sum =
            user.getValue().stream().map(requests).reduce(Resources.NONE, Resources::plus);
        if (share(sum, whole()) <= part * options.weightOf(user.getKey()) + 1e-12
            && hungry.remove(user.getKey())) {
          left -= share(sum, whole());
        }
      }
      if (hungry.size() == before) {
        return Math.max(part, percent / 100.0);
      }
    }
    return Double.POSITIVE_INFINITY;
  }

  private Resources whole() {
    Map<String, Long> reach = new HashMap<>();
    shares.capacity().names().forEach(name -> reach.put(name, shares.reach(queue, name)));
    return shares.guarantee(queue).isEmpty() ? Resources.of(reach) : shares.guarantee(queue);
  }

  /** {@code placed} has the user of each workload that has a place. */
  private boolean hasPlace(Unit unit, Map<String, String> placed, int inQueue, int forUser) {
    return placed.containsKey(unit.workload)
        || (placed.size() < inQueue
            && placed.values().stream().filter(userOf(unit)::equals).count() < forUser);
  }

  private String userOf(Unit unit) {
    return options.userOf(unit.pods.get(0));
  }

  private double turnOf(Unit unit) {
    return turns.getOrDefault(unit, 0.0);
  }

  private static double share(Resources part, Resources whole) {
    return whole.names().stream()
        .mapToDouble(name -> (double) part.get(name) / (double) whole.get(name))
        .max()
        .orElse(0);
  }
}
