package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.Obstacles;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.explain.Obstructions;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.Census;
import dev.berth.core.placement.Horizon;
import dev.berth.core.placement.Scope;
import dev.berth.core.placement.WorkloadLimits;
import dev.berth.core.queue.Bookings;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.Account;
import dev.berth.core.state.BackOff;
import dev.berth.core.state.Budgets;
import dev.berth.core.state.Node;
import dev.berth.core.state.NodeHold;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.NodeHolds.Regard;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Trial;
import dev.berth.core.state.Unit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of one unit: free room, room on its way, a lower unit's hold, or victims.
 */
final class UnitPlanner {
  private final World world;
  private final Holds holds;
  private final Waitlist waitlist;

  UnitPlanner(World world, Holds holds, Waitlist waitlist) {
    this.world = world;
    this.holds = holds;
    this.waitlist = waitlist;
  }

  /** What keeps the unit waiting however much room there is. */
  Verdict.@Nullable Refused barred(Unit unit, List<Pod> pods) {
    Unit gang = unit.isGang() ? unit : unit.gangAbove();
    if (gang != null && gang.anyPod(Pod::isVictim)) {
      return Verdict.Refused.because(Reason.GANG_LEAVING, "");
    }
    if (!unit.isDriver() && unit.workload().isLosingItsDrivers()) {
      return Verdict.Refused.because(Reason.DRIVER_LEAVING, "");
    }
    // A pod whose gang is left out has no place in the rank, so no limit is its true reason.
    if (gang != null && !unit.isGang() && gang.leftOut() != null) {
      return Verdict.Refused.because(Reason.GANG_FIRST, "");
    }
    Refusal limit = QueueGates.limitOn(unit, world);
    if (limit != null) {
      return new Verdict.Refused(limit, Set.of(), Unit.UNRANKED);
    }
    if (gang != null && !unit.isGang() && !gang.hasStarted()) {
      return Verdict.Refused.because(Reason.GANG_FIRST, "");
    }
    if (pods.stream().anyMatch(pod -> Set.of().equals(pod.onlyNodes()))) {
      return Verdict.Refused.because(
          Reason.TURNED_DOWN, "it offered no other; see the pod's FailedScheduling Event");
    }
    BackOff backOff = unit.workload().startBackOff();
    if (unit.isGang() && backOff != null && backOff.isOn(world.now())) {
      return Verdict.Refused.because(
          Reason.TURNED_DOWN,
          "its gang was rolled back for that, and pauses before it tries again");
    }
    Account account = unit.account();
    Resources request = Unit.requestsOf(pods);
    if (waitlist.mayNotBorrow(unit)
        && world.queues().of(account).excess(account.usage().plus(request), request) > 0) {
      return Verdict.Refused.because(Reason.BORROWING_BLOCKED, "queue " + account.name());
    }
    Refusal held = waitlist.limitHolds().against(unit);
    return held == null ? null : new Verdict.Refused(held, Set.of(), Unit.UNRANKED);
  }

  /** Nodes that take nothing from anybody. This needs no rank. */
  @Nullable Map<Pod, Node> inUnheldRoom(Unit unit, List<Pod> pods) {
    return world.state().nodeHolds().regarding(Regard.ALL, () -> inRoom(unit, pods));
  }

  /** The same, or else free room on nodes that are held for lower units. */
  @Nullable Map<Pod, Node> inFreeRoom(Unit unit, List<Pod> pods) {
    NodeHolds nodeHolds = world.state().nodeHolds();
    Map<Pod, Node> nodes = inUnheldRoom(unit, pods);
    return nodes != null || nodeHolds.isEmpty() ? nodes : inRoom(unit, pods);
  }

  private @Nullable Map<Pod, Node> inRoom(Unit unit, List<Pod> pods) {
    if (world.queues().blocking(unit.account(), Account::planned, Unit.requestsOf(pods)) != null) {
      return null;
    }
    Map<Pod, Node> nodes = world.placer().place(pods, Horizon.NOW);
    return nodes != null || !world.ledger().anyLeaving()
        ? nodes
        : world.placer().place(pods, Horizon.SOON);
  }

  /** Needs the rank. {@code marked} are the pods that have had notice for this unit. */
  Verdict plan(Unit unit, List<Pod> pods, Set<Pod> marked) {
    Verdict atHome = planAtHome(unit, pods, marked);
    Map<Pod, Node> lent =
        atHome instanceof Verdict.Refused && Guests.mayInclude(unit, world)
            ? Guests.search(world, () -> inFreeRoom(unit, pods))
            : null;
    return lent == null ? atHome : Verdict.Placed.inFreeRoom(lent);
  }

  Verdict planAtHome(Unit unit, List<Pod> pods, Set<Pod> marked) {
    Ask ask = ask(unit, pods);
    Clearance clearance = clear(ask, marked);
    if (clearance != null) {
      return new Verdict.Placed(clearance);
    }
    NodeHolds nodeHolds = world.state().nodeHolds();
    List<NodeHold> inTheWay = nodeHolds.against(unit);
    if (inTheWay.isEmpty()) {
      return explain(ask);
    }
    reviewAtMaturity(ask);
    return nodeHolds.regarding(
        Regard.NONE, () -> planOnHeldNodes(ask(unit, pods), marked, inTheWay));
  }

  /** No node hold keeps an entitled unit waiting. Any other learns whether one is all it lacks. */
  private Verdict planOnHeldNodes(Ask ask, Set<Pod> marked, List<NodeHold> inTheWay) {
    Clearance clearance = clear(ask, marked);
    if (clearance == null) {
      return explain(ask);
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
        new Refusal(Reason.NODES_HELD, Reporter.listed(nodes)), Set.of(), clearance.highestRank());
  }

  private @Nullable Clearance clear(Ask ask, Set<Pod> marked) {
    Unit unit = ask.unit();
    Map<Pod, Node> nodes = inFreeRoom(unit, ask.pods());
    if (nodes != null) {
      return Verdict.Placed.inFreeRoom(nodes).clearance();
    }
    if (unit.failsToBind()) {
      return null;
    }
    Clearance clearance = VictimSearch.find(ask, Limits.HOLDS_ONLY);
    if (clearance == null && world.enforces() && mayEvict(unit)) {
      if (!marked.isEmpty()) {
        // Choosing other victims would start the notice again, perhaps for ever.
        clearance =
            VictimSearch.find(
                ask, Limits.only(marked.stream().map(Pod::unit).collect(Collectors.toSet())));
      }
      clearance = clearance != null ? clearance : VictimSearch.find(ask, Limits.ANY_VICTIM);
    }
    return clearance;
  }

  Ask ask(Unit unit, List<Pod> pods) {
    return new Ask(
        unit,
        pods,
        holds.unpassed(),
        world.state(),
        world.queues(),
        world.ranking(),
        world.placer(),
        world.now(),
        new Obstacles());
  }

  boolean mayEvict(Unit unit) {
    Resources request = Unit.requestsOf(unit.unplacedPods());
    // A queue that is already above a lowered maximum sheds nothing for a later pod.
    // Once a window is open, the pods that come evict for themselves.
    return !neverEvicts(unit)
        && !unit.failsToBind()
        && !(unit.isStandIn() && world.queues().bookings().notOpenTo(unit) == null)
        && !unit.workload().isBackingOff(world.now())
        && world
                .queues()
                .blocking(unit.account(), account -> account.planned().minus(request), request)
            == null;
  }

  private static boolean neverEvicts(Unit unit) {
    return unit.anyPod(pod -> pod.isWaiting() && !pod.info().spec().mayEvict());
  }

  private Verdict.Refused explain(Ask ask) {
    if (ask.unit().failsToBind()) {
      return Verdict.Refused.because(Reason.BIND_FAILED, "");
    }
    Verdict.Refused obstacle = obstacleOf(ask);
    if (obstacle != null) {
      return obstacle;
    }
    Refusal booked = refusalByBookings(ask);
    if (booked != null) {
      return new Verdict.Refused(booked, Set.of(), ask.unit().rank());
    }
    Unit unit = ask.unit();
    Resources request = Unit.requestsOf(ask.pods());
    Queue full = world.queues().blocking(unit.account(), Account::planned, request);
    if (full != null) {
      return Verdict.Refused.because(
          Reason.AT_MAXIMUM, full.describeMaximum(full.account().planned(), request));
    }
    // Once it may evict again, it can use nodes that its constraints allow.
    boolean backsOff = unit.workload().isBackingOff(world.now());
    if (!backsOff && isKeptOffByPeers(ask.pods())) {
      return Verdict.Refused.because(
          Reason.POD_CONSTRAINTS,
          "check its pod affinity, anti-affinity, spread and host ports, and other pods' anti-affinity");
    }
    String limit = backsOff ? null : WorkloadLimits.inTheWayOf(ask.pods(), world.state());
    if (limit != null) {
      return Verdict.Refused.because(Reason.POD_CONSTRAINTS, limit);
    }
    Reason reason = Reason.NO_ROOM;
    if (backsOff) {
      reason = Reason.TURNED_DOWN;
    } else if (neverEvicts(unit)) {
      reason = Reason.NEVER_EVICTS;
    } else if (!world.enforces()) {
      reason = Reason.EVICTION_OFF;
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
    Bookings bookings = world.queues().bookings();
    Refusal early = bookings.notOpenTo(ask.unit());
    if (early != null || bookings.isEmpty()) {
      return early;
    }
    List<Unit> keepers =
        holds.uncleared().stream()
            .filter(unit -> unit.isStandIn() || bookings.notOpenTo(unit) != null)
            .toList();
    if (keepers.isEmpty()) {
      return null;
    }
    try (Trial trial = world.ledger().trial()) {
      keepers.forEach(unit -> unit.waitingPods().forEach(pod -> trial.setHold(pod, null)));
      return inRoom(ask.unit(), ask.pods()) == null
          ? null
          : new Refusal(
              Reason.ROOM_BOOKED,
              Reporter.listed(
                  keepers.stream().map(Unit::reservation).distinct().sorted().toList()));
    }
  }

  private boolean isKeptOffByPeers(List<Pod> pods) {
    Census census = new Census(pods, world.state(), Horizon.SOON);
    return census.involvesPeers() && census.hasEnoughIn(Scope.cluster(world.state().topology()));
  }

  void reviewAtMaturity(Ask ask) {
    Instant maturity = ask.obstacles().nextMaturity();
    if (maturity != null) {
      world.reviewAt(maturity);
    }
  }

  private List<Pod> beyondTheirBudgets(List<Pod> victims, Unit asker) {
    List<Pod> beyond = new ArrayList<>();
    try (Trial trial = world.ledger().trial()) {
      for (Pod pod : victims) {
        if (world.state().budgets().allows(pod)) {
          trial.condemn(pod, asker);
        } else {
          beyond.add(pod);
        }
      }
    }
    return beyond;
  }

  /** Finds out whether a budget, a refusal or minRuntime alone is in the way. */
  private Verdict.@Nullable Refused obstacleOf(Ask ask) {
    reviewAtMaturity(ask);
    Clearance guarded =
        ask.obstacles().metBudget() ? VictimSearch.find(ask, Limits.IGNORING_BUDGETS) : null;
    if (guarded != null) {
      Budgets budgets = world.state().budgets();
      List<Pod> refused = guarded.victimPods().stream().filter(Pod::isEvictionRefused).toList();
      if (!refused.isEmpty()) {
        return new Verdict.Refused(
            new Refusal(
                Reason.EVICTION_REFUSED,
                Reporter.byQueue(refused),
                Obstructions.refusedPods(refused)),
            Set.of(),
            guarded.highestRank());
      }
      List<Pod> pods = guarded.victimPods().stream().filter(budgets::guards).toList();
      Set<Account> queues = new LinkedHashSet<>();
      Account own = ask.unit().account();
      if (ask.unit().isEntitled() && !ask.unit().isBooked() && !guarded.borrows()) {
        beyondTheirBudgets(pods, ask.unit()).stream()
            .map(Pod::account)
            .filter(account -> !account.equals(own) && account.partition().equals(own.partition()))
            .forEach(queues::add);
      }
      return new Verdict.Refused(
          new Refusal(Reason.BUDGET, Reporter.byQueue(pods), Obstructions.budgets(pods, budgets)),
          queues,
          guarded.highestRank());
    }
    Clearance young =
        ask.obstacles().nextMaturity() != null
            ? VictimSearch.find(ask, Limits.IGNORING_MIN_RUNTIME)
            : null;
    return young == null
        ? null
        : new Verdict.Refused(
            new Refusal(
                Reason.MIN_RUNTIME,
                Reporter.byQueue(young.victimPods()),
                Obstructions.youngUnits(ask, young)),
            Set.of(),
            young.highestRank());
  }
}
