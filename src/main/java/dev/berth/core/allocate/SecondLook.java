package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.book.Holds;
import dev.berth.core.eviction.Asks;
import dev.berth.core.eviction.BudgetWaiver;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the victims that an asker can do without after all, because the victims of an asker that
 * was planned later free more than that one needs.
 */
final class SecondLook {

  private final ClusterState state;
  private final Asks asks;
  private final Book book;
  private final Holds holds;
  private final Evictions evictions;
  private final FreeRoom freeRoom;
  private final TurnsToTake turns;

  // For the asker in hand. It is set before that asker loses its holds in the trial.
  private FitContext context = FitContext.SOON;

  SecondLook(
      ClusterState state,
      QueueTree queues,
      Asks asks,
      Book book,
      Holds holds,
      Evictions evictions,
      FreeRoom freeRoom) {
    this.state = state;
    this.asks = asks;
    this.book = book;
    this.holds = holds;
    this.evictions = evictions;
    this.freeRoom = freeRoom;
    turns = new TurnsToTake(state, queues, book, evictions);
  }

  /** A plan for the asker that spares one or more of its victims, or null. It changes nothing. */
  @Nullable Clearance withFewerVictims(Unit asker, List<Pod> victims) {
    context = FitContext.SOON.regarding(state.nodeHolds().regardOfPlaced(asker));
    List<Pod> pods = asker.podsWhere(pod -> pod.hold() != null);
    Set<Unit> units = victims.stream().map(Pod::unit).collect(Collectors.toSet());
    List<Unit> countedOn = units.stream().filter(unit -> turns.restOn(unit, asker, units)).toList();
    List<Unit> sparable =
        units.stream()
            .filter(unit -> !losesItsLeader(unit) && !countedOn.contains(unit))
            .sorted(Comparator.comparingInt(Unit::rank))
            .toList();
    try (Trial trial = state.ledger().trial()) {
      pods.forEach(pod -> trial.setHold(pod, null));
      int start = trial.savepoint();
      for (Unit spared : sparable) {
        Map<Pod, Node> nodes = without(spared, asker, pods, trial);
        if (nodes != null && spared.anyPod(pod -> pod.destination() != null)) {
          return stillMoving(victims, nodes);
        }
        if (nodes != null) {
          int withRest = trial.savepoint();
          victims.stream().filter(Pod::isVictim).forEach(trial::spare);
          Set<Unit> rest = new HashSet<>(units);
          rest.remove(spared);
          Clearance fewer = plan(asker, pods, rest);
          if (fewer == null
              || sparesOneInTheWay(asker, fewer, rest)
              || leavesOneBehind(fewer, rest)
              || !fewer.victims().containsAll(countedOn)) {
            fewer = confirm(asker, pods, rest, nodes);
          }
          if (fewer == null) {
            trial.undoTo(withRest);
            fewer = withFewestOf(rest, countedOn, asker, nodes, trial);
          }
          if (fewer != null) {
            return fewer;
          }
        }
        trial.undoTo(start);
      }
      return null;
    }
  }

  /** No rule of a move counts the victims together, so any of them may go without the others. */
  private static Clearance stillMoving(List<Pod> victims, Map<Pod, Node> nodes) {
    Map<Pod, Node> destinations = new LinkedHashMap<>();
    victims.stream()
        .filter(Pod::isVictim)
        .forEach(pod -> destinations.put(pod, Objects.requireNonNull(pod.destination())));
    return Clearance.byMoving(nodes, destinations);
  }

  /**
   * Spares the unit in the trial. Null if the asker, or a better unit, cannot do without its room.
   */
  private @Nullable Map<Pod, Node> without(Unit spared, Unit asker, List<Pod> pods, Trial trial) {
    spared.podsWhere(Pod::isVictim).forEach(trial::spare);
    Map<Pod, Node> nodes =
        spared.anyPod(SecondLook::isInTheWayOfItsBetters)
            ? null
            : freeRoom.find(asker, pods, context);
    return nodes == null || repelsItsBetters(spared) ? null : nodes;
  }

  /** Extras that went with their gang may be too many to be fair victims by themselves. */
  private @Nullable Clearance withFewestOf(
      Set<Unit> victims, List<Unit> countedOn, Unit asker, Map<Pod, Node> nodes, Trial trial) {
    List<Pod> pods = List.copyOf(nodes.keySet());
    Set<Unit> needed = new HashSet<>(victims);
    Map<Pod, Node> placement = nodes;
    for (Unit unit : victims.stream().sorted(Comparator.comparingInt(Unit::rank)).toList()) {
      int before = trial.savepoint();
      Map<Pod, Node> found =
          losesItsLeader(unit) || countedOn.contains(unit)
              ? null
              : without(unit, asker, pods, trial);
      if (found == null) {
        trial.undoTo(before);
      } else {
        needed.remove(unit);
        placement = found;
      }
    }
    needed.forEach(unit -> unit.podsWhere(Pod::isVictim).forEach(trial::spare));
    return confirm(asker, pods, needed, placement);
  }

  /**
   * Later askers may have taken from the victims' queues since, which is no reason to evict more.
   */
  private @Nullable Clearance confirm(
      Unit asker, List<Pod> pods, Set<Unit> victims, Map<Pod, Node> nodes) {
    Clearance confirmed = VictimSearch.confirm(asks.of(asker, pods, context), victims, nodes);
    if (confirmed != null) {
      return confirmed;
    }
    try (Trial trial = state.ledger().trial()) {
      book.askers().stream()
          .filter(other -> other.rank() > asker.rank())
          .flatMap(other -> evictions.announcedVictimsOf(other).stream())
          .filter(Pod::isVictim)
          .forEach(trial::spare);
      return VictimSearch.confirm(asks.of(asker, pods, context), victims, nodes);
    }
  }

  private static boolean losesItsLeader(Unit unit) {
    Unit gang = unit.gangAbove();
    Unit driver = unit.driverAbove();
    return (gang != null && gang.anyPod(Pod::isVictim))
        || (driver != null && driver.anyPod(Pod::isVictim));
  }

  /** Another asker may have taken a gang or a driver, and counted on this one to take the rest. */
  private static boolean leavesOneBehind(Clearance plan, Set<Unit> units) {
    return units.stream().anyMatch(unit -> losesItsLeader(unit) && !plan.victims().contains(unit));
  }

  /**
   * Whether another asker, or a unit that outranks the pod, counts on the room that the asker would
   * leave over.
   */
  private static boolean isInTheWayOfItsBetters(Pod pod) {
    Node node = pod.node();
    return node != null
        && node.heldPods().stream()
            .anyMatch(
                held ->
                    isOwedRoomBy(held, pod.unit())
                        && !held.footprint().fitsIn(node.roomSoon().plus(held.footprint())));
  }

  /** The same for isolation, affinity, spread and ports, some of which reach beyond its node. */
  private boolean repelsItsBetters(Unit spared) {
    List<Pod> repelled =
        holds.unpassed().stream()
            .flatMap(unit -> unit.pods().stream())
            .filter(held -> isOwedRoomBy(held, spared) && isRepelled(held))
            .toList();
    try (Trial trial = state.ledger().trial()) {
      spared.podsWhere(Pod::isBound).forEach(pod -> trial.condemn(pod, null));
      return repelled.stream().anyMatch(held -> !isRepelled(held));
    }
  }

  private boolean isRepelled(Pod pod) {
    Hold hold = pod.hold();
    return hold != null && !new Fit(pod, state, FitContext.SOON).getsAlongOn(hold.node());
  }

  private static boolean isOwedRoomBy(Pod held, Unit victim) {
    return held.unit().rank() < victim.rank() || held.unit().eviction() != Eviction.Stage.NONE;
  }

  /** The unit that counts on that one's room would lose its hold, and its victims be spared too. */
  private boolean sparesOneInTheWay(Unit asker, Clearance plan, Set<Unit> units) {
    try (Trial trial = state.ledger().trial()) {
      plan.victimPods().forEach(pod -> trial.condemn(pod, asker));
      return units.stream()
          .anyMatch(
              unit ->
                  unit.anyPod(pod -> !pod.isVictim() && isInTheWayOfItsBetters(pod))
                      || (!unit.anyPod(Pod::isVictim) && repelsItsBetters(unit)));
    }
  }

  /** A full search, since the rules must hold for the smaller set too. */
  private @Nullable Clearance plan(Unit asker, List<Pod> pods, Set<Unit> units) {
    Map<Pod, Node> nodes = freeRoom.find(asker, pods, context);
    return nodes != null
        ? Verdict.Placed.inFreeRoom(nodes).clearance()
        : VictimSearch.find(
            asks.of(asker, pods, context), Limits.only(units).with(BudgetWaiver.earnedBy(asker)));
  }
}
