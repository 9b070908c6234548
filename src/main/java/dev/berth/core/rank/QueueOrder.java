package dev.berth.core.rank;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueOptions;
import dev.berth.core.state.Rankable;
import dev.berth.core.state.Unit;
import dev.berth.core.state.WorkloadKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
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
  private static final Comparator<Rankable> ORDER =
      Comparator.comparingInt(Rankable::priority)
          .reversed()
          .thenComparing(Rankable::workloadCreatedAt)
          .thenComparing(Rankable::workloadKey)
          .thenComparing(unit -> !unit.isDriver())
          .thenComparing(unit -> !unit.isGang())
          .thenComparing(unit -> unit.oldestPod().createdAt())
          .thenComparing(unit -> unit.oldestPod().ref().name())
          .thenComparing(unit -> unit.oldestPod().ref().uid());

  static <T extends Rankable> QueueOrder<T> of(Queue queue, Collection<T> all) {
    List<T> units = new ArrayList<>();
    for (T unit : all) {
      unit.setEntitled(false);
      unit.setRank(Unit.UNRANKED);
      if (unit.belongsInRank()) {
        units.add(unit);
      }
    }
    units.sort(ORDER);
    int lowest = units.isEmpty() ? Integer.MAX_VALUE : units.get(units.size() - 1).priority();
    // No limit of the queue is about stand-ins, and they take only what real pods leave.
    List<T> standIns = units.stream().filter(Rankable::isStandIn).toList();
    units.removeIf(Rankable::isStandIn);
    Lineup<T> lineup = new Lineup<>(queue);
    lineup.arrange(units);
    units.addAll(standIns);
    List<T> entitled = new ArrayList<>();
    List<T> rest = new ArrayList<>();
    Allowances allowances = new Allowances(queue);
    // Entitled workers would shield a driver that borrows, since it cannot go without them.
    Set<WorkloadKey> ledByBorrowers = new HashSet<>();
    for (T unit : units) {
      Rankable gang = unit.gangAbove();
      Resources request = unit.request();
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
    QueueOptions options = queue.options();
    return new QueueOrder<>(
        entitled,
        rest,
        queue.account().demandVersion(),
        lowest,
        lineup.keepsPriorities(),
        options.equals(QueueOptions.NONE) ? null : queue.capacity(),
        units.stream().filter(unit -> options.pins(unit.evictable()) && !unit.isRunning()).toList(),
        units.stream().anyMatch(unit -> unit.reservation() != null));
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
