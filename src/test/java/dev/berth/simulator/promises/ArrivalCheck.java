package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.report.PlanSnapshot.HeldNode;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.simulator.cluster.Seat;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges, at rest, which new nodes are held for gangs, and which are marked against scale-down. */
final class ArrivalCheck {
  private static final Set<Reason> CURED_BY_NODES =
      Set.of(Reason.TOO_BIG, Reason.NO_MATCHING_NODE, Reason.NO_ROOM);

  private final Knowledge known;
  private final List<Seat> seats;

  ArrivalCheck(Knowledge known) {
    this.known = known;
    seats = known.bound(pod -> true);
    seats.addAll(known.holds(known.plan));
  }

  void check() {
    for (NodeInfo node : known.facts.nodes()) {
      Unit holder = holderOf(node.name());
      if (holder != null) {
        checkHeld(node, holder);
      }
      checkMarks(node, holder != null);
    }
    known.census().units().stream()
        .filter(this::isPlainAndLacksRoom)
        .forEach(this::checkNoneMissed);
  }

  private void checkHeld(NodeInfo node, Unit holder) {
    Promise.LIMITS_ON_HARM.require(
        holder.isGang()
            && CURED_BY_NODES.containsAll(known.census().obstaclesOf(holder))
            && isRecent(node.createdAt())
            && arrivalsFor(holder).anyMatch(node::equals)
            && known.facts.nodes().stream().filter(it -> holder.equals(holderOf(it.name()))).count()
                <= holder.waiting().size(),
        () -> "%s has no claim to the new node %s".formatted(holder, node.name()));
  }

  private void checkMarks(NodeInfo node, boolean held) {
    boolean enabled = known.facts.policy().autoscaling().preventScaleDown();
    boolean awaitsPods =
        known.plan.holds().values().stream().anyMatch(hold -> hold.node().equals(node.name()));
    Promise.RESTARTS_LOSE_NOTHING.require(
        (enabled && held)
            ? node.marks().isComplete()
            : node.marks().ours().isEmpty() || (enabled && awaitsPods),
        () -> "%s is %s, and has %s".formatted(node.name(), held ? "held" : "free", node.marks()));
  }

  /** With like members that are indifferent to each other, any node that takes one is of use. */
  private boolean isPlainAndLacksRoom(Unit unit) {
    if (!unit.isGang() || unit.waiting().isEmpty()) {
      return false;
    }
    PodInfo first = unit.waiting().get(0);
    Refusal refusal = known.plan.waits().get(first.ref().uid());
    return refusal != null
        && CURED_BY_NODES.contains(refusal.reason())
        && known.shares().allows(unit.queue, seats, Unit.requestsOf(unit.waiting()))
        && unit.waiting().stream()
            .allMatch(
                pod ->
                    pod.spec().equals(first.spec())
                        && Set.of(Keys.MIN_PODS).containsAll(pod.annotations().keySet()));
  }

  private void checkNoneMissed(Unit gang) {
    if (!arrivalsFor(gang).allMatch(node -> isRecent(node.createdAt()))
        || new Room(known.facts, seats).fits(gang.waiting(), node -> gang.equals(holderOf(node)))) {
      return;
    }
    for (NodeInfo node : arrivalsFor(gang).toList()) {
      Promise.TRUE_REASONS.require(
          known.plan.heldNodes().containsKey(node.name())
              || !new Room(known.facts, seats)
                  .fits(gang.waiting().subList(0, 1), node.name()::equals),
          () -> "%s needs the new node %s, which is not held".formatted(gang, node.name()));
    }
  }

  private Stream<NodeInfo> arrivalsFor(Unit gang) {
    Instant since =
        gang.waiting().stream()
            .map(PodInfo::createdAt)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    Room empty = Room.empty(known.facts);
    return known.facts.nodes().stream()
        .filter(node -> node.createdAt().isAfter(since))
        .filter(
            node ->
                gang.waiting().stream().anyMatch(pod -> empty.admits(new Seat(pod, node.name()))));
  }

  private boolean isRecent(Instant time) {
    return known.now().isBefore(time.plus(known.facts.policy().autoscaling().holdFor()));
  }

  private @Nullable Unit holderOf(String node) {
    HeldNode held = known.plan.heldNodes().get(node);
    return held == null || held.cause() != NodeHold.Cause.ARRIVAL
        ? null
        : known.census().unitOf(held.holder());
  }
}
