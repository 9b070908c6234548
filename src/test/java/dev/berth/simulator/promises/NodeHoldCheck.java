package dev.berth.simulator.promises;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.report.PlanSnapshot.HeldNode;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which nodes to hold is the planner's choice. This judges all that follows from that choice. */
final class NodeHoldCheck {
  private static final Duration TOLERANCE = Duration.ofSeconds(5);

  private final Knowledge known;

  NodeHoldCheck(Knowledge known) {
    this.known = known;
  }

  /** Whether the unit may use the node even as a last resort. */
  boolean isOpenTo(Unit unit, String node) {
    return !keepsOff(known.plan, unit, node) || known.ranking().isEntitled(unit);
  }

  /** Whether no node hold kept the unit off the node at any moment of the last step. */
  boolean wasOpenThroughout(Unit unit, String node) {
    return !keepsOff(known.plan, unit, node) && !keepsOff(known.before, unit, node);
  }

  private boolean keepsOff(PlanSnapshot plan, Unit unit, String node) {
    HeldNode held = plan.heldNodes().get(node);
    Unit holder = held == null ? null : known.census().unitOf(held.holder());
    if (held == null || holder == null || holder.equals(unit)) {
      return false;
    }
    if (held.cause() == NodeHold.Cause.ARRIVAL) {
      // The gang's last node may come at any moment, so there is no backfill.
      return !((known.ranking().isEntitled(unit)
              || (unit.queue.equals(holder.queue) && unit.priority > holder.priority))
          && outranks(unit, holder));
    }
    return !outranks(unit, holder)
        && !isEndedBy(unit, held.neededAt())
        && !unit.waiting().stream().allMatch(pod -> endsBy(pod, held.neededAt()));
  }

  private boolean isEndedBy(Unit unit, @Nullable Instant time) {
    return time != null
        && TimeLimitCheck.enforcedIn(known, unit.queue)
            .filter(limit -> !known.now().plus(limit).isAfter(time))
            .isPresent();
  }

  private boolean outranks(Unit first, Unit second) {
    return !known.census().obstaclesOf(second).isEmpty()
        || known.ranking().placeOf(first) < known.ranking().placeOf(second);
  }

  private boolean endsBy(PodInfo pod, @Nullable Instant time) {
    Instant end = endOf(pod);
    return time != null && end != null && !end.isAfter(time);
  }

  private @Nullable Instant endOf(PodInfo pod) {
    Duration runtime = Durations.parse("", pod.annotations().get(Keys.EXPECTED_RUNTIME));
    return runtime == null ? null : startOf(pod).plus(runtime);
  }

  private Instant startOf(PodInfo pod) {
    return Objects.requireNonNullElse(pod.status().runningSince(), known.now());
  }

  /** Whether it began in room that the starving asker needs, and has outlived its runtime. */
  boolean overruns(Unit victim, Unit asker) {
    for (PodInfo pod : victim.bound()) {
      HeldNode held = known.plan.heldNodes().get(Pods.nodeOf(pod));
      if (held != null
          && asker.equals(known.census().unitOf(held.holder()))
          && Stream.of(held.since(), starvesAt(asker))
              .anyMatch(from -> isLate(pod, from, victim, asker))) {
        return true;
      }
    }
    return false;
  }

  /** The same under a maximum, where the asker may or may not be the one that holds the room. */
  boolean mayOverrun(Unit victim, Unit asker) {
    return overruns(victim, asker)
        || (victim.bound().stream().anyMatch(pod -> isLate(pod, starvesAt(asker), victim, asker))
            && new LimitHoldCheck(known).isUnderTheMaximumOf(asker, victim));
  }

  private boolean isLate(PodInfo pod, Instant from, Unit victim, Unit asker) {
    return endsBy(pod, known.now().minus(TOLERANCE))
        && !startOf(pod).isBefore(from.truncatedTo(ChronoUnit.SECONDS))
        && outranks(asker, victim)
        && !known.ranking().isEntitled(victim);
  }

  Instant starvesAt(Unit unit) {
    return unit.waiting().stream()
        .map(PodInfo::createdAt)
        .max(Comparator.naturalOrder())
        .orElse(known.now())
        .plus(known.facts.policy().starvation().after());
  }

  /** No pod is given room on a node that is held against it. */
  void checkNewHolds() {
    if (known.plan.heldNodes().isEmpty()) {
      return;
    }
    List<Seat> earlier = known.holds(known.before);
    for (Seat seat : known.holds(known.plan)) {
      Unit unit = known.census().unitOf(seat.uid());
      HeldNode held = known.plan.heldNodes().get(seat.node());
      if (unit != null
          && held != null
          && held.equals(known.before.heldNodes().get(seat.node()))
          && !earlier.contains(seat)) {
        Promise.WHERE_TO_PLACE.require(
            isOpenTo(unit, seat.node()), () -> seat + " is on a node that is held: " + held);
      }
    }
  }

  /** Each holder waits and could use its nodes, and they are within the bound. */
  void checkAtRest() {
    for (Map.Entry<String, HeldNode> entry : known.plan.heldNodes().entrySet()) {
      Unit holder = known.census().unitOf(entry.getValue().holder());
      Promise.TRUE_REASONS.require(
          holder != null && !holder.waiting().isEmpty(), () -> entry + " is held for nobody");
      if (holder != null
          && entry.getValue().cause() == NodeHold.Cause.STARVATION
          && isRefused(holder)) {
        checkHoldOf(holder);
      }
    }
  }

  private boolean isRefused(Unit unit) {
    return unit.waiting().stream()
        .noneMatch(pod -> known.plan.holds().containsKey(pod.ref().uid()));
  }

  private void checkHoldOf(Unit holder) {
    Promise.TRUE_REASONS.require(
        new Room(known.facts, known.bound(pod -> !pod.managed() || staysWith(holder, pod)))
            // Its affinity and its spread may rest on pods that stay.
            .reading(
                PeerFilters.dependOnOrder(holder.waiting().get(0))
                    ? Reading.APART
                    : Reading.POSSIBLE)
            .fits(holder.waiting(), node -> holder.equals(holderOf(node))),
        () -> holder + " would not fit on the nodes that are held for it");
    Resources whole = offeredBy(known.facts.nodes().stream().filter(NodeInfo::schedulable));
    Resources held =
        offeredBy(known.facts.nodes().stream().filter(node -> isHeldAtOrAbove(node, holder)));
    StarvationRule rule = known.facts.policy().starvation();
    boolean isFirst =
        known.facts.nodes().stream()
            .filter(node -> isHeldAtOrAbove(node, holder))
            .filter(
                node ->
                    holder.waiting().stream()
                        .anyMatch(
                            pod -> Room.empty(known.facts).fits(List.of(pod), node.name()::equals)))
            .map(node -> requireNonNull(holderOf(node.name())))
            .allMatch(other -> other.equals(holder) || !isRefused(other));
    int most = isFirst && !rule.boundsTheFirst() ? 100 : rule.maxHeldPercent();
    for (String name : Unit.requestsOf(holder.waiting()).names()) {
      Promise.LIMITS_ON_HARM.require(
          100 * held.get(name) <= most * whole.get(name),
          () -> "(%s) of (%s) is held, which is above %d%%".formatted(held, whole, most));
    }
  }

  /** An extra pod does not wait for its gang to end, so that takes room and counts in its rules. */
  private static boolean staysWith(Unit holder, PodInfo pod) {
    return holder.pods.contains(pod) || (holder.gang != null && holder.gang.pods.contains(pod));
  }

  private boolean isHeldAtOrAbove(NodeInfo node, Unit unit) {
    HeldNode held = known.plan.heldNodes().get(node.name());
    Unit holder = holderOf(node.name());
    return held != null
        && holder != null
        && held.cause() == NodeHold.Cause.STARVATION
        && (holder.equals(unit) || outranks(holder, unit));
  }

  private @Nullable Unit holderOf(String node) {
    HeldNode held = known.plan.heldNodes().get(node);
    return held == null ? null : known.census().unitOf(held.holder());
  }

  private Resources offeredBy(Stream<NodeInfo> nodes) {
    return nodes.map(known.facts::offeredBy).reduce(Resources.NONE, Resources::plus);
  }
}
