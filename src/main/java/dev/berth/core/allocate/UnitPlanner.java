package dev.berth.core.allocate;

import static java.util.Objects.requireNonNull;

import dev.berth.core.budgets.BudgetClocks;
import dev.berth.core.budgets.OverdueSearch;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Shortage;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Asks;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.explain.Phrases;
import dev.berth.core.maintenance.LateRoom;
import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.partitions.Guests;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.LastResort;
import dev.berth.core.rules.PlacementRule;
import dev.berth.core.rules.StartRule;
import dev.berth.core.rules.TimeRule;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.NodeHolds.Regard;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of one unit: free room, room on its way, a lower unit's hold, or victims.
 */
public final class UnitPlanner {

  private final ClusterState state;
  private final QueueTree queues;
  private final Asks asks;
  private final Timers timers;
  private final Guests guests;
  private final StartRule startRules;
  private final TimeRule timeRule;
  private final List<PlacementRule> placementRules;
  private final LastResort lastResort;
  private final FreeRoom freeRoom;
  private final RefusalFinder refusalFinder;
  private final BudgetClocks budgetClocks;
  private final LateRoom lateRoom;

  public UnitPlanner(
      ClusterState state,
      QueueTree queues,
      Asks asks,
      Timers timers,
      Guests guests,
      StartRule startRules,
      TimeRule timeRule,
      List<PlacementRule> placementRules,
      LastResort lastResort,
      FreeRoom freeRoom,
      RefusalFinder refusalFinder,
      BudgetClocks budgetClocks,
      LateRoom lateRoom) {
    this.state = state;
    this.queues = queues;
    this.asks = asks;
    this.timers = timers;
    this.guests = guests;
    this.startRules = startRules;
    this.timeRule = timeRule;
    this.placementRules = placementRules;
    this.lastResort = lastResort;
    this.freeRoom = freeRoom;
    this.refusalFinder = refusalFinder;
    this.budgetClocks = budgetClocks;
    this.lateRoom = lateRoom;
  }

  /** What keeps the unit waiting however much room there is. */
  public Verdict.@Nullable Refused barred(Unit unit) {
    Refusal refusal = startRules.refusalOf(unit);
    return refusal == null ? null : Verdict.Refused.because(refusal);
  }

  boolean needsRank(Unit unit) {
    return startRules.needsRank(unit);
  }

  public boolean couldStartNow(Unit unit) {
    return barred(unit) == null && freeRoom.find(unit, unit.unplacedPods()) != null;
  }

  /** Whether the unit may have these free nodes. This needs no rank. */
  boolean mayTake(Unit unit, Map<Pod, Node> nodes) {
    return placementRules.stream().allMatch(rule -> rule.allows(unit, nodes))
        && isInTime(Verdict.Placed.inFreeRoom(nodes).clearance());
  }

  /** Whether the room is free soon enough for the nodes that are due for maintenance. */
  boolean isInTime(Clearance clearance) {
    return !lateRoom.isTooLate(clearance);
  }

  /** What the search finds that is in time. */
  @Nullable Clearance inTime(Ask ask, Function<Ask, @Nullable Clearance> search) {
    return lateRoom.find(ask, search);
  }

  /**
   * What the placement rules and its own wait make of a verdict that like units share. Needs the
   * rank.
   */
  Verdict judged(Unit unit, List<Pod> pods, Verdict found) {
    Verdict verdict = budgetClocks.dated(unit, found);
    for (PlacementRule rule : placementRules) {
      if (verdict instanceof Verdict.Placed placed) {
        Runnable restoreChoices = freeRoom.choices().restorer();
        verdict = rule.judge(unit, placed, () -> freeRoom.find(unit, pods));
        if (verdict.equals(placed)) {
          restoreChoices.run();
        }
      }
    }
    return verdict;
  }

  /** All that a refusal depends on, besides the rank and the shapes of the unit's pods. */
  List<?> termsOf(Unit unit) {
    NodeHolds nodeHolds = state.nodeHolds();
    return Arrays.asList(
        unit.account(),
        unit.priority(),
        unit.isEntitled(),
        mayEvict(unit),
        guests.mayInclude(unit),
        unit.workload().isBackingOff(timers.now()),
        unit.failsToBind(),
        unit.isAway(),
        nodeHolds.overrunsAgainst(unit),
        unit.limitHold(),
        unit.budgetDeadlinePassed(),
        nodeHolds.against(unit),
        unit.reservation());
  }

  /** Needs the rank. {@code marked} are the pods that have had notice for this unit. */
  Verdict plan(Unit unit, List<Pod> pods, Set<Pod> marked) {
    Verdict atHome = planAtHome(unit, pods, marked);
    Map<Pod, Node> lent =
        atHome instanceof Verdict.Refused && guests.mayInclude(unit)
            ? freeRoom.find(unit, pods, FitContext.GUEST.without(guests.fullFor(unit, pods)))
            : null;
    return lent == null ? atHome : Verdict.Placed.inFreeRoom(lent);
  }

  Verdict planAtHome(Unit unit, List<Pod> pods, Set<Pod> marked) {
    Ask ask = asks.of(unit, pods, FitContext.SOON);
    return lateRoom.explained(planInTime(ask, marked), ask, open -> clear(open, marked));
  }

  private Verdict planInTime(Ask ask, Set<Pod> marked) {
    Unit unit = ask.unit();
    Clearance clearance = inTime(ask, each -> clear(each, marked));
    if (clearance != null) {
      return new Verdict.Placed(clearance);
    }
    List<NodeHold> inTheWay = state.nodeHolds().against(unit);
    if (inTheWay.isEmpty()) {
      return refusalFinder.explain(ask);
    }
    refusalFinder.reviewAtMaturity(ask);
    return planOnHeldNodes(
        asks.of(unit, ask.pods(), FitContext.SOON.regarding(Regard.NONE)), marked, inTheWay);
  }

  /** No node hold keeps an entitled unit waiting. Any other learns whether one is all it lacks. */
  private Verdict planOnHeldNodes(Ask ask, Set<Pod> marked, List<NodeHold> inTheWay) {
    Clearance clearance = inTime(ask, each -> clear(each, marked));
    if (clearance == null) {
      return refusalFinder.explain(ask);
    }
    if (ask.unit().isEntitled()) {
      return new Verdict.Placed(clearance);
    }
    List<Node> nodes =
        clearance.nodes().values().stream()
            .filter(node -> node.nodeHold() != null && inTheWay.contains(node.nodeHold()))
            .distinct()
            .toList();
    return new Verdict.Refused(
        new Refusal(Reason.NODES_HELD, Phrases.listed(nodes)), Set.of(), clearance.highestRank());
  }

  private @Nullable Clearance clear(Ask ask, Set<Pod> marked) {
    Unit unit = ask.unit();
    Map<Pod, Node> nodes = freeRoom.find(unit, ask.pods(), ask.context());
    if (nodes != null) {
      return Verdict.Placed.inFreeRoom(nodes).clearance();
    }
    if (unit.failsToBind() || (unit.isAway() && !unit.isEntitled())) {
      return null;
    }
    Clearance clearance = VictimSearch.find(ask, Limits.HOLDS_ONLY);
    if (clearance == null && state.policy().enforces() && mayEvict(unit)) {
      if (!marked.isEmpty()) {
        // Choosing other victims would start the notice again, perhaps for ever.
        clearance =
            VictimSearch.find(
                ask, Limits.only(marked.stream().map(Pod::unit).collect(Collectors.toSet())));
      }
      clearance = clearance != null ? clearance : VictimSearch.find(ask, Limits.ANY_VICTIM);
      clearance = clearance != null ? clearance : OverdueSearch.find(ask, marked);
    }
    return clearance;
  }

  /** For one round. A search in vain then stands for the like units of every queue. */
  LikeUnits<Optional<Clearance>> newLastResorts() {
    return new LikeUnits<>(
        state.index(),
        unit -> requireNonNull(lastResort.termsOf(unit, unit.unplacedPods())),
        (found, like) -> found.isEmpty());
  }

  /** The verdict, unless the unit lacks only room and the last resort makes some. */
  Verdict orLastResort(
      Verdict verdict, Unit unit, Set<Pod> marked, LikeUnits<Optional<Clearance>> tried) {
    List<Pod> pods = unit.unplacedPods();
    if (!(verdict instanceof Verdict.Refused refused)
        || Shortage.of(refused.refusal().reason()) != Shortage.ROOM
        || !state.policy().enforces()
        || lastResort.termsOf(unit, pods) == null
        || !mayEvict(unit)) {
      return verdict;
    }
    return tried
        .resultFor(
            unit,
            pods,
            () ->
                Optional.ofNullable(
                    inTime(
                        asks.of(unit, pods, FitContext.SOON), ask -> lastResort.find(ask, marked))))
        .<Verdict>map(Verdict.Placed::new)
        .orElse(verdict);
  }

  boolean mayEvict(Unit unit) {
    Resources request = Unit.requestsOf(unit.unplacedPods());
    // A queue that is already above a lowered maximum sheds nothing for a later pod.
    // Once a window is open, the pods that come evict for themselves.
    return !unit.neverEvicts()
        && (!unit.isAway() || unit.isEntitled())
        && !unit.failsToBind()
        && state.doubtAbout(unit.unplacedPods()) == null
        && !(unit.isStandIn() && timeRule.tooEarly(unit) == null)
        && !unit.workload().isBackingOff(timers.now())
        && queues.blocking(unit.account(), account -> account.planned().minus(request), request)
            == null;
  }
}
