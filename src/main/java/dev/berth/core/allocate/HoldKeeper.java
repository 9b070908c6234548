package dev.berth.core.allocate;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.model.Resources;
import dev.berth.core.partitions.Guests;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Turn;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps holds true to the cluster: drops those that lost their room, and clears those that got it.
 */
public final class HoldKeeper {
  private static final Comparator<Pod> BY_CLAIM =
      Comparator.comparing((Pod pod) -> requireNonNull(pod.hold()).stage())
          .reversed()
          .thenComparing(pod -> pod.unit().eviction() == Eviction.Stage.NONE)
          .thenComparing(pod -> !requireNonNull(pod.node()).leavingFor(pod.unit()).isEmpty())
          .thenComparingLong(pod -> requireNonNull(pod.hold()).sequence());

  private final ClusterState state;
  private final QueueTree queues;
  private final Outbox outbox;
  private final Book book;
  private final Holds holds;
  private final Reporter reporter;
  private final Guests guests;
  private final Comparator<Unit> unitsByClaim;
  private final Set<Node> intruded = new HashSet<>();

  public HoldKeeper(
      ClusterState state,
      QueueTree queues,
      Outbox outbox,
      Book book,
      Holds holds,
      Evictions evictions,
      Reporter reporter,
      Guests guests) {
    this.state = state;
    this.queues = queues;
    this.outbox = outbox;
    this.book = book;
    this.holds = holds;
    this.reporter = reporter;
    this.guests = guests;
    unitsByClaim =
        Comparator.comparing((Unit unit) -> unit.eviction() == Eviction.Stage.NONE)
            .thenComparing(evictions::awaitsVictims);
  }

  /** An unmanaged pod has come to the node since the last repair. */
  public void noteIntruderOn(Node node) {
    intruded.add(node);
  }

  /** Looks at every node that has changed, and at every unit that is waiting for its room. */
  public void repair() {
    do {
      Set<Unit> tested = new HashSet<>();
      state.changes().takeNodes().forEach(node -> repair(node, tested));
      List<Unit> lastFirst = unclearedInOrderOfClaim();
      Collections.reverse(lastFirst);
      for (Unit unit : lastFirst) {
        if (hasLostItsPlace(unit)) {
          book.replan(unit);
        }
      }
    } while (state.changes().hasNodes());
    intruded.clear();
  }

  private void repair(Node node, Set<Unit> tested) {
    List<Pod> lastFirst = state.changes().takeDisturbance(node) ? inOrderOfClaim(node) : List.of();
    Collections.reverse(lastFirst);
    for (Pod pod : lastFirst) {
      if (pod.hold() != null
          && !pod.hasReached(Hold.Stage.PASSED)
          && !stillFits(pod, node, tested.add(pod.unit()))) {
        reportLoss(pod, node);
        book.replan(pod.unit());
      }
    }
    shareOutFreeRoom(node);
  }

  /** Any other loss is part of planning, as when a review spares the victims that made the room. */
  private void reportLoss(Pod pod, Node node) {
    if (!new Fit(pod, state, FitContext.SOON).allows(node)) {
      outbox.holdLost(HoldLoss.NODE_CHANGED);
    } else if (intruded.contains(node)) {
      outbox.holdLost(HoldLoss.ROOM_TAKEN);
    }
  }

  private boolean stillFits(Pod pod, Node node, boolean firstOfItsUnit) {
    Fit fit = Fit.ofMember(pod, firstOfItsUnit, state, FitContext.SOON);
    return fit.allows(node)
        && guests.mayKeep(pod, node)
        && pod.footprint().fitsIn(node.roomSoon().plus(pod.footprint()))
        && fit.getsAlongOn(node);
  }

  private boolean hasLostItsPlace(Unit unit) {
    List<Pod> pods = unit.waitingPods();
    Resources request = Unit.requestsOf(pods);
    return queues.blocking(unit.account(), account -> account.planned().minus(request), request)
            != null
        || queues.blocksGuests(
            pods,
            host ->
                host.planned()
                    .minus(
                        Unit.requestsOf(
                            unit.podsWhere(pod -> pod.isWaiting() && pod.countsIn(host)))))
        || isAnyRepelled(pods, FitContext.SOON);
  }

  private boolean isAnyRepelled(List<Pod> members, FitContext context) {
    List<Pod> held =
        members.stream()
            .filter(pod -> pod.hold() != null && !pod.hasReached(Hold.Stage.PASSED))
            .toList();
    return held.stream()
        .anyMatch(
            pod ->
                !Fit.ofMember(pod, pod.equals(held.get(0)), state, context)
                    .getsAlongOn(requireNonNull(pod.node())));
  }

  /** Room that comes free goes to the hold whose victim left it, and is kept for that hold. */
  private void shareOutFreeRoom(Node node) {
    Resources free = node.allocatable().minus(node.present());
    Map<Unit, Resources> onItsWay = new HashMap<>();
    for (Pod pod : inOrderOfClaim(node)) {
      if (pod.hasReached(Hold.Stage.PASSED)
          || (pod.footprint().fitsIn(free)
              && state.volumes().awaitedBy(pod) == null
              && state.devices().awaitedBy(pod) == null)) {
        free = free.minus(pod.footprint());
        if (!pod.hasReached(Hold.Stage.ROOM_FREE)) {
          holds.advance(pod, Hold.Stage.ROOM_FREE);
        }
      } else {
        Resources coming = onItsWay.computeIfAbsent(pod.unit(), node::leavingFor);
        free = free.minus(pod.footprint().shortfallIn(coming));
        onItsWay.put(pod.unit(), coming.minus(pod.footprint()).atLeastZero());
        holds.markUncleared(pod.unit());
        holds.advance(pod, Hold.Stage.AWAITING_ROOM);
      }
    }
  }

  private static List<Pod> inOrderOfClaim(Node node) {
    List<Pod> pods = new ArrayList<>(node.heldPods());
    pods.sort(BY_CLAIM);
    return pods;
  }

  private List<Unit> unclearedInOrderOfClaim() {
    List<Unit> units = new ArrayList<>(holds.uncleared());
    units.sort(unitsByClaim);
    return units;
  }

  /** Lets each unit start whose room is all free, on its nodes and under its maximum. */
  public void clear() {
    for (Unit unit : unclearedInOrderOfClaim()) {
      if (isClear(unit)) {
        holds.markCleared(unit);
      } else if (!holds.isUnderFlight(unit)) {
        reporter.waiting(unit, holds.refusalOf(unit));
      }
    }
  }

  private boolean isClear(Unit unit) {
    List<Pod> pods = unit.podsWhere(pod -> pod.isWaiting() && !pod.hasReached(Hold.Stage.CLEARED));
    return unit.eviction() != Eviction.Stage.ANNOUNCED
        && !unit.isStandIn()
        && !holds.isEarly(unit)
        && pods.stream().allMatch(pod -> pod.hasReached(Hold.Stage.ROOM_FREE))
        && !isAnyRepelled(pods, FitContext.NOW)
        && pods.stream().allMatch(pod -> Turn.hasComeFor(pod, requireNonNull(pod.node()), state))
        && queues.blocking(unit.account(), Account::presentOrCleared, Unit.requestsOf(pods)) == null
        && !queues.blocksGuests(pods, Account::presentOrCleared)
        && !(unit.isBoundToPlan() && holds.isUnderFlight(unit));
  }
}
