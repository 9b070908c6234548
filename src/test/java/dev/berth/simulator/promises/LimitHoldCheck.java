package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.simulator.cluster.Seat;
import java.util.List;

/**
 * Who gets room held under a limit is the planner's choice. This judges whom it may keep waiting.
 */
final class LimitHoldCheck {
  private final Knowledge known;

  LimitHoldCheck(Knowledge known) {
    this.known = known;
  }

  /**
   * Whether the unit is told to leave room under a limit, and a starving unit above it needs that.
   */
  boolean waitsForAHolder(Unit unit) {
    Refusal told =
        unit.waiting().isEmpty() ? null : known.plan.waits().get(unit.waiting().get(0).ref().uid());
    if (told == null
        || told.reason() != Reason.LIMIT_HELD
        || known.facts.policy().starvation().maxHeldPercent() == 0) {
      return false;
    }
    List<Unit> holders =
        known.census().units().stream().filter(other -> mayHoldAgainst(other, unit)).toList();
    return isLimitedBeside(
            unit,
            holders.stream().filter(holder -> !holder.workload.equals(unit.workload)).toList())
        || isLimitedBeside(unit, holders);
  }

  private boolean isLimitedBeside(Unit unit, List<Unit> holders) {
    List<Seat> seats = known.bound(pod -> true);
    List<Seat> holds = known.holds(known.plan);
    holders.forEach(holder -> holder.waiting().forEach(pod -> holds.add(new Seat(pod, ""))));
    seats.addAll(holds);
    return (!known.ranking().isEntitled(unit)
            && !known.shares().allows(unit.queue, seats, Unit.requestsOf(unit.waiting())))
        || new LimitCheck(known).isBarredBeside(unit, holds)
        || Drivers.isAboveShareBeside(known, unit.pods.get(0), holds);
  }

  private boolean mayHoldAgainst(Unit holder, Unit unit) {
    return !holder.waiting().isEmpty()
        && holder.waiting().stream()
            .noneMatch(pod -> known.plan.holds().containsKey(pod.ref().uid()))
        && known.ranking().placeOf(holder) < known.ranking().placeOf(unit)
        && (holder.queue.equals(unit.queue) || !known.ranking().isEntitled(unit))
        && !new NodeHoldCheck(known).starvesAt(holder).isAfter(known.now());
  }

  /**
   * Whether the victim is under a maximum that keeps the asker waiting, were the victims to stay.
   */
  boolean isUnderTheMaximumOf(Unit asker, Unit victim) {
    List<Seat> seats = known.bound(pod -> true);
    seats.addAll(known.holdsAtAnyMoment());
    seats.removeIf(seat -> asker.waiting().contains(seat.pod()));
    Shares shares = known.shares();
    return shares.lineage().of(victim.queue).stream()
            .anyMatch(shares.lineage().of(asker.queue)::contains)
        && !shares.allows(asker.queue, seats, Unit.requestsOf(asker.waiting()));
  }
}
