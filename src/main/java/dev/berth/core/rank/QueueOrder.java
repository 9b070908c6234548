package dev.berth.core.rank;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One queue's units in its own order, split by entitlement.
 *
 * @param demandVersion the account's version that this was made from
 * @param capacity the cluster's, if the queue's options make the order depend on it
 * @param unstarted the units that go first once they run, since they are not evictable
 */
record QueueOrder<T extends Rankable>(
    List<T> entitled,
    List<T> rest,
    long demandVersion,
    int lowestPriority,
    boolean byPriority,
    @Nullable Resources capacity,
    List<T> unstarted,
    boolean namesReservations) {

  // Spelled out, and no chain of comparators, as it runs for every unit.
  private static int compare(Rankable one, Rankable other) {
    if (one.priority() != other.priority()) {
      return Integer.compare(other.priority(), one.priority());
    }
    int order = one.workloadCreatedAt().compareTo(other.workloadCreatedAt());
    order = order != 0 ? order : one.workloadKey().compareTo(other.workloadKey());
    order = order != 0 ? order : Boolean.compare(other.isDriver(), one.isDriver());
    order = order != 0 ? order : Boolean.compare(other.isGang(), one.isGang());
    return order != 0 ? order : PodInfo.inLine(one.oldestPod(), other.oldestPod());
  }

  /** {@code step} is called for each small piece of the work. */
  static <T extends Rankable> QueueOrder<T> of(Queue queue, Collection<T> all, Runnable step) {
    QueueOptions options = queue.options();
    List<T> units = new ArrayList<>(all.size());
    List<T> standIns = new ArrayList<>();
    List<T> unstarted = new ArrayList<>();
    int lowest = Integer.MAX_VALUE;
    boolean namesReservations = false;
    for (T unit : all) {
      step.run();
      unit.setEntitled(false);
      unit.setRank(Unit.UNRANKED);
      if (unit.belongsInRank()) {
        // No limit of the queue is about stand-ins, and they take only what real pods leave.
        (unit.isStandIn() ? standIns : units).add(unit);
        lowest = Math.min(lowest, unit.priority());
        namesReservations |= unit.reservation() != null;
        if (options.pins(unit.evictable()) && !unit.isRunning()) {
          unstarted.add(unit);
        }
      }
    }
    units.sort(
        (one, other) -> {
          step.run();
          return compare(one, other);
        });
    standIns.sort(QueueOrder::compare);
    Lineup<T> lineup = new Lineup<>(queue, step);
    lineup.arrange(units);
    units.addAll(standIns);
    List<T> entitled = new ArrayList<>();
    List<T> rest = new ArrayList<>();
    Allowances allowances = new Allowances(queue);
    // Entitled workers would shield a driver that borrows, since it cannot go without them.
    Set<WorkloadKey> ledByBorrowers = new HashSet<>();
    for (T unit : units) {
      step.run();
      Rankable gang = unit.gangAbove();
      Resources request = allowances.costOf(unit);
      if ((gang == null || gang.isEntitled())
          && lineup.mayBeEntitled(unit)
          && allowances.cover(unit, request)
          && (ledByBorrowers.isEmpty() || !ledByBorrowers.contains(unit.workloadKey()))) {
        unit.setEntitled(true);
        allowances.spend(unit, request);
      } else if (unit.isDriver() && queue.entitles(request, request)) {
        ledByBorrowers.add(unit.workloadKey());
      }
      (unit.isEntitled() ? entitled : rest).add(unit);
    }
    return new QueueOrder<>(
        entitled,
        rest,
        queue.account().demandVersion(),
        lowest,
        lineup.keepsPriorities(),
        options.equals(QueueOptions.NONE) ? null : queue.capacity(),
        unstarted,
        namesReservations);
  }

  boolean isCurrentFor(Queue queue) {
    return demandVersion == queue.account().demandVersion()
        && (capacity == null || capacity.equals(queue.capacity()))
        && unstarted.stream().noneMatch(Rankable::isRunning);
  }

  int lowestRunningPriority() {
    return Math.min(lowestRunningIn(entitled), lowestRunningIn(rest));
  }

  private int lowestRunningIn(List<T> units) {
    int lowest = Integer.MAX_VALUE;
    for (int i = units.size() - 1; i >= 0; i--) {
      if (units.get(i).isRunning()) {
        lowest = Math.min(lowest, units.get(i).priority());
        if (byPriority) {
          break;
        }
      }
    }
    return lowest;
  }
}
