package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** What holds for the pods that create their own workers. */
final class Drivers {
  private Drivers() {}

  static boolean isDriver(PodInfo pod) {
    return Workload.DRIVER.equals(pod.labels().get(Workload.SPARK_ROLE));
  }

  /**
   * There must be an order in which each new hold was within the share, beside those before it. An
   * older hold may come later in that order, since a step can take one back and give it again.
   */
  static void checkNewHolds(Knowledge known) {
    List<Seat> holds = new ArrayList<>(known.holds(known.plan));
    holds.removeIf(hold -> !isDriver(hold.pod()));
    while (holds.stream().anyMatch(hold -> !known.before.holds().containsKey(hold.uid()))) {
      Optional<Seat> last =
          holds.stream()
              .filter(
                  hold ->
                      !(isPassed(known.before, hold) && isPassed(known.plan, hold))
                          && !isAboveShare(known, hold.pod(), holds))
              .findFirst();
      Promise.MAXIMUM_HOLDS.require(
          last.isPresent(), () -> "one of " + holds + " is held beyond the drivers' share");
      holds.remove(last.orElseThrow());
    }
  }

  private static boolean isPassed(PlanSnapshot plan, Seat seat) {
    PlanSnapshot.HoldView hold = plan.holds().get(seat.uid());
    return hold != null && hold.passed();
  }

  static boolean isAboveShare(Knowledge known, PodInfo pod) {
    return isAboveShareBeside(known, pod, known.holds(known.plan));
  }

  static boolean isAboveShareBeside(Knowledge known, PodInfo pod, List<Seat> holds) {
    return isDriver(pod) && isAboveShare(known, pod, holds);
  }

  private static boolean isAboveShare(Knowledge known, PodInfo pod, List<Seat> holds) {
    long percent = known.facts.policy().drivers().maxPercent();
    long ownPercent =
        new Options(known.facts, known.shares().queueOf(pod))
            .get(options -> options.limits().driversPercent())
            .orElse((int) percent);
    if (percent == 100 && ownPercent == 100) {
      return false;
    }
    List<Seat> others = new ArrayList<>(known.bound(Pods::isLive));
    others.addAll(holds);
    others.removeIf(seat -> !isDriver(seat.pod()) || seat.uid().equals(pod.ref().uid()));
    Shares shares = known.shares().of(known.shares().queueOf(pod));
    String queue = shares.queueOf(pod);
    others.removeIf(seat -> Pools.areApart(queue, shares.queueOf(seat.pod())));
    Resources asked = pod.spec().requests();
    Resources own = shares.usage(queue, others);
    Resources all = Unit.requestsOf(others.stream().map(Seat::pod).toList());
    boolean guaranteed = !shares.coveredIn(asked).isEmpty();
    for (String name : shares.coveredIn(asked)) {
      long part = own.get(name) == 0 ? 100 : ownPercent;
      guaranteed &= 100 * own.plus(asked).get(name) <= part * shares.guarantee(queue).get(name);
    }
    for (String name : asked.names()) {
      long inQueue = ownPercent * shares.reach(queue, name);
      long inCluster = percent * shares.capacity().get(name);
      if ((ownPercent < 100 && own.get(name) > 0 && 100 * own.plus(asked).get(name) > inQueue)
          || (percent < 100
              && !guaranteed
              && all.get(name) > 0
              && 100 * all.plus(asked).get(name) > inCluster)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the unit is told that it waits for the sake of declared workers, and that can be so: a
   * driver still lacks some within the timeout, and the unit's guarantee has no room for both.
   */
  static boolean waitsForWorkers(Knowledge known, Unit unit) {
    Refusal told =
        unit.waiting().isEmpty() ? null : known.plan.waits().get(unit.waiting().get(0).ref().uid());
    boolean ofItsOwn = told != null && told.reason() == Reason.WORKERS_DO_NOT_FIT;
    if (!ofItsOwn && (told == null || told.reason() != Reason.ROOM_FOR_WORKERS)) {
      return false;
    }
    List<Seat> seats = known.bound(Pods::isLive);
    seats.addAll(known.holds(known.plan));
    Resources own = lackedBy(known, unit.pods.get(0), unit.pods.get(0).createdAt(), seats);
    Resources used = known.shares().usage(unit.queue, seats);
    boolean anyExpected = false;
    for (Seat seat : seats) {
      Instant since = Objects.requireNonNullElse(seat.pod().status().runningSince(), known.now());
      Resources lacked = lackedBy(known, seat.pod(), since, seats);
      anyExpected |= !lacked.isEmpty();
      used = known.shares().queueOf(seat.pod()).equals(unit.queue) ? used.plus(lacked) : used;
    }
    return (ofItsOwn ? !own.isEmpty() : anyExpected && !known.isBooked(unit))
        && !known.shares().covers(unit.queue, used, Unit.requestsOf(unit.waiting()).plus(own));
  }

  private static Resources lackedBy(Knowledge known, PodInfo pod, Instant since, List<Seat> seats) {
    Resources each = ExpectedPods.read(pod.annotations().getOrDefault(Keys.WORKER_REQUESTS, ""));
    if (each == null
        || !isDriver(pod)
        || known.now().isAfter(since.plus(known.facts.policy().drivers().workersTimeout()))) {
      return Resources.NONE;
    }
    long placed =
        seats.stream()
            .filter(seat -> !isDriver(seat.pod()) && !known.plan.victims().contains(seat.uid()))
            .filter(seat -> Census.workloadOf(seat.pod()).equals(Census.workloadOf(pod)))
            .count();
    return each.times(
        Math.max(0, Integer.parseInt(pod.annotations().get(Keys.WORKERS)) - (int) placed));
  }

  /** For a running driver, the other units of its workload. */
  static List<Unit> workersOf(Knowledge known, Unit driver) {
    return driver.bound().stream().noneMatch(Drivers::isDriver)
        ? List.of()
        : known.census().units().stream()
            .filter(unit -> unit.workload.equals(driver.workload) && !unit.equals(driver))
            .toList();
  }

  /** Whether the unit is a worker, and its driver is terminating or chosen for eviction. */
  static boolean losesItsDriver(Knowledge known, Unit unit) {
    List<PodInfo> drivers =
        known.facts.pods().stream()
            .filter(pod -> isDriver(pod) && !Pods.isFinished(pod))
            .filter(pod -> Census.workloadOf(pod).equals(unit.workload))
            .toList();
    return !isDriver(unit.pods.get(0))
        && !drivers.isEmpty()
        && drivers.stream()
            .allMatch(
                pod -> known.isLeaving(pod) || known.plan.victims().contains(pod.ref().uid()));
  }
}
