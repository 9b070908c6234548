package dev.berth.core.limits;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.LimitHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The units for which room is held under their queues' limits, and whom that keeps waiting. */
public final class LimitHolds implements StartRule {
  /** A hold, by one of its unit's pods. */
  public record Memory(PodRef holder, @Nullable Instant neededAt) {}

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final StartRule limits;

  // In rank order, each with the refusal that all whom it keeps waiting share.
  private final Map<Unit, Refusal> holders = new LinkedHashMap<>();

  public LimitHolds(ClusterState state, QueueTree queues, Timers timers, StartRule limits) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.limits = limits;
  }

  /** For a copy of the planner. Whether a unit keeps its hold depends on whether it has one. */
  public List<Memory> memories() {
    return holders.keySet().stream()
        .filter(holder -> !holder.isGone())
        .map(
            holder ->
                new Memory(holder.oldestPod().ref(), requireNonNull(holder.limitHold()).neededAt()))
        .toList();
  }

  /** Before the first pass, which works out the rest of the hold. */
  public void recall(Memory memory) {
    state.regroup();
    Pod pod = state.pod(memory.holder().uid());
    if (pod != null && pod.hasUnit()) {
      hold(pod.unit(), new LimitHold(memory.neededAt(), Set.of(), Set.of()));
    }
  }

  /** Ends every hold, and returns them. */
  Map<Unit, LimitHold> takeAll() {
    Map<Unit, LimitHold> all = new HashMap<>();
    for (Unit holder : holders.keySet()) {
      all.put(holder, requireNonNull(holder.limitHold()));
      holder.setLimitHold(null);
    }
    holders.clear();
    return all;
  }

  void hold(Unit unit, LimitHold hold) {
    unit.setLimitHold(hold);
    Instant neededAt = hold.neededAt();
    Step holder =
        Step.of(
                Step.Kind.WORKLOAD,
                unit.workload().key().name(),
                Step.State.REJECTED,
                "the room is held for it")
            .in(unit.workload().key().namespace())
            .withFigures(neededAt == null ? List.of() : List.of(Figure.time("neededAt", neededAt)));
    holders.put(
        unit,
        new Refusal(
            Reason.LIMIT_HELD, "that unit is in queue " + unit.account().title(), List.of(holder)));
  }

  /** Why a unit that is within every limit may not start: it would not be, beside the holders. */
  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    if (holders.isEmpty() || isExempt(unit)) {
      return null;
    }
    List<Unit> ahead = holders.keySet().stream().filter(holder -> isAhead(holder, unit)).toList();
    for (int count = 1; count <= ahead.size(); count++) {
      List<Unit> some = ahead.subList(0, count);
      if (takesRoomUnderAMaximum(unit, some) || takesRoomUnderAnotherLimit(unit, some)) {
        return holders.get(ahead.get(count - 1));
      }
    }
    return null;
  }

  /** Work that has begun must be able to finish, or the room that it has would never come free. */
  static boolean isExempt(Unit unit) {
    return unit.anyPod(pod -> pod.isBound() || pod.hasReached(Hold.Stage.PASSED))
        || unit.eviction() == Eviction.Stage.BEGUN
        || unit.driverAbove() != null
        || unit.isStandIn()
        || unit.isBooked();
  }

  /** No unit of another queue keeps an entitled one waiting. */
  private boolean isAhead(Unit holder, Unit unit) {
    if (holder.rank() >= unit.rank()
        || holder.leftOut() != null
        || !holder.anyPod(pod -> pod.node() == null)
        || (unit.isEntitled() && !holder.account().equals(unit.account()))) {
      return false;
    }
    Instant neededAt = requireNonNull(holder.limitHold()).neededAt();
    Instant end =
        neededAt == null ? null : state.lifetimes().endOf(unit.waitingPods(), timers.now());
    return end == null || end.isAfter(neededAt);
  }

  private boolean takesRoomUnderAMaximum(Unit unit, List<Unit> ahead) {
    Resources request = Unit.requestsOf(unit.unplacedPods());
    Function<Account, Resources> withClaims =
        level ->
            ahead.stream()
                .map(holder -> claimOf(holder, level))
                .reduce(
                    level.planned().minus(blockingIn(level, ahead.get(ahead.size() - 1))),
                    Resources::plus);
    return !unit.isEntitled()
        && queues.blocking(unit.account(), Account::planned, request) == null
        && queues.blocking(unit.account(), withClaims, request) != null;
  }

  /** These will have ended by the time that the holder starts, so they leave room to others. */
  private static Resources blockingIn(Account level, Unit holder) {
    return Unit.requestsOf(
        requireNonNull(holder.limitHold()).blockers().stream()
            .filter(
                pod ->
                    pod.isStaying()
                        && !pod.isVictim()
                        && pod.hasUnit()
                        && level.contains(pod.unit().account()))
            .toList());
  }

  /** What a lower maximum has no room for will replace pods that count here already. */
  private Resources claimOf(Unit holder, Account level) {
    Resources claim = Unit.requestsOf(holder.unplacedPods());
    for (Account below = holder.account(); below != null; below = below.parent()) {
      if (below.equals(level)) {
        return claim;
      }
      claim =
          claim
              .minus(queues.of(below).aboveMaximum(below.planned().plus(claim), claim))
              .atLeastZero();
    }
    return Resources.NONE;
  }

  private boolean takesRoomUnderAnotherLimit(Unit unit, List<Unit> ahead) {
    if (!unit.isDriver() && !queues.of(unit.account()).options().limitsWorkloadsOrUsers()) {
      return false;
    }
    try (Trial trial = state.ledger().trial()) {
      ahead.forEach(holder -> trial.charge(holder.unplacedPods()));
      return limits.refusalOf(unit) != null;
    }
  }
}
