package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Judges each pod that kube-scheduler begins to bind: promises 3, 5 and 7. */
final class PlacementCheck {
  private final Knowledge known;
  private final Facts truth;
  private final MaximumCheck maximums;
  private final Map<String, String> binding;

  /** How many devices kube-scheduler has given each pod, by UID. */
  private final Map<String, Integer> given = new HashMap<>();

  /** The waiting pods for which something was evicted, by UID. */
  private final Set<String> owed = new HashSet<>();

  /**
   * For each moved pod, the owed pods without a hold that ranked below its asker as it was evicted.
   */
  private final Map<PlanSnapshot.Move, Set<String>> outranked = new HashMap<>();

  private final MovedPods moved;

  PlacementCheck(Knowledge known, Facts truth, Map<String, String> binding, MovedPods moved) {
    this.moved = moved;
    this.known = known;
    this.truth = truth;
    this.binding = binding;
    maximums = new MaximumCheck(known);
  }

  void roomIsMadeFor(Unit asker) {
    asker.waiting().forEach(pod -> owed.add(pod.ref().uid()));
    for (PlanSnapshot.Move move : known.plan.moves()) {
      if (known.askerOf(move.pod()).startsWith(asker + " of ")) {
        outranked.put(move, owedBelow(asker));
      }
    }
  }

  private Set<String> owedBelow(Unit asker) {
    return known.census().units().stream()
        .filter(unit -> known.ranking().placeOf(asker) < known.ranking().placeOf(unit))
        .flatMap(unit -> unit.waiting().stream())
        .map(pod -> pod.ref().uid())
        .filter(uid -> owed.contains(uid) && !known.plan.holds().containsKey(uid))
        .collect(Collectors.toSet());
  }

  /** An asker that has lost its hold waits its turn, and a move takes room by its asker's rank. */
  private boolean wonByAMove(Seat seat, Unit loser) {
    List<String> uids = loser.waiting().stream().map(pod -> pod.ref().uid()).toList();
    return uids.stream().noneMatch(known.plan.holds()::containsKey)
        && outranked.entrySet().stream()
            .anyMatch(
                move ->
                    move.getKey().destination().equals(seat.node())
                        && moved.isReplacedBy(move.getKey().pod(), seat.pod())
                        && move.getValue().containsAll(uids));
  }

  void check(PodInfo pod, String node, int devices) {
    given.put(pod.ref().uid(), devices);
    Unit unit = known.census().unitOf(pod.ref().uid());
    PlanSnapshot.HoldView hold = known.plan.holds().get(pod.ref().uid());
    PodInfo real = truth.pod(pod.ref().uid());
    if (real == null || !Pods.isWaiting(real)) {
      return;
    }
    Promise.WHERE_TO_PLACE.require(
        unit != null && hold != null, () -> pod.ref() + " passes without a hold");
    if (unit != null) {
      Seat seat = new Seat(pod, node);
      List<Seat> others = reallySeated();
      others.removeIf(other -> other.uid().equals(seat.uid()));
      Promise.OPENS_ON_TIME.require(
          isUnderWay(unit, seat)
              || (known.bookings().obstaclesOf(unit).isEmpty() && !known.bookings().isEarly(unit)),
          () -> seat + " starts outside the window of its reservation");
      List<Seat> all = asAllocated(with(others, seat));
      maximums.check(unit, all.get(others.size()), all.subList(0, others.size()));
      checkAnnotations(seat, others);
      new MaintenanceCheck(known).checkStart(seat, unit.isGang() && isUnderWay(unit, seat));
      checkGang(unit, seat);
      if (known.facts.policy().mode() == Policy.Mode.ENFORCE) {
        checkDebts(unit, seat, others);
      }
    }
  }

  /**
   * The managed pods that are bound or being bound, whether or not the planner has heard: it passed
   * them all. They request what it was told, since it cannot know of a resize any sooner.
   */
  private List<Seat> reallySeated() {
    List<Seat> seats = new ArrayList<>();
    for (PodInfo pod : truth.pods()) {
      String node = Pods.isOnNode(pod) ? Pods.nodeOf(pod) : binding.get(pod.ref().uid());
      PodInfo told = known.facts.pod(pod.ref().uid());
      if (node != null && told != null && pod.managed()) {
        seats.add(new Seat(told.withStatus(pod.status()), node));
      }
    }
    return seats;
  }

  /**
   * Each with the devices that it really has. In each queue the first with a shared claim has it.
   */
  private List<Seat> asAllocated(List<Seat> seats) {
    Set<List<?>> counted = new HashSet<>();
    List<Seat> all = new ArrayList<>();
    for (Seat seat : seats) {
      PodInfo pod = seat.pod();
      if (FirstFit.hasClaims(pod)) {
        PodInfo real = Objects.requireNonNull(truth.pod(seat.uid()));
        int devices =
            given.getOrDefault(
                seat.uid(),
                Charges.claimsOf(truth, real).stream().mapToInt(FirstFit::sizeOf).sum());
        boolean first =
            !known.isAbandoned(pod)
                && counted.add(List.of(known.shares().queueOf(pod), FirstFit.claimIdsOf(real)));
        pod = Charges.withGpus(pod, first ? devices : 0);
      }
      all.add(new Seat(pod, seat.node()));
    }
    return all;
  }

  /** Once filter has passed any pod of a unit, it passes the rest. */
  private boolean isUnderWay(Unit unit, Seat seat) {
    return unit.pods.stream()
            .map(pod -> known.before.holds().get(pod.ref().uid()))
            .anyMatch(hold -> hold != null && hold.passed())
        || (known.before.holds().containsKey(seat.uid()) && !unit.bound().isEmpty());
  }

  private void checkAnnotations(Seat seat, List<Seat> others) {
    NodeInfo node = known.facts.node(seat.node());
    // An annotation can be edited, and the planner goes by what its own watch has shown.
    PodInfo told = Objects.requireNonNullElse(known.facts.pod(seat.uid()), seat.pod());
    Promise.WHERE_TO_PLACE.require(
        node == null || new Room(known.facts, others).keepsAnnotations(told, node),
        () -> seat + " breaks " + told.annotations());
    Promise.WHERE_TO_PLACE.require(
        node == null || new Room(known.facts, others).forGuests().isInItsPartition(told, node),
        () -> seat + " is in the wrong partition");
  }

  private void checkGang(Unit unit, Seat seat) {
    if (unit.gang != null) {
      Unit gang = unit.gang;
      Promise.GANGS_WHOLE.require(
          !gang.isIncomplete()
              && gang.waiting().stream().allMatch(pod -> known.passes.containsKey(pod.ref().uid())),
          () -> seat + " starts before " + gang);
    }
    if (unit.isGang() && unit.bound().isEmpty() && !isUnderWay(unit, seat)) {
      List<Seat> holds = known.holds(known.plan);
      holds.removeIf(hold -> !unit.pods.contains(hold.pod()));
      Promise.GANGS_WHOLE.require(
          holds.size() == unit.needed
              && new Room(known.facts, known.bound(pod -> true))
                  .forGuests()
                  .reading(Reading.AT_ONCE)
                  .takes(holds),
          () -> "%s starts, but %s has free room only as %s".formatted(seat, unit, holds));
    }
  }

  private void checkDebts(Unit unit, Seat seat, List<Seat> others) {
    owed.removeIf(
        uid -> truth.pod(uid) == null || others.stream().anyMatch(o -> o.uid().equals(uid)));
    if (owed.contains(seat.uid())) {
      // It takes the room that was made for itself.
      return;
    }
    for (Unit asker : known.census().units()) {
      // A gang that has begun to start keeps the room that it held, or it could not be whole.
      boolean tooLate =
          unit.isGang()
              && isUnderWay(unit, seat)
              && asker.waiting().stream()
                  .noneMatch(pod -> known.plan.holds().containsKey(pod.ref().uid()));
      if (!asker.equals(unit)
          && !tooLate
          && !asker.waiting().isEmpty()
          && asker.waiting().stream().allMatch(pod -> owed.contains(pod.ref().uid()))
          && known.ranking().placeOf(asker) < known.ranking().placeOf(unit)) {
        Promise.ROOM_GOES_TO_ASKER.require(
            wonByAMove(seat, asker) || !displaces(seat, asker, others),
            () -> "%s takes room that was freed for %s".formatted(seat, asker));
      }
    }
  }

  private boolean displaces(Seat seat, Unit asker, List<Seat> seated) {
    List<Seat> holds = known.holds(known.plan);
    holds.removeIf(hold -> !asker.pods.contains(hold.pod()));
    List<Seat> staying = new ArrayList<>(seated);
    staying.addAll(known.bound(pod -> !pod.managed()));
    if (!holds.isEmpty()) {
      staying.removeIf(
          other -> known.isLeaving(other.pod()) || known.plan.victims().contains(other.uid()));
      return new Room(known.facts, staying).takes(holds)
          && !new Room(known.facts, with(staying, seat)).takes(holds);
    }
    staying = known.bound(pod -> true);
    staying.addAll(known.holds(known.plan));
    staying.removeIf(other -> other.uid().equals(seat.uid()));
    NodeHoldCheck nodeHolds = new NodeHoldCheck(known);
    Set<String> inDoubt = known.nodesInDoubt(seat.uid());
    return known.isFreeToStart(asker, staying)
        && new Room(known.facts, staying)
            .fits(
                asker.waiting(), node -> !inDoubt.contains(node) && nodeHolds.isOpenTo(asker, node))
        && !new Room(known.facts, with(staying, seat)).fits(asker.waiting(), node -> true)
        && !known.isTurnedDown(asker)
        && !known.sawIntruderLately();
  }

  private static List<Seat> with(List<Seat> seats, Seat more) {
    List<Seat> all = new ArrayList<>(seats);
    all.add(more);
    return all;
  }
}
