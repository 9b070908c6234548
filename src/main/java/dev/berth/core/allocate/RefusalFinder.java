package dev.berth.core.allocate;

import dev.berth.core.book.Holds;
import dev.berth.core.budgets.OverdueSearch;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.explain.Obstructions;
import dev.berth.core.explain.Phrases;
import dev.berth.core.maintenance.LateRoom;
import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.WorkloadLimits;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.TimeRule;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.Budgets;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds what alone is in the way of a unit for which no room was found. */
public final class RefusalFinder {

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Holds holds;
  private final TimeRule timeRule;
  private final FreeRoom freeRoom;
  private final LateRoom lateRoom;

  public RefusalFinder(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Holds holds,
      TimeRule timeRule,
      FreeRoom freeRoom,
      LateRoom lateRoom) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.holds = holds;
    this.timeRule = timeRule;
    this.freeRoom = freeRoom;
    this.lateRoom = lateRoom;
  }

  Verdict.Refused explain(Ask ask) {
    if (ask.unit().failsToBind()) {
      return Verdict.Refused.because(Reason.BIND_FAILED, "");
    }
    Verdict.Refused obstacle = obstacleOf(ask);
    if (obstacle != null) {
      return obstacle.refusal().reason() == Reason.MIN_RUNTIME
          ? obstacle
          : OverdueSearch.withDeadline(ask, obstacle, limits -> findInTime(ask, limits));
    }
    Refusal booked = refusalByBookings(ask);
    if (booked != null) {
      return new Verdict.Refused(booked, Set.of(), ask.unit().rank());
    }
    Unit unit = ask.unit();
    Resources request = Unit.requestsOf(ask.pods());
    Queue full = queues.blocking(unit.account(), Account::planned, request);
    if (full != null) {
      return Verdict.Refused.because(
          Reason.AT_MAXIMUM, full.describeMaximum(full.account().planned(), request));
    }
    // Once it may evict again, it can use nodes that its constraints allow.
    boolean backsOff = unit.workload().isBackingOff(timers.now());
    if (!backsOff && isKeptOffByPeers(ask)) {
      return Verdict.Refused.because(
          Reason.POD_CONSTRAINTS,
          "check its %spod affinity, anti-affinity, spread and host ports, and other pods' anti-affinity"
              .formatted(unit.anyPod(pod -> pod.constraints().hasVolumes()) ? "volumes, " : ""));
    }
    String limit = backsOff ? null : WorkloadLimits.inTheWayOf(ask.pods(), state, ask.context());
    if (limit != null) {
      return Verdict.Refused.because(Reason.POD_CONSTRAINTS, limit);
    }
    Reason reason = Reason.NO_ROOM;
    Refusal doubt = state.doubtAbout(ask.pods());
    if (backsOff) {
      reason = Reason.TURNED_DOWN;
    } else if (unit.neverEvicts()) {
      reason = Reason.NEVER_EVICTS;
    } else if (!state.policy().enforces()) {
      reason = Reason.EVICTION_OFF;
    } else if (doubt != null) {
      return Verdict.Refused.because(doubt);
    }
    String asks =
        (ask.pods().size() == 1 ? "it asks for " : "its " + ask.pods().size() + " pods ask for ")
            + request;
    return Verdict.Refused.because(
        reason,
        "%s, which is %s the guarantee of queue %s"
            .formatted(asks, unit.isEntitled() ? "within" : "beyond", unit.account().title()));
  }

  /** Its own window is not open, or it lacks only room that is held for another's. */
  private @Nullable Refusal refusalByBookings(Ask ask) {
    Refusal early = timeRule.tooEarly(ask.unit());
    if (early != null || !timeRule.isInUse()) {
      return early;
    }
    List<Unit> keepers =
        holds.uncleared().stream()
            .filter(unit -> unit.isStandIn() || timeRule.tooEarly(unit) != null)
            .toList();
    if (keepers.isEmpty()) {
      return null;
    }
    try (Trial trial = state.ledger().trial()) {
      keepers.forEach(unit -> unit.waitingPods().forEach(pod -> trial.setHold(pod, null)));
      return freeRoom.within(ask.unit(), ask.pods(), ask.context()) == null
          ? null
          : new Refusal(
              Reason.ROOM_BOOKED,
              Phrases.listed(keepers.stream().map(Unit::reservation).distinct().sorted().toList()));
    }
  }

  private boolean isKeptOffByPeers(Ask ask) {
    Census census = new Census(ask.pods(), state, ask.context());
    return census.involvesPeers()
        && Within.scopesFor(ask.pods().get(0), state.topology()).stream()
            .anyMatch(
                scope ->
                    census.hasEnoughIn(scope)
                        && (census.hasOneShape()
                            || WorkloadLimits.hasRoom(ask.pods(), scope, state, ask.context())));
  }

  void reviewAtMaturity(Ask ask) {
    Instant maturity = ask.obstacles().nextMaturity();
    if (maturity != null) {
      timers.reviewAt(maturity);
    }
  }

  private List<Pod> beyondTheirBudgets(List<Pod> victims, Unit asker) {
    List<Pod> beyond = new ArrayList<>();
    try (Trial trial = state.ledger().trial()) {
      for (Pod pod : victims) {
        if (state.budgets().allows(pod)) {
          trial.condemn(pod, asker);
        } else {
          beyond.add(pod);
        }
      }
    }
    return beyond;
  }

  /** Room that would come too late for a maintenance says nothing of what is in the way. */
  private @Nullable Clearance findInTime(Ask ask, Limits limits) {
    return lateRoom.find(ask, each -> VictimSearch.find(each, limits));
  }

  /** Finds out whether a budget, a refusal or minRuntime alone is in the way. */
  private Verdict.@Nullable Refused obstacleOf(Ask ask) {
    reviewAtMaturity(ask);
    Clearance guarded =
        ask.obstacles().metBudget() ? findInTime(ask, Limits.IGNORING_BUDGETS) : null;
    if (guarded != null) {
      Budgets budgets = state.budgets();
      List<Pod> refused = guarded.victimPods().stream().filter(Pod::isEvictionRefused).toList();
      if (!refused.isEmpty()) {
        return new Verdict.Refused(
            new Refusal(
                Reason.EVICTION_REFUSED,
                Phrases.byQueue(refused),
                Obstructions.refusedPods(refused)),
            Set.of(),
            guarded.highestRank());
      }
      List<Pod> pods = guarded.victimPods().stream().filter(budgets::guards).toList();
      Set<Account> blockers = new LinkedHashSet<>();
      Account own = ask.unit().account();
      if (ask.unit().isEntitled() && !ask.unit().isBooked() && !guarded.borrows()) {
        beyondTheirBudgets(pods, ask.unit()).stream()
            .map(Pod::account)
            .filter(account -> !account.equals(own) && account.partition().equals(own.partition()))
            .forEach(blockers::add);
      }
      return new Verdict.Refused(
          new Refusal(Reason.BUDGET, Phrases.byQueue(pods), Obstructions.budgets(pods, budgets)),
          blockers,
          guarded.highestRank());
    }
    Clearance young =
        ask.obstacles().nextMaturity() != null
            ? findInTime(ask, Limits.IGNORING_MIN_RUNTIME)
            : null;
    return young == null
        ? null
        : new Verdict.Refused(
            new Refusal(
                Reason.MIN_RUNTIME,
                Phrases.byQueue(young.victimPods()),
                Obstructions.youngUnits(ask, young)),
            Set.of(),
            young.highestRank());
  }
}
