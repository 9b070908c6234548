package dev.berth.core.eviction;

import dev.berth.core.decision.Reason;
import dev.berth.core.state.graph.LimitHold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How room is made for an asker.
 *
 * @param nodes where its pods go
 * @param victims running units to evict, with each gang after its extras
 * @param overtaken units whose holds it takes over
 * @param borrows whether its queue will be borrowing once it is placed
 * @param destinations for a move, where each victim's replacement gets room; else empty
 * @param overdue the victims that go whatever their budgets say, since budgetDeadline has passed
 */
public record Clearance(
    Map<Pod, Node> nodes,
    List<Unit> victims,
    List<Unit> overtaken,
    boolean borrows,
    Map<Pod, Node> destinations,
    Set<Unit> overdue) {

  public Clearance(
      Map<Pod, Node> nodes, List<Unit> victims, List<Unit> overtaken, boolean borrows) {
    this(nodes, victims, overtaken, borrows, Map.of(), Set.of());
  }

  public static Clearance byMoving(Map<Pod, Node> nodes, Map<Pod, Node> destinations) {
    List<Unit> victims = destinations.keySet().stream().map(Pod::unit).toList();
    return new Clearance(nodes, victims, List.of(), false, destinations, Set.of());
  }

  public List<Pod> victimPods() {
    return victims.stream().flatMap(unit -> unit.pods().stream()).filter(Pod::isBound).toList();
  }

  /** Makes the room and gives it to the asker, within the trial. */
  public void applyIn(Trial trial, Unit asker) {
    Stream.concat(overtaken.stream(), victims.stream())
        .flatMap(taken -> taken.waitingPods().stream())
        .forEach(pod -> trial.setHold(pod, null));
    victimPods().forEach(pod -> trial.condemn(pod, asker));
    destinations.forEach(trial::keepRoom);
    nodes.forEach(trial::hold);
  }

  /** The best rank among the units that give way. */
  public int highestRank() {
    return Stream.concat(victims.stream(), overtaken.stream())
        .mapToInt(Unit::rank)
        .min()
        .orElse(Unit.UNRANKED);
  }

  /** The rule under which this unit is evicted. */
  public Reason reasonFor(Unit asker, Unit victim) {
    if (!destinations.isEmpty()) {
      return Reason.MOVE;
    }
    if (overdue.contains(victim)) {
      return Reason.BUDGET_DEADLINE;
    }
    if (!victim.isEntitled() && victim.anyPod(pod -> overruns(pod, asker))) {
      return Reason.OVERRUN;
    }
    if (!victim.account().partition().equals(asker.account().partition())) {
      return Reason.GUEST;
    }
    boolean apart =
        asker.isEntitled() && !Objects.equals(asker.reservation(), victim.reservation());
    if (victim.account().equals(asker.account())) {
      if (!apart) {
        return Reason.PRIORITY;
      }
      return asker.isBooked() ? Reason.BOOKED : Reason.RECLAIM;
    }
    if (asker.isBooked()) {
      return Reason.BOOKED;
    }
    return borrows ? Reason.FAIR_SHARE : Reason.RECLAIM;
  }

  private static boolean overruns(Pod pod, Unit asker) {
    LimitHold limit = asker.limitHold();
    if (limit != null && limit.overruns().contains(pod.unit())) {
      return true;
    }
    Node node = pod.node();
    NodeHold hold = node == null ? null : node.nodeHold();
    return hold != null && hold.holder().equals(asker) && hold.overruns().contains(pod.unit());
  }
}
