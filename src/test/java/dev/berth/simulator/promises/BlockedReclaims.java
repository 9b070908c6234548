package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.queue.QueueReport;
import dev.berth.simulator.cluster.Seat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * Which queues' budgets keep another queue from its guarantee, so that they may not borrow. Where
 * an asker could take its room from several such queues, the planner chooses whom to blame.
 */
final class BlockedReclaims {
  private final Knowledge known;

  BlockedReclaims(Knowledge known) {
    this.known = known;
  }

  /** Whether the planner bars the unit's queue, and an asker above the unit gives it cause. */
  boolean bar(Unit unit) {
    return isReported(unit.queue)
        && askers().stream()
            .filter(asker -> known.ranking().placeOf(asker) < known.ranking().placeOf(unit))
            .anyMatch(asker -> mayBlock(unit.queue, asker));
  }

  void checkAtRest() {
    List<Unit> askers = askers();
    for (String queue : known.reports().keySet()) {
      if (isReported(queue)) {
        Promise.TRUE_REASONS.require(
            askers.stream().anyMatch(asker -> mayBlock(queue, asker)),
            () -> "queue " + queue + " may not borrow, though its budgets block no reclaim");
      } else {
        Promise.GUARANTEE_DELIVERED.require(
            askers.stream().noneMatch(asker -> surelyBlocks(queue, asker)),
            () -> "queue " + queue + " may borrow, though its budgets block a reclaim");
      }
    }
  }

  private boolean isReported(String queue) {
    QueueReport report = known.reports().get(queue);
    return report != null && report.borrowingBlocked();
  }

  /** The entitled units that wait without room. */
  private List<Unit> askers() {
    return known.census().units().stream()
        .filter(unit -> unit.waiting().stream().anyMatch(this::lacksRoom))
        .filter(unit -> known.ranking().isEntitled(unit) && !known.isBooked(unit))
        .toList();
  }

  private boolean lacksRoom(PodInfo pod) {
    return !known.plan.holds().containsKey(pod.ref().uid());
  }

  /** Whether the asker would fit without those below it, and the queue has one that cannot go. */
  private boolean mayBlock(String queue, Unit asker) {
    List<PodInfo> below =
        known.bound(pod -> !known.isLeaving(pod) && (isBelow(pod, asker) || isVictim(pod))).stream()
            .map(Seat::pod)
            .toList();
    return !queue.equals(asker.queue)
        && below.stream()
            .filter(pod -> isExposed(pod, queue, asker))
            .anyMatch(pod -> !Victims.budgetsAllow(known, underABudgetOf(pod, below)))
        && fitsWithoutThoseBelow(asker, pod -> false);
  }

  /** Whether the asker waits for a budget, and needs the room of the queue's protected pods. */
  private boolean surelyBlocks(String queue, Unit asker) {
    Refusal told = known.plan.waits().get(asker.waiting().get(0).ref().uid());
    return told != null
        && told.reason() == Reason.BUDGET
        && !queue.equals(asker.queue)
        && !Pools.areApart(queue, asker.queue)
        && !known.wouldBorrow(asker)
        && fitsWithoutThoseBelow(asker, pod -> false)
        && !fitsWithoutThoseBelow(
            asker,
            pod -> isExposed(pod, queue, asker) && !Victims.budgetsAllow(known, List.of(pod)));
  }

  private List<PodInfo> underABudgetOf(PodInfo pod, List<PodInfo> pods) {
    List<BudgetInfo> budgets = known.facts.budgetsOf(pod);
    return pods.stream()
        .filter(other -> !Collections.disjoint(budgets, known.facts.budgetsOf(other)))
        .toList();
  }

  private boolean fitsWithoutThoseBelow(Unit asker, Predicate<PodInfo> except) {
    List<Seat> seats = new ArrayList<>(known.bound(pod -> !known.isLeaving(pod) && !isVictim(pod)));
    seats.addAll(known.holds(known.plan));
    seats.removeIf(
        seat ->
            asker.waiting().contains(seat.pod())
                || (isBelow(seat.pod(), asker) && !except.test(seat.pod())));
    return new Room(known.facts, seats)
        .reading(Reading.POSSIBLE)
        .fits(asker.waiting(), node -> true);
  }

  private boolean isExposed(PodInfo pod, String queue, Unit asker) {
    return isBelow(pod, asker) && known.shares().queueOf(pod).equals(queue);
  }

  private boolean isBelow(PodInfo pod, Unit asker) {
    Unit unit = known.census().unitOf(pod.ref().uid());
    return unit != null && known.ranking().placeOf(unit) > known.ranking().placeOf(asker);
  }

  private boolean isVictim(PodInfo pod) {
    return known.plan.victims().contains(pod.ref().uid());
  }
}
