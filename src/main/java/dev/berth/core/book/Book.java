package dev.berth.core.book;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.explain.EvictionGrounds;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Invariant;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Owns each unit's {@link UnitState}. Every change of state is a method here, and takes the unit's
 * holds and victims with it.
 */
public final class Book {
  private static final Refusal UNDECIDED = Refusal.of(Reason.PLANNING);
  private static final Duration FIRST_BACK_OFF = Duration.ofSeconds(10);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Holds holds;
  private final Victims condemned;
  private final BorrowingBlocks borrowing;

  // The units in the three states that are listed, in the order in which they came to be.
  private final Set<Unit> leftOut = new LinkedHashSet<>();
  private final Set<Unit> refused = new LinkedHashSet<>();
  private final Set<Unit> evicting = new LinkedHashSet<>();

  private final Set<Unit> toPlan = new LinkedHashSet<>();
  private final Set<Unit> newlyRefused = new LinkedHashSet<>();
  private boolean contested;

  public Book(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Holds holds,
      Victims condemned,
      BorrowingBlocks borrowing) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.holds = holds;
    this.condemned = condemned;
    this.borrowing = borrowing;
  }

  /** The unit is new or has changed. Returns whether it needs room, and so must be admitted. */
  public boolean renew(Unit unit) {
    withdraw(unit);
    boolean needsRoom = unit.anyPod(pod -> pod.node() == null);
    if (needsRoom) {
      enqueue(unit);
    } else {
      retire(unit);
    }
    return needsRoom;
  }

  /** The unit could start on an empty cluster. */
  public void admit(Unit unit) {
    Refusal before = unit.leftOut();
    if (before != null) {
      move(unit, new UnitState.Waiting());
      enqueue(unit);
      // Nearly every gang and claim was incomplete at first, and is as new to the competition as a
      // pod.
      contested |=
          before.reason() != Reason.GANG_INCOMPLETE && before.reason() != Reason.DEVICE_CLAIM;
    }
  }

  public void leaveOut(Unit unit, Refusal refusal) {
    decide(unit, new UnitState.LeftOut(refusal));
  }

  /** {@code blockedBy} are the queues whose budgets keep it from its guarantee. */
  public void refuse(Unit unit, Refusal refusal, Set<Account> blockedBy) {
    Invariant.require(!hasHolds(unit), "a unit that is refused has no holds", unit);
    if (!unit.isAway()) {
      // It is about to go home, and what blocks it there still does.
      borrowing.block(unit, blockedBy);
    }
    if (!(unit.state() instanceof UnitState.Refused before)
        || before.refusal().reason() != refusal.reason()) {
      newlyRefused.add(unit);
    }
    move(unit, new UnitState.Refused(refusal));
  }

  /** The unit keeps whatever refusal it has until the next review. */
  public void postpone(Unit unit) {
    if (unit.state() instanceof UnitState.Waiting) {
      move(unit, new UnitState.Refused(UNDECIDED));
      state.changes().wantReview();
    }
    state.changes().wantReviewToResume();
  }

  /** The unit keeps the refusal that its last whole search came to. */
  public void searchLater(Unit unit) {
    if (refusalOf(unit).reason() == Reason.PLANNING) {
      refuse(unit, Refusal.of(Reason.SEARCHING), Set.of());
    }
  }

  /**
   * Gives the unit its holds, takes those of the units that it overtakes, and announces its
   * victims.
   */
  public void hold(Unit unit, Clearance clearance) {
    for (Unit overtaken : clearance.overtaken()) {
      replan(overtaken);
      forgetEviction(overtaken);
    }
    clearance.victims().stream()
        .filter(victim -> victim.anyPod(Pod::isWaiting) && victim.leftOut() == null)
        .forEach(this::replan);
    if (clearance.victims().isEmpty()) {
      decide(unit, new UnitState.Held());
    } else {
      Map<Pod, Reason> reasons = new LinkedHashMap<>();
      clearance
          .victimPods()
          .forEach(pod -> reasons.put(pod, clearance.reasonFor(unit, pod.unit())));
      Eviction eviction =
          new Eviction(unit, "", reasons, new EvictionGrounds(unit, clearance, queues));
      decide(unit, new UnitState.Evicting(eviction));
      condemned.add(eviction);
      clearance.destinations().forEach(condemned::keepRoom);
    }
    holds.grant(unit, clearance.nodes());
    if (unit.anyPod(pod -> !pod.demand().isFixed())
        && queues.blocking(
                unit.account(),
                level -> level.planned().minus(Unit.requestsOf(unit.waitingPods())),
                Unit.requestsOf(unit.waitingPods()))
            != null) {
      // It got these nodes because its devices count less there.
      clearance.nodes().forEach((pod, node) -> state.devices().pin(pod, node, state));
    }
    Invariant.require(!unit.anyPod(pod -> pod.node() == null), "a unit is placed whole", unit);
  }

  /** The same for a pod whose victims kube-scheduler is about to delete. */
  public void holdAfterPreemption(Pod pod, Node node, List<Pod> victims) {
    Map<Pod, Reason> reasons = new LinkedHashMap<>();
    victims.forEach(victim -> reasons.put(victim, Reason.PRIORITY));
    holdRoomMade(pod.unit(), Map.of(pod, node), reasons);
  }

  /** The same for a moved pod's replacement, whose room is as safe as that of an asker. */
  public void holdAfterMove(Pod replacement, Node node) {
    holdRoomMade(replacement.unit(), Map.of(replacement, node), new LinkedHashMap<>());
  }

  /** Gives the unit its holds, in room whose victims can no longer be spared. */
  public void holdRoomMade(Unit unit, Map<Pod, Node> nodes, Map<Pod, Reason> victims) {
    Eviction eviction = new Eviction(unit, "", victims, null);
    decide(unit, new UnitState.Held());
    condemned.add(eviction);
    unit.setBegunEviction(eviction);
    holds.grant(unit, nodes);
  }

  /** From now on a review no longer calls the asker's eviction off. */
  void beginEviction(Unit asker, Eviction eviction) {
    Invariant.require(
        asker.state().equals(new UnitState.Evicting(eviction))
            && !asker.anyPod(pod -> pod.node() == null),
        "pods are evicted only for a unit that holds their room",
        asker);
    move(asker, new UnitState.Held());
    asker.setBegunEviction(eviction);
  }

  /** The unit has started, is gone, or has lost the room that was made for it. */
  public void forgetEviction(Unit asker) {
    asker.setBegunEviction(null);
    spareVictimsOf(asker);
  }

  /**
   * Takes back what the unit was given and has not used. The caller must then decide on it again.
   */
  public void withdraw(Unit unit) {
    spareVictimsOf(unit);
    holds.release(unit);
    if (hasHolds(unit)) {
      move(unit, new UnitState.Waiting());
    }
  }

  /** Withdraws the unit, and has it planned again in its turn by rank. */
  public void replan(Unit unit) {
    withdraw(unit);
    if (unit.leftOut() == null) {
      enqueue(unit);
      contested = true;
    }
  }

  public Detour beginDetour() {
    return new Detour(state.changes(), holds, condemned);
  }

  /** The unit was to be planned, and turns out to have no pod without a node. */
  public void skip(Unit unit) {
    if (!hasHolds(unit)) {
      decide(unit, new UnitState.Settled());
    }
  }

  /** The unit needs nothing more from the planner. */
  public void retire(Unit unit) {
    holds.release(unit);
    decide(unit, new UnitState.Settled());
    if (!unit.anyPod(Pod::isWaiting)) {
      unit.setBegunEviction(null);
    }
  }

  private void enqueue(Unit unit) {
    contested |= unit.state() instanceof UnitState.Refused;
    // One that is left out stays so until it is admitted.
    if (unit.leftOut() == null) {
      move(unit, new UnitState.Waiting());
    }
    toPlan.add(unit);
  }

  /** The unit stops competing for room. */
  private void decide(Unit unit, UnitState next) {
    spareVictimsOf(unit);
    toPlan.remove(unit);
    leftOut.remove(unit);
    borrowing.block(unit, Set.of());
    move(unit, next);
  }

  private void spareVictimsOf(Unit unit) {
    if (unit.state() instanceof UnitState.Evicting asker) {
      move(unit, new UnitState.Held());
      condemned.reprieve(asker.eviction());
    }
  }

  private void move(Unit unit, UnitState next) {
    unit.setState(next);
    list(unit, leftOut, next instanceof UnitState.LeftOut);
    list(unit, refused, next instanceof UnitState.Refused);
    list(unit, evicting, next instanceof UnitState.Evicting);
  }

  private static void list(Unit unit, Set<Unit> units, boolean belongs) {
    if (belongs) {
      units.add(unit);
    } else {
      units.remove(unit);
    }
  }

  private static boolean hasHolds(Unit unit) {
    return unit.state() instanceof UnitState.Held || unit.state() instanceof UnitState.Evicting;
  }

  /** Stops the workload from evicting for a while, and returns for how long. */
  public Duration backOff(Workload workload) {
    Instant until = workload.evictionBackOff().begin(timers.now(), FIRST_BACK_OFF);
    timers.reviewAt(until);
    return Duration.between(timers.now(), until);
  }

  public void retryRefused() {
    contested |= !refused.isEmpty();
    toPlan.addAll(refused);
  }

  /** Has those of the units that were refused planned again. */
  public void retry(List<Unit> units) {
    List<Unit> again = units.stream().filter(refused::contains).toList();
    contested |= !again.isEmpty();
    toPlan.addAll(again);
    state.changes().wantReviewToResume();
  }

  /** Takes the units to be planned. Each must then be held, refused or planned again. */
  public List<Unit> takeUnplanned() {
    List<Unit> units = List.copyOf(toPlan);
    units.forEach(toPlan::remove);
    contested = false;
    return units;
  }

  /** Those with a new reason. A refusal that a later round has overturned is no news. */
  public List<Unit> takeNewlyRefused() {
    List<Unit> units = List.copyOf(newlyRefused);
    units.forEach(newlyRefused::remove);
    return units.stream().filter(refused::contains).toList();
  }

  /** Whether the order in which the units are planned matters. */
  public boolean isContested() {
    return contested;
  }

  public int unplanned() {
    return toPlan.size();
  }

  public boolean hasRefused() {
    return !refused.isEmpty();
  }

  public List<Unit> unplannedUnits() {
    return List.copyOf(toPlan);
  }

  public List<Unit> refusedUnits() {
    return List.copyOf(refused);
  }

  public List<Unit> leftOutUnits() {
    return List.copyOf(leftOut);
  }

  /** The units whose eviction is announced. */
  public List<Unit> askers() {
    return List.copyOf(evicting);
  }

  /** Why the unit has no holds. */
  public Refusal refusalOf(Unit unit) {
    return requireNonNullElse(unit.state().refusal(), UNDECIDED);
  }

  /** Why a waiting pod may not start, or null if it may. */
  public @Nullable Refusal refusalOf(Pod pod) {
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      return null;
    }
    return pod.hold() != null ? holds.refusalOf(pod.unit()) : refusalOf(pod.unit());
  }
}
