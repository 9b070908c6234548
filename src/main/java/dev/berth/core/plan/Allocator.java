package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.placement.Horizon;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.Shape;
import dev.berth.core.state.Account;
import dev.berth.core.state.Hold;
import dev.berth.core.state.LimitHold;
import dev.berth.core.state.Node;
import dev.berth.core.state.NodeHold;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Trial;
import dev.berth.core.state.Unit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the units on the waitlist: in any order while all of them fit, and otherwise by rank. */
final class Allocator {
  /** All that a refusal depends on, besides the rank. A lower unit that matches is refused too. */
  private record Likeness(
      Map<Shape, Integer> shapes,
      Account account,
      int priority,
      boolean entitled,
      boolean mayEvict,
      boolean mayBeGuest,
      boolean backingOff,
      boolean failsToBind,
      Set<Unit> overruns,
      @Nullable LimitHold limitHold,
      List<NodeHold> keptOffBy,
      @Nullable String reservation) {}

  /** Each round can choose or spare victims, which changes what the units before them can do. */
  private static final int MOST_ROUNDS = 6;

  private final World world;
  private final Waitlist waitlist;
  private final UnitPlanner planner;
  private final SlowExits slowExits;
  private final Holds holds;
  private final HoldKeeper keeper;
  private final Evictions evictions;
  private final Marks marks;
  private final Reporter reporter;
  private final SearchBudget freeRoom;
  private final SearchBudget byRank;
  private final SearchBudget secondLooks;
  private final SearchBudget observations;

  Allocator(
      World world,
      Waitlist waitlist,
      Holds holds,
      HoldKeeper keeper,
      Evictions evictions,
      Marks marks,
      Departures departures,
      Reporter reporter) {
    this.world = world;
    this.waitlist = waitlist;
    this.holds = holds;
    this.keeper = keeper;
    this.evictions = evictions;
    this.marks = marks;
    this.reporter = reporter;
    planner = new UnitPlanner(world, holds, waitlist);
    slowExits = new SlowExits(world, departures, planner);
    freeRoom = new SearchBudget(world, SearchBudget.Stage.FREE_ROOM);
    byRank = new SearchBudget(world, SearchBudget.Stage.BY_RANK, waitlist::retry);
    secondLooks = new SearchBudget(world, SearchBudget.Stage.SECOND_LOOK);
    observations = new SearchBudget(world, SearchBudget.Stage.OBSERVATION);
  }

  SearchBudget freeRoomBudget() {
    return freeRoom;
  }

  void endPass(boolean review) {
    freeRoom.endPass(true);
    byRank.endPass(review || !world.ranking().isCostly());
    secondLooks.endPass(review);
    observations.endPass(review);
  }

  /** Places every new unit in free room, with no rank. If one does not fit, it places none. */
  boolean placeUncontested(Runnable pause) {
    if (waitlist.isContested()) {
      return false;
    }
    List<Unit> units = waitlist.take();
    Set<Unit> placed = new LinkedHashSet<>();
    for (Unit unit : units) {
      pause.run();
      if (!placeInFreeRoom(unit, placed)) {
        placed.forEach(holds::release);
        units.forEach(waitlist::addContender);
        return false;
      }
    }
    return true;
  }

  private boolean placeInFreeRoom(Unit unit, Set<Unit> placed) {
    List<Pod> pods = unit.unplacedPods();
    Verdict.Refused barred = planner.barred(unit, pods);
    if (new QueueGates(world, unit).needsRank()
        || (barred != null && QueueGates.isSharedByRank(barred.refusal().reason()))) {
      return false;
    }
    if (barred != null) {
      apply(unit, barred);
      return true;
    }
    boolean sound =
        world.guarded(
            unit.workload(),
            () ->
                freeRoom.run(
                    unit,
                    () -> {
                      Map<Pod, Node> nodes = planner.inUnheldRoom(unit, pods);
                      if (nodes == null || !new WorkersRoom(world, unit).allows(nodes)) {
                        return false;
                      }
                      apply(unit, Verdict.Placed.inFreeRoom(nodes));
                      return placed.add(unit);
                    }));
    if (!sound) {
      apply(unit, Verdict.Refused.because(Reason.FAULT, ""));
    }
    return !sound || placed.contains(unit);
  }

  /**
   * {@code restless} have holds on room that is not free yet, and take free room if there is any.
   */
  void placeByRank(List<Unit> restless, Runnable pause) {
    world.ranking().refresh(pause);
    boolean unsettled = planInTurn(restless, pause);
    // Reviews start from scratch, so each must reach the plan that later passes would.
    for (int round = 0; round < MOST_ROUNDS && (spareVictims(pause) || unsettled); round++) {
      keeper.repair();
      waitlist.retryRefused();
      unsettled = planInTurn(List.of(), pause);
    }
  }

  private boolean spareVictims(Runnable pause) {
    SecondLook look = new SecondLook(world, planner, holds, evictions);
    List<Unit> askers = evictions.askers();
    boolean spared = false;
    for (Unit asker : askers.size() > 1 ? askers : List.<Unit>of()) {
      pause.run();
      List<Pod> victims = evictions.announcedVictimsOf(asker);
      Clearance fewer =
          victims.isEmpty()
              ? null
              : secondLooks
                  .find(
                      asker,
                      () ->
                          Optional.ofNullable(
                              world
                                  .state()
                                  .nodeHolds()
                                  .asPlaced(asker, () -> look.withFewerVictims(asker, victims))),
                      Optional::isPresent)
                  .flatMap(found -> found)
                  .orElse(null);
      if (fewer != null) {
        keeper.withdraw(asker);
        apply(asker, new Verdict.Placed(fewer));
        spared = true;
      }
    }
    return spared;
  }

  /** Returns whether a later unit's victims or holds might overturn an earlier unit's refusal. */
  private boolean planInTurn(List<Unit> restless, Runnable pause) {
    Map<@Nullable Unit, Set<Pod>> marked = marks.byAsker();
    Map<Likeness, Verdict.Refused> refusals = new HashMap<>();
    PriorityQueue<Unit> queue = new PriorityQueue<>(Waitlist.IN_TURN);
    Set<Unit> queued = new HashSet<>();
    Stream.concat(waitlist.take().stream(), restless.stream())
        .filter(queued::add)
        .forEach(queue::add);
    boolean anyRefused = false;
    boolean overturnable = false;
    while (!queue.isEmpty()) {
      pause.run();
      Unit unit = queue.remove();
      queued.remove(unit);
      boolean wasUnplaced = unit.anyPod(pod -> pod.node() == null);
      if (!world.guarded(unit.workload(), () -> plan(unit, marked, refusals))) {
        keeper.withdraw(unit);
        apply(unit, Verdict.Refused.because(Reason.FAULT, ""));
      }
      boolean refused = unit.anyPod(pod -> pod.node() == null);
      overturnable |= anyRefused && wasUnplaced && !refused;
      anyRefused |= refused;
      // Those that it displaced rank below it, and so still get their turn.
      waitlist.take().stream().filter(queued::add).forEach(queue::add);
    }
    return overturnable && !(marked.isEmpty() && evictions.askers().isEmpty());
  }

  private void plan(
      Unit unit, Map<@Nullable Unit, Set<Pod>> marked, Map<Likeness, Verdict.Refused> refusals) {
    List<Pod> pods = unit.unplacedPods();
    if (pods.isEmpty()) {
      waitlist.remove(unit);
      moveToFreeRoom(unit);
      return;
    }
    Verdict barred = planner.barred(unit, pods);
    Optional<Verdict> verdict =
        barred != null
            ? Optional.of(barred)
            : byRank.find(
                unit, () -> search(unit, pods, marked, refusals), Verdict.Placed.class::isInstance);
    verdict.ifPresentOrElse(found -> apply(unit, found), () -> waitlist.searchLater(unit));
  }

  private Verdict search(
      Unit unit,
      List<Pod> pods,
      Map<@Nullable Unit, Set<Pod>> marked,
      Map<Likeness, Verdict.Refused> refusals) {
    Likeness likeness = likenessOf(unit, pods);
    Verdict.Refused alike = refusals.get(likeness);
    if (alike != null && unit.rank() <= alike.trueAbove()) {
      return alike;
    }
    // Marks that are for nobody still have their notice running, so any asker tries them first.
    Set<Pod> noticed = marked.getOrDefault(unit, marked.getOrDefault(null, Set.of()));
    Verdict verdict = planner.plan(unit, pods, noticed);
    if (slowExits.shortenFor(unit, pods, verdict)) {
      verdict = planner.plan(unit, pods, noticed);
    }
    verdict = slowExits.explained(unit, pods, verdict);
    if (verdict instanceof Verdict.Refused refused) {
      refusals.put(likeness, refused);
      return refused;
    }
    refusals.clear();
    return new WorkersRoom(world, unit)
        .judge((Verdict.Placed) verdict, () -> planner.inFreeRoom(unit, pods));
  }

  private Likeness likenessOf(Unit unit, List<Pod> pods) {
    return new Likeness(
        Shape.count(pods, world.state().index()),
        unit.account(),
        unit.priority(),
        unit.isEntitled(),
        planner.mayEvict(unit),
        Guests.mayInclude(unit, world),
        unit.workload().isBackingOff(world.now()),
        unit.failsToBind(),
        world.state().nodeHolds().overrunsAgainst(unit),
        unit.limitHold(),
        world.state().nodeHolds().against(unit),
        unit.reservation());
  }

  private void moveToFreeRoom(Unit unit) {
    List<Pod> pods =
        unit.podsWhere(pod -> pod.hold() != null && !pod.hasReached(Hold.Stage.PASSED));
    // Calling its eviction off could take that free room away again, and so on for ever.
    if (unit.eviction() == Unit.Eviction.ANNOUNCED
        || unit.hasStayingVictims()
        || pods.stream().allMatch(pod -> pod.hasReached(Hold.Stage.ROOM_FREE))) {
      return;
    }
    freeRoom.run(unit, () -> move(unit, pods));
  }

  private boolean move(Unit unit, List<Pod> pods) {
    Map<Pod, Node> nodes;
    try (Trial trial = world.ledger().trial()) {
      pods.forEach(pod -> trial.setHold(pod, null));
      nodes = world.placer().place(pods, Horizon.NOW);
    }
    if (nodes == null || nodes.equals(Placer.nodesOf(pods))) {
      return false;
    }
    holds.release(unit);
    holds.grant(unit, nodes);
    reporter.held(nodes, false);
    return true;
  }

  private void apply(Unit unit, Verdict verdict) {
    if (verdict instanceof Verdict.Refused refused) {
      waitlist.refuse(unit, refused.refusal(), refused.blockedBy());
    } else if (verdict instanceof Verdict.Placed placed) {
      Clearance clearance = placed.clearance();
      for (Unit overtaken : clearance.overtaken()) {
        keeper.displace(overtaken);
        evictions.forget(overtaken);
      }
      clearance.victims().stream()
          .filter(victim -> victim.anyPod(Pod::isWaiting) && victim.leftOut() == null)
          .forEach(keeper::displace);
      if (!clearance.victims().isEmpty()) {
        evictions.announce(unit, clearance);
        byRank.keepTurn(unit);
      }
      holds.grant(unit, clearance.nodes());
      reporter.held(
          clearance.nodes(), !clearance.victims().isEmpty() || !clearance.overtaken().isEmpty());
      waitlist.remove(unit);
    }
  }

  /** Records whom the refused units would evict in Enforce mode, and leaves all as it was. */
  void observe() {
    world.ranking().refresh(() -> {});
    Set<Likeness> hopeless = new HashSet<>();
    try (Trial trial = world.ledger().trial()) {
      for (Unit unit :
          waitlist.refusedUnits().stream().sorted(Comparator.comparingInt(Unit::rank)).toList()) {
        List<Pod> pods = unit.unplacedPods();
        if (planner.barred(unit, pods) == null && planner.mayEvict(unit)) {
          world.guarded(
              unit.workload(),
              () ->
                  observations
                      .find(unit, () -> clearanceFor(unit, pods, hopeless), Optional::isPresent)
                      .flatMap(found -> found)
                      .ifPresent(clearance -> observe(unit, clearance, trial)));
        }
      }
    }
  }

  private Optional<Clearance> clearanceFor(Unit unit, List<Pod> pods, Set<Likeness> hopeless) {
    Likeness likeness = likenessOf(unit, pods);
    if (hopeless.contains(likeness)) {
      return Optional.empty();
    }
    Map<Pod, Node> free = planner.inFreeRoom(unit, pods);
    Ask ask = planner.ask(unit, pods);
    Clearance clearance =
        free != null
            ? Verdict.Placed.inFreeRoom(free).clearance()
            : VictimSearch.find(ask, Limits.ANY_VICTIM);
    if (clearance == null) {
      planner.reviewAtMaturity(ask);
      hopeless.add(likeness);
    }
    return Optional.ofNullable(clearance);
  }

  private void observe(Unit unit, Clearance clearance, Trial trial) {
    reporter.wouldEvict(unit, clearance);
    Stream.concat(clearance.overtaken().stream(), clearance.victims().stream())
        .flatMap(taken -> taken.waitingPods().stream())
        .forEach(pod -> trial.setHold(pod, null));
    clearance.victimPods().forEach(pod -> trial.condemn(pod, unit));
    clearance.nodes().forEach(trial::hold);
  }
}
