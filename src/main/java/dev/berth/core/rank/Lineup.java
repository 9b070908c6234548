package dev.berth.core.rank;

import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.queue.Backlog;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Rearranges a queue's units by its options. Each unit gets a turn from what the units before it
 * would take, and not from what runs. The exception is a unit that is not evictable, which is safe
 * because nothing in its queue can then make it stop.
 */
final class Lineup<T extends Rankable> {
  private static final long KEPT = -1;

  /** A workload beyond the running limit may be running, so it gets what the others leave. */
  private static final long NO_SLOT = Long.MAX_VALUE - 1;

  private static final long BEYOND_LIMIT = Long.MAX_VALUE;

  private final Queue queue;
  private final QueueOptions options;
  private final Runnable step;
  private final Map<T, Long> turns = new HashMap<>();
  private final Set<WorkloadKey> withSlot = new HashSet<>();
  private final Map<String, Integer> slotsByUser = new HashMap<>();
  private final Map<String, Resources> takenByUser = new HashMap<>();

  Lineup(Queue queue, Runnable step) {
    this.step = step;
    this.queue = queue;
    options = queue.options();
  }

  /** {@code units} are in order of priority and age. */
  void arrange(List<T> units) {
    if (options.order() == QueueOptions.Order.FAIR) {
      alternateWorkloads(units);
    }
    putKeptFirst(units);
    if (options.limitsWorkloadsOrUsers()) {
      takeTurns(units);
    }
  }

  boolean keepsPriorities() {
    return turns.isEmpty();
  }

  boolean mayBeEntitled(T unit) {
    return turns.isEmpty() || turns.getOrDefault(unit, 0L) != BEYOND_LIMIT;
  }

  private void alternateWorkloads(List<T> units) {
    Map<WorkloadKey, Resources> taken = new HashMap<>();
    Map<T, Double> before = new HashMap<>();
    for (T unit : units) {
      step.run();
      Resources sum = taken.getOrDefault(unit.workloadKey(), Resources.NONE);
      before.put(unit, shareOf(sum, queue.capacity()));
      taken.put(unit.workloadKey(), sum.plus(unit.request()));
    }
    units.sort(
        Comparator.<T>comparingInt(Rankable::priority)
            .reversed()
            .thenComparingDouble(
                unit -> {
                  step.run();
                  return before.getOrDefault(unit, 0.0);
                }));
  }

  /** A unit that goes with its gang or its driver is kept only if that is. */
  private void putKeptFirst(List<T> units) {
    Set<WorkloadKey> ledByOthers = new HashSet<>();
    for (T unit : units) {
      step.run();
      if (options.pins(unit.evictable())
          && unit.isRunning()
          && !ledByOthers.contains(unit.workloadKey())) {
        turns.put(unit, KEPT);
      } else if (unit.isGang() || unit.isDriver()) {
        ledByOthers.add(unit.workloadKey());
      }
    }
    sortByTurn(units);
  }

  private void takeTurns(List<T> units) {
    Backlog backlog = Backlog.of(options, units);
    List<T> contenders = new ArrayList<>();
    for (T unit : units) {
      step.run();
      boolean takenIn = backlog.keepsOut(unit) == null;
      if ((takenIn && takeSlot(unit)) || turns.containsKey(unit)) {
        contenders.add(unit);
      } else {
        turns.put(unit, takenIn ? NO_SLOT : BEYOND_LIMIT);
      }
    }
    UserLimits users = options.users();
    if (users != null) {
      alternateUsers(contenders, users);
    }
    // No unit overtakes an earlier one of its workload, which may be its gang or its driver.
    Map<WorkloadKey, Long> latest = new HashMap<>();
    for (T unit : units) {
      step.run();
      turns.put(unit, latest.merge(unit.workloadKey(), turns.getOrDefault(unit, 0L), Math::max));
    }
    sortByTurn(units);
  }

  private boolean takeSlot(T unit) {
    if (withSlot.contains(unit.workloadKey())) {
      return true;
    }
    UserLimits users = options.users();
    String user = users == null ? "" : users.userOf(unit.oldestPod());
    if (QueueLimits.isReached(options.limits().runningWorkloads(), withSlot.size())
        || (users != null
            && QueueLimits.isReached(
                users.runningWorkloads(), slotsByUser.getOrDefault(user, 0)))) {
      return false;
    }
    slotsByUser.merge(user, 1, Integer::sum);
    return withSlot.add(unit.workloadKey());
  }

  private void alternateUsers(List<T> units, UserLimits users) {
    Resources whole = queue.guarantee().isEmpty() ? queue.reach() : queue.guarantee();
    Map<String, Resources> asked = new HashMap<>();
    units.forEach(
        unit -> asked.merge(users.userOf(unit.oldestPod()), unit.request(), Resources::plus));
    Map<String, Double> demands = new HashMap<>();
    asked.forEach((user, sum) -> demands.put(user, shareOf(sum, whole)));
    double turn = users.turnAmong(demands);
    for (T unit : units) {
      step.run();
      String user = users.userOf(unit.oldestPod());
      Resources taken = takenByUser.getOrDefault(user, Resources.NONE);
      if (!turns.containsKey(unit)
          && users.exceeded(user, taken, unit.request(), queue.guarantee()) != null) {
        turns.put(unit, BEYOND_LIMIT);
      } else {
        double had = shareOf(taken, whole) / (turn * users.weightOf(user));
        turns.putIfAbsent(unit, Math.min(NO_SLOT - 1, (long) (had * (1 + UserLimits.ROUNDING))));
        takenByUser.put(user, taken.plus(unit.request()));
      }
    }
  }

  private void sortByTurn(List<T> units) {
    if (!turns.isEmpty()) {
      units.sort(
          Comparator.comparingLong(
              unit -> {
                step.run();
                return turns.getOrDefault(unit, 0L);
              }));
    }
  }

  private static double shareOf(Resources part, Resources whole) {
    double largest = 0;
    for (String resource : part.names()) {
      if (whole.get(resource) > 0) {
        largest = Math.max(largest, (double) part.get(resource) / (double) whole.get(resource));
      }
    }
    return largest;
  }
}
