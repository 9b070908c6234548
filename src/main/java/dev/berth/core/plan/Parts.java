package dev.berth.core.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.state.Account;
import dev.berth.core.state.Hold;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The planner's bookkeepers, wired together. */
record Parts(
    Reporter reporter,
    ScaleDownGuard scaleDown,
    Waitlist waitlist,
    Holds holds,
    Unconfirmed unconfirmed,
    Returns returns,
    Departures departures,
    Marks marks,
    Evictor evictor,
    Evictions evictions,
    HoldKeeper keeper,
    GangKeeper gangs,
    Nominations nominations,
    Gates gates,
    Reservations reservations) {
  static Parts create(World world) {
    Reporter reporter = new Reporter(world);
    Waitlist waitlist = new Waitlist(world, reporter);
    Holds holds = new Holds(world);
    Marks marks = new Marks(world);
    Evictor evictor = new Evictor(world, reporter);
    Unconfirmed unconfirmed = new Unconfirmed(world);
    Evictions evictions = new Evictions(world, marks, evictor, holds, unconfirmed);
    HoldKeeper keeper = new HoldKeeper(world, holds, evictions, waitlist, reporter);
    Gates gates = new Gates(world, waitlist);
    return new Parts(
        reporter,
        new ScaleDownGuard(world),
        waitlist,
        holds,
        unconfirmed,
        new Returns(world),
        new Departures(world),
        marks,
        evictor,
        evictions,
        keeper,
        new GangKeeper(world, evictions, evictor, marks),
        new Nominations(world, holds, keeper, evictions, gates),
        gates,
        new Reservations(world));
  }

  /** The unit needs nothing more from the planner. */
  void retire(Unit unit) {
    holds.release(unit);
    waitlist.remove(unit);
    reporter.forget(unit);
    unit.setLeftOut(null);
    if (!unit.anyPod(Pod::isWaiting)) {
      evictions.forget(unit);
    }
  }

  /** For each queue, its entitled pods that may not start. */
  Map<Account, Integer> entitledWaitingPods() {
    return Stream.concat(waitlist.refusedUnits().stream(), holds.uncleared().stream())
        .filter(Unit::isEntitled)
        .filter(unit -> !unit.isStandIn() && !reservations.isEarly(unit))
        .filter(unit -> !isAtItsOwnLimit(unit))
        .distinct()
        .collect(groupingBy(Unit::account, summingInt(unit -> unit.waitingPods().size())));
  }

  private boolean isAtItsOwnLimit(Unit unit) {
    Reason reason = waitlist.refusalOf(unit).reason();
    return reason == Reason.RUNNING_LIMIT || reason == Reason.USER_LIMIT;
  }

  /** Why a waiting pod may not start, or null if it may. */
  @Nullable Refusal refusalOf(Pod pod) {
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      return null;
    }
    return pod.hold() != null ? keeper.refusalOf(pod.unit()) : waitlist.refusalOf(pod.unit());
  }
}
