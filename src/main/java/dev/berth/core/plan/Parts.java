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
    BindFailures bindFailures,
    Answers answers,
    RefusedEvictions refusals,
    DryRuns dryRuns,
    JobTracking tracking,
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
    RefusedEvictions refusals =
        new RefusedEvictions(world, () -> waitlist.hasRefused() || !holds.uncleared().isEmpty());
    Marks marks = new Marks(world, refusals);
    DryRuns dryRuns = new DryRuns(world, marks);
    JobTracking tracking = new JobTracking(world);
    Evictor evictor = new Evictor(world, reporter, refusals, tracking);
    Unconfirmed unconfirmed = new Unconfirmed(world);
    Evictions evictions =
        new Evictions(world, marks, dryRuns, tracking, evictor, holds, unconfirmed);
    HoldKeeper keeper = new HoldKeeper(world, holds, evictions, waitlist, reporter);
    Gates gates = new Gates(world, waitlist);
    Nominations nominations = new Nominations(world, holds, keeper, evictions, gates);
    return new Parts(
        reporter,
        new ScaleDownGuard(world),
        waitlist,
        holds,
        unconfirmed,
        new BindFailures(world, holds, keeper, evictions, nominations),
        new Answers(),
        refusals,
        dryRuns,
        tracking,
        new Departures(world),
        marks,
        evictor,
        evictions,
        keeper,
        new GangKeeper(world, evictions, evictor, marks),
        nominations,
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
    return reason == Reason.RUNNING_LIMIT
        || reason == Reason.USER_LIMIT
        || reason == Reason.LIMIT_HELD
        || reason == Reason.DRIVER_LEAVING;
  }

  /** Why a waiting pod may not start, or null if it may. */
  @Nullable Refusal refusalOf(Pod pod) {
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      return null;
    }
    return pod.hold() != null ? keeper.refusalOf(pod.unit()) : waitlist.refusalOf(pod.unit());
  }
}
