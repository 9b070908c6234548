package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What a queue's limits on workloads and users forbid. */
final class LimitCheck {
  private final Knowledge known;

  LimitCheck(Knowledge known) {
    this.known = known;
  }

  /** Every limit that keeps the waiting unit from starting. */
  Set<Reason> barsTo(Unit unit) {
    Options options = new Options(known.facts, unit.queue);
    Set<Reason> bars = EnumSet.noneOf(Reason.class);
    if (!unit.bound().isEmpty() || unit.isStandIn()) {
      return bars;
    }
    if (options.isPinned(unit)
        && !(known.ranking().isEntitled(unit)
            && fitsBesidePinned(unit, known.holdsOfPods(known.plan)))) {
      bars.add(Reason.NOT_ENTITLED);
    }
    if (isLimited(unit)) {
      List<PodInfo> others = placedBeside(unit, known.holdsOfPods(known.plan));
      bars.addAll(barsBeside(unit, others));
      if (!runs(unit, others) && !known.ranking().turnsOf(unit.queue).isTakenIn(unit)) {
        bars.add(Reason.TOO_MANY_WORKLOADS);
      }
    }
    return bars;
  }

  /** Whether a limit on workloads or users would keep the unit waiting beside these holds. */
  boolean isBarredBeside(Unit unit, List<Seat> holds) {
    return (isLimited(unit) && !barsBeside(unit, placedBeside(unit, holds)).isEmpty())
        || (new Options(known.facts, unit.queue).isPinned(unit) && !fitsBesidePinned(unit, holds));
  }

  /** There must be an order in which each new hold was within the limits. */
  void checkNewHolds() {
    if (known.facts.queues().stream().noneMatch(spec -> spec.options().limitsWorkloadsOrUsers())) {
      return;
    }
    List<Seat> holds = new ArrayList<>(known.holdsOfPods(known.plan));
    // New ones are tried as the last first, since an old one may be what gives their workload a
    // place.
    holds.sort(Comparator.comparing(hold -> known.before.holds().containsKey(hold.uid())));
    while (holds.stream().anyMatch(hold -> !known.before.holds().containsKey(hold.uid()))) {
      Optional<Seat> last = holds.stream().filter(hold -> mayBeLast(hold, holds)).findFirst();
      Promise.MAXIMUM_HOLDS.require(
          last.isPresent(), () -> "one of " + holds + " is held beyond a limit of its queue");
      Unit unit = known.census().unitOf(last.orElseThrow().uid());
      holds.remove(last.orElseThrow());
      holds.removeIf(hold -> unit != null && unit.pods.contains(hold.pod()));
    }
  }

  private boolean mayBeLast(Seat hold, List<Seat> holds) {
    Unit unit = known.census().unitOf(hold.uid());
    return unit == null
        || unit.isStandIn()
        || !unit.bound().isEmpty()
        || (unit.isGang() && known.passes.containsKey(hold.uid()))
        || barsBeside(unit, placedBeside(unit, holds)).isEmpty();
  }

  private boolean fitsBesidePinned(Unit unit, List<Seat> holds) {
    Options options = new Options(known.facts, unit.queue);
    List<PodInfo> pinned =
        placedBeside(unit, holds).stream()
            .filter(pod -> queueOf(pod).equals(unit.queue) && options.pins(List.of(pod)))
            .toList();
    return known.isBooked(unit)
        || known.shares().covers(unit.queue, Unit.requestsOf(pinned), Unit.requestsOf(unit.pods));
  }

  private boolean isLimited(Unit unit) {
    return new Options(known.facts, unit.queue)
        .path.stream().anyMatch(spec -> spec.options().limitsWorkloadsOrUsers());
  }

  private List<PodInfo> placedBeside(Unit unit, List<Seat> holds) {
    List<Seat> seats = new ArrayList<>(known.bound(Pods::isLive));
    seats.addAll(holds);
    return seats.stream()
        .map(Seat::pod)
        .filter(pod -> pod.managed() && !pod.ref().isStandIn() && !unit.pods.contains(pod))
        .toList();
  }

  private Set<Reason> barsBeside(Unit unit, List<PodInfo> others) {
    Options options = new Options(known.facts, unit.queue);
    String user = options.userOf(unit.pods.get(0));
    Predicate<PodInfo> usersOwn =
        pod -> queueOf(pod).equals(unit.queue) && options.userOf(pod).equals(user);
    boolean full = workloadsIn(others, usersOwn) >= options.ofUser(UserLimits::runningWorkloads);
    for (QueueSpec level : options.path) {
      Integer most = level.options().limits().runningWorkloads();
      full |=
          most != null
              && workloadsIn(
                      others, pod -> new Options(known.facts, queueOf(pod)).path.contains(level))
                  >= most;
    }
    Set<Reason> bars = EnumSet.noneOf(Reason.class);
    if (full && !runs(unit, others)) {
      bars.add(Reason.RUNNING_LIMIT);
    }
    if (known
        .ranking()
        .turnsOf(unit.queue)
        .isAboveFactor(
            user,
            Unit.requestsOf(others.stream().filter(usersOwn).toList()),
            Unit.requestsOf(unit.pods))) {
      bars.add(Reason.USER_LIMIT);
    }
    return bars;
  }

  private String queueOf(PodInfo pod) {
    return known.shares().queueOf(pod);
  }

  /** A workload with pods in several leaves takes a place in each. */
  private boolean runs(Unit unit, List<PodInfo> placed) {
    return placed.stream()
        .anyMatch(
            pod -> Census.workloadOf(pod).equals(unit.workload) && queueOf(pod).equals(unit.queue));
  }

  private long workloadsIn(List<PodInfo> pods, Predicate<PodInfo> counted) {
    return pods.stream()
        .filter(counted)
        .map(pod -> List.of(queueOf(pod), Census.workloadOf(pod)))
        .distinct()
        .count();
  }
}
