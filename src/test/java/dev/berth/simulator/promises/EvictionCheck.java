package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges one asker's victims, as the first of them goes: promises 2, 4, 7 and 8. */
final class EvictionCheck {
  private final Knowledge known;
  private final Unit asker;
  private final Set<String> uids = new HashSet<>();
  private final Set<Unit> victims = new LinkedHashSet<>();
  private final List<PodInfo> pods;

  EvictionCheck(Knowledge known, Unit asker, List<PodInfo> pods) {
    this.known = known;
    this.asker = asker;
    this.pods = pods;
    for (PodInfo pod : pods) {
      uids.add(pod.ref().uid());
      Unit unit = known.census().unitOf(pod.ref().uid());
      if (unit != null) {
        victims.add(unit);
      }
    }
  }

  void check() {
    Promise.HOW_TO_EVICT.require(
        known.facts.policy().mode() == Policy.Mode.ENFORCE
            && asker.waiting().stream().allMatch(pod -> pod.spec().mayEvict()),
        () -> asker + " evicts, though its policy or the mode forbids that");
    Promise.LIMITS_ON_HARM.require(
        Victims.budgetsAllow(known, known.deadlines.stillGuarded(asker, pods)),
        () -> "a budget forbids evicting all of " + victims);
    checkGangs();
    if (MoveCheck.isMoved(known, pods.get(0))) {
      new MoveCheck(known).check(asker, pods);
    } else {
      checkWhoMayBeEvicted();
    }
    checkAskerFits();
    new MaintenanceCheck(known).checkAsker(asker, pods);
    if (!known.isTurnedDown(asker)) {
      checkNoneCanBeSpared();
      new FallbackCheck(known).checkAsker(asker);
    }
  }

  private void checkGangs() {
    for (Unit victim : victims) {
      List<PodInfo> together = new ArrayList<>(victim.bound());
      known.census().extrasOf(victim).forEach(extra -> together.addAll(extra.bound()));
      Drivers.workersOf(known, victim).forEach(worker -> together.addAll(worker.bound()));
      Promise.GANGS_WHOLE.require(
          together.stream().allMatch(pod -> isOwnVictim(pod) || isGoingAnyway(pod)),
          () -> "only part of %s is evicted for %s".formatted(victim, asker));
    }
  }

  /** Of the asker's queue, only the holds that surely stood when it was planned count. */
  private void checkWhoMayBeEvicted() {
    List<Seat> least = known.bound(pod -> !isGoingAnyway(pod));
    withoutAsker(known.holdsThroughout()).stream()
        .filter(hold -> known.isReady(hold.uid()) && ranksAbove(hold, asker))
        .forEach(least::add);
    List<Seat> most = known.bound(pod -> !known.isLeaving(pod));

    new Victims(known, asker, least, most, new NodeHoldCheck(known)::mayOverrun)
        .breachBy(victims)
        .ifPresent(breach -> breach.promise().require(false, breach.how()));
  }

  private void checkAskerFits() {
    List<Seat> holds = known.holds(known.plan);
    List<Seat> own = holds.stream().filter(hold -> asker.pods.contains(hold.pod())).toList();
    List<Seat> staying =
        known.bound(pod -> !isOwnVictim(pod) && (known.isStuck(pod) || !isGoingAnyway(pod)));
    staying.addAll(withoutAsker(holds));
    Promise.NO_USELESS_EVICTION.require(
        known.census().obstaclesOf(asker).isEmpty()
            && own.size() == asker.waiting().size()
            && new Room(known.facts, staying).takes(own)
            && isWithinMaximum(staying),
        () -> "%s are evicted for %s, which does not fit as %s".formatted(victims, asker, own));
  }

  private void checkNoneCanBeSpared() {
    for (Unit victim : victims) {
      if (mustGo(victim)) {
        continue;
      }
      List<Seat> staying =
          known.bound(
              pod ->
                  victim.pods.contains(pod)
                      || known.isStuck(pod)
                      || known.isSlowToGo(pod)
                      || !(known.plan.victims().contains(pod.ref().uid()) || known.isLeaving(pod)));
      staying.addAll(withoutAsker(known.holdsAtAnyMoment()));
      Promise.NO_USELESS_EVICTION.require(
          isInTheWayOfItsBetters(victim, staying)
              || keepsABetterAtItsMaximum(victim, staying)
              || !isWithinMaximum(staying)
              || !new Room(known.facts, staying)
                  .fits(
                      asker.waiting(),
                      node -> new NodeHoldCheck(known).wasOpenThroughout(asker, node)),
          () -> "%s evicts %s, and fits without evicting %s".formatted(asker, victims, victim));
    }
  }

  /**
   * Whether its gang or driver is going, or its going may be what lets its queue take from another.
   */
  private boolean mustGo(Unit victim) {
    if (Drivers.losesItsDriver(known, victim)) {
      return true;
    }
    if (victim.gang != null
        && victim.gang.pods.stream().anyMatch(pod -> isOwnVictim(pod) || isGoingAnyway(pod))) {
      return true;
    }
    List<Seat> seats =
        known.bound(pod -> victim.pods.contains(pod) || !(isOwnVictim(pod) || isGoingAnyway(pod)));
    seats.addAll(known.holds(known.plan));
    return known.census().units().stream()
        .anyMatch(
            other ->
                levelsAtWhichItTakes(other, victim)
                    .anyMatch(
                        level ->
                            known
                                    .shares()
                                    .excess(
                                        level,
                                        known.shares().usage(level, seats),
                                        Unit.requestsOf(other.pods))
                                > 0));
  }

  /**
   * The victim's queue, or one above it, where it is compared with a queue that the unit takes
   * from.
   */
  private Stream<String> levelsAtWhichItTakes(Unit unit, Unit victim) {
    Lineage lineage = known.shares().lineage();
    return known.facts.pods().stream()
        .filter(pod -> isGoingAnyway(pod) && goesFor(pod, unit))
        .map(pod -> known.shares().queueOf(pod))
        .filter(queue -> !queue.equals(unit.queue))
        .map(
            queue ->
                unit.queue.equals(victim.queue) ? unit.queue : lineage.branch(unit.queue, queue))
        .filter(lineage.of(victim.queue)::contains);
  }

  /**
   * Whether another asker, or a unit that outranks the victim, has a hold in what the asker leaves
   * over.
   */
  private boolean isInTheWayOfItsBetters(Unit victim, List<Seat> staying) {
    List<String> nodes = victim.bound().stream().map(Pods::nodeOf).toList();
    return staying.stream()
        .filter(
            seat ->
                Pods.isWaiting(seat.pod())
                    && nodes.contains(seat.node())
                    && (ranksAbove(seat, victim) || isAsker(seat)))
        .anyMatch(
            hold ->
                !new Room(known.facts, staying.stream().filter(seat -> !seat.equals(hold)).toList())
                    .takes(List.of(hold)));
  }

  /**
   * That unit's hold would end were the victim spared, so the holds are no picture of that case.
   */
  private boolean keepsABetterAtItsMaximum(Unit victim, List<Seat> staying) {
    List<Seat> others = staying.stream().filter(seat -> !victim.pods.contains(seat.pod())).toList();
    return staying.stream()
        .filter(seat -> Pods.isWaiting(seat.pod()) && ranksAbove(seat, victim))
        .map(hold -> known.census().unitOf(hold.uid()))
        .anyMatch(
            holder ->
                known
                        .shares()
                        .isAboveMaximum(holder.queue, staying, Unit.requestsOf(holder.waiting()))
                    && !known
                        .shares()
                        .isAboveMaximum(holder.queue, others, Unit.requestsOf(holder.waiting())));
  }

  private boolean isWithinMaximum(List<Seat> seats) {
    Shares shares = known.shares();
    return shares.allows(asker.queue, seats, Unit.requestsOf(asker.waiting()));
  }

  private boolean isAsker(Seat hold) {
    Unit holder = known.census().unitOf(hold.uid());
    return known.facts.pods().stream().anyMatch(pod -> goesFor(pod, holder));
  }

  /** A victim has no mark until its asker's dry runs have passed. */
  private boolean goesFor(PodInfo pod, @Nullable Unit unit) {
    return known.askerOf(pod).startsWith(unit + " of ")
        || String.valueOf(unit).equals(known.plan.askers().get(pod.ref().uid()));
  }

  private boolean ranksAbove(Seat hold, Unit unit) {
    Unit holder = known.census().unitOf(hold.uid());
    return holder != null && known.ranking().placeOf(holder) < known.ranking().placeOf(unit);
  }

  private boolean isOwnVictim(PodInfo pod) {
    return uids.contains(pod.ref().uid());
  }

  private boolean isGoingAnyway(PodInfo pod) {
    String uid = pod.ref().uid();
    return !isOwnVictim(pod) && (known.isLeaving(pod) || known.plan.victims().contains(uid));
  }

  private List<Seat> withoutAsker(Collection<Seat> holds) {
    return holds.stream().filter(hold -> !asker.pods.contains(hold.pod())).toList();
  }
}
