package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which moves are lawful, and when one is owed. */
final class MoveCheck {
  static final Duration REST = Duration.ofMinutes(10);

  private final Knowledge known;

  MoveCheck(Knowledge known) {
    this.known = known;
  }

  static boolean isMoved(Knowledge known, PodInfo pod) {
    return known.plan.moves().stream().anyMatch(move -> move.pod().ref().equals(pod.ref()));
  }

  static Seat seatOf(PlanSnapshot.Move move) {
    return replacementOf(move.pod(), move.destination());
  }

  private static Seat replacementOf(PodInfo pod, String node) {
    PodRef ref = new PodRef(pod.ref().namespace(), pod.ref().name(), pod.ref().uid() + "+");
    return new Seat(pod.recreated(ref, pod.createdAt(), pod.owner()), node);
  }

  /** Judges one asker's victims, as the first of them goes. */
  void check(Unit asker, List<PodInfo> pods) {
    for (PodInfo pod : pods) {
      String objection = objectionTo(pod, asker);
      Promise.WHO_MAY_BE_MOVED.require(
          objection == null,
          () -> "%s is moved for %s, but %s".formatted(pod.ref(), asker, objection));
      Seat kept =
          known.plan.moves().stream()
              .filter(move -> move.pod().ref().equals(pod.ref()))
              .map(MoveCheck::seatOf)
              .findFirst()
              .orElse(null);
      Promise.REPLACEMENT_GETS_ROOM.require(
          kept != null && isFree(kept, pod),
          () -> "%s is moved, and its new room is %s".formatted(pod.ref(), kept));
    }
  }

  private boolean isFree(Seat kept, PodInfo moved) {
    List<Seat> others = known.bound(pod -> !isGoing(pod));
    known.holds(known.plan).stream().filter(seat -> !seat.equals(kept)).forEach(others::add);
    Resources present =
        Unit.requestsOf(
            known.bound(pod -> Pods.nodeOf(pod).equals(kept.node())).stream()
                .map(Seat::pod)
                .toList());
    NodeInfo node = known.facts.node(kept.node());
    return node != null
        && MaintenanceCheck.timeOf(node) == null
        && !kept.node().equals(Pods.nodeOf(moved))
        && moved.spec().requests().fitsIn(known.facts.offeredBy(node).minus(present))
        && new Room(known.facts, others).takes(List.of(kept))
        && known.shares().allows(known.shares().queueOf(moved), others, moved.spec().requests());
  }

  private boolean isGoing(PodInfo pod) {
    return known.isLeaving(pod) || known.plan.victims().contains(pod.ref().uid());
  }

  private @Nullable String objectionTo(PodInfo pod, Unit asker) {
    Unit unit = known.census().unitOf(pod.ref().uid());
    if (unit == null || Census.minPods(pod) > 0 || Drivers.isDriver(pod)) {
      return "it does not stand alone";
    }
    if (asker.reservation() != null || unit.reservation() != null) {
      return "one of them has a reservation";
    }
    if (pod.owner() == null
        || known.facts.controller(pod.ref().namespace(), controllerOf(pod)) == null) {
      return "no controller is known to replace it";
    }
    if (known.wasEdited(pod)) {
      return "its replacement would differ";
    }
    Options options = known.census().optionsOf(unit.queue);
    if (options.isPinned(unit) || Pools.areApart(unit.queue, asker.queue)) {
      return "it is not evictable, or is in another partition";
    }
    if (!Victims.hasRunLongEnough(known, unit)) {
      return "it has not run for minRuntime";
    }
    String said = pod.annotations().get(Keys.MOVABLE);
    boolean movable =
        said != null ? said.equals("true") : options.get(QueueOptions::movable).orElse(false);
    return movable || (known.ranking().isEntitled(asker) && borrows(unit, asker))
        ? null
        : "it is not movable, nor a borrower in the way of a guarantee";
  }

  private static String controllerOf(PodInfo pod) {
    return pod.labels().getOrDefault(Workload.APP, "");
  }

  private boolean borrows(Unit unit, Unit asker) {
    Shares shares = known.shares();
    List<Seat> running = known.bound(pod -> !known.isLeaving(pod));
    return !known.ranking().isEntitled(unit)
        && shares.lineage().apartFrom(unit.queue, asker.queue).stream()
            .allMatch(
                level ->
                    shares.excess(level, shares.usage(level, running), Unit.requestsOf(unit.pods))
                        > 0);
  }

  /** At rest, no pod waits for which one plain pod could be moved. Larger sets are not tried. */
  void checkNoMoveWouldHelp(Unit asker, List<Seat> seats) {
    if (asker.waiting().size() > 1
        || !isPlain(asker.waiting().get(0))
        || !known.isFreeToStart(asker, seats)
        || !known.plan.heldNodes().isEmpty()
        || known.facts.anyPodHasRules()
        || seats.stream().anyMatch(seat -> isGoing(seat.pod()))) {
      return;
    }
    for (Seat seat : seats) {
      PodInfo pod = seat.pod();
      if (Pods.isOnNode(pod) && pod.managed() && isSurelyFreeToMove(pod, asker, seats)) {
        List<Seat> others = new ArrayList<>(seats);
        others.remove(seat);
        Seat taken = new Seat(asker.waiting().get(0), seat.node());
        if (new Room(known.facts, others).fits(asker.waiting(), seat.node()::equals)) {
          others.add(taken);
          Promise.TRUE_REASONS.require(
              !new Room(known.facts, others)
                  .fits(
                      List.of(replacementOf(pod, "").pod()),
                      node ->
                          !node.equals(seat.node())
                              && MaintenanceCheck.timeOf(known.facts.node(node)) == null),
              () -> "%s waits, though %s could be moved".formatted(asker, pod.ref()));
        }
      }
    }
  }

  private boolean isSurelyFreeToMove(PodInfo pod, Unit asker, List<Seat> seats) {
    String queue = known.shares().queueOf(pod);
    return objectionTo(pod, asker) == null
        && isPlain(pod)
        && !pod.createdAt().plus(REST).isAfter(known.now())
        && known.facts.pods().stream()
            .filter(other -> Census.workloadOf(other).equals(Census.workloadOf(pod)))
            .noneMatch(
                other ->
                    Drivers.isDriver(other)
                        || Census.minPods(other) > 0
                        || !isPlain(other)
                        || Pods.isWaiting(other))
        && Victims.budgetsAllow(known, List.of(pod))
        && !known.isEvictionDenied(pod)
        && !known.sawIntruderLately()
        && Pools.nameOf(queue).equals(pod.ref().namespace())
        && known.facts.partitions().isEmpty()
        && known.census().optionsOf(queue).path.stream()
            .allMatch(
                spec ->
                    spec.options().withMovable(null).with(null).equals(QueueOptions.NONE)
                        && spec.state() == QueueState.RUNNING)
        && !known.shares().isAboveMaximum(queue, seats, pod.spec().requests());
  }

  private static boolean isPlain(PodInfo pod) {
    return !FirstFit.hasClaims(pod)
        && !pod.spec().constraints().hasVolumes()
        && !pod.labels().containsKey(Keys.QUEUE)
        && Stream.of(Keys.CARDINALITY, Keys.ISOLATED, Keys.WITHIN, Keys.MIN_PODS)
            .noneMatch(pod.annotations()::containsKey);
  }
}
