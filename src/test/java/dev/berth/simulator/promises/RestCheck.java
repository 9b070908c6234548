package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.VolumeFilters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges the waiting units once Berth has had time to act: promises 1 and 10. */
final class RestCheck {
  /** Beyond this many candidates under budgets, their subsets are too many to try. */
  private static final int MOST_PROTECTED = 10;

  private final Knowledge known;
  private final Map<String, Reason> announced;
  private final List<Seat> seats;
  private final NodeHoldCheck nodeHolds;

  /** {@code announced} has the reason of each pod's last Waiting decision, by UID. */
  RestCheck(Knowledge known, Map<String, Reason> announced) {
    this.known = known;
    this.announced = announced;
    nodeHolds = new NodeHoldCheck(known);
    seats = known.bound(pod -> true);
    seats.addAll(known.holds(known.plan));
  }

  void check() {
    nodeHolds.checkAtRest();
    new ArrivalCheck(known).check();
    new BookingCheck(known).checkAtRest();
    new BlockedReclaims(known).checkAtRest();
    new DrainCheck(known).checkAtRest();
    for (Unit unit : known.census().units()) {
      if (!unit.waiting().isEmpty()) {
        new ChargeCheck(known).checkAtRest(unit);
        if (!hasHolds(unit) && !known.isTurnedDown(unit)) {
          checkNotAsleep(unit);
          new FallbackCheck(known).checkAtRest(unit);
        }
        if (!unit.isStandIn()) {
          unit.waiting().forEach(pod -> checkReason(unit, pod));
          GateCheck.check(known, unit, seats);
        }
      }
    }
  }

  private boolean hasHolds(Unit unit) {
    return unit.waiting().stream().allMatch(pod -> known.plan.holds().containsKey(pod.ref().uid()));
  }

  void checkNotAsleep(Unit unit) {
    if (!known.isEligible(unit)) {
      return;
    }
    boolean owed = known.ranking().isEntitled(unit) && !known.wouldBorrow(unit);
    Promise promise = owed ? Promise.GUARANTEE_DELIVERED : Promise.TRUE_REASONS;
    promise.require(!startsWithout(unit, List.of()), () -> unit + " waits beside free room");
    Promise.NO_WORSE_THAN_STOCK.require(
        !startsWithout(unit, deniedByNow()),
        () -> unit + " waits for room that is held for a pod that cannot be bound");
    Promise.TRUE_REASONS.require(
        !known.isFreeToStart(unit, seats)
            || !new Room(known.facts, seats)
                .forGuests(unit)
                .fits(
                    unit.waiting(),
                    node ->
                        nodeHolds.wasOpenThroughout(unit, node) && isUnderMaximumOn(node, unit)),
        () -> unit + " waits beside room that it could borrow");
    if (mayEvict(unit)
        && !known.exemptions.use(Exemption.SHARED_UNBOUND_CLAIM, sharesAnUnboundClaim(unit))
        && !isAboveMaximum(unit)
        && known.facts.policy().mode() == Policy.Mode.ENFORCE) {
      promise.require(
          !canMakeRoom(unit, candidates(unit)),
          () -> "%s waits, though it may evict from %s".formatted(unit, candidates(unit)));
      promise.require(
          !startsWithout(unit, new SlowExitCheck(known).slowBorrowersFor(unit)),
          () -> unit + " waits out the grace period of a borrower");
      if (known.wouldBorrow(unit) && !known.isBooked(unit)) {
        checkNoFairVictims(unit);
      }
      new MoveCheck(known).checkNoMoveWouldHelp(unit, seats);
    }
  }

  /** Whether it could start without evicting, if it gave up whatever holds it has. */
  boolean hasFreeRoomFor(Unit unit) {
    return startsWithout(unit, unit.pods);
  }

  /** Guests go only to a partition whose maximums have room for them all. */
  private boolean isUnderMaximumOn(String node, Unit unit) {
    Shares shares = known.shares();
    return shares.allows(
        shares.hostOf(new Seat(unit.waiting().get(0), node)),
        seats,
        Unit.requestsOf(unit.waiting()));
  }

  /** With a member of its own, or with a pod that has a node. */
  private boolean sharesAnUnboundClaim(Unit unit) {
    List<PodInfo> rivals =
        Stream.concat(unit.waiting().stream(), seats.stream().map(Seat::pod)).distinct().toList();
    return new VolumeFilters(known.facts)
        .claimsOf(unit.waiting().get(0)).stream()
            .filter(claim -> claim.request() != null)
            .anyMatch(
                claim -> rivals.stream().filter(pod -> VolumeFilters.uses(pod, claim)).count() > 1);
  }

  /** A denial shows only when the bind is tried, which is once the pod may start. */
  private List<PodInfo> deniedByNow() {
    return seats.stream()
        .filter(seat -> Denial.keepsFromBinding(seat.pod()))
        .filter(seat -> known.isReady(seat.uid()))
        .map(Seat::pod)
        .toList();
  }

  /** A borrower's victims each change who else may go, so every set of one or two is tried. */
  private void checkNoFairVictims(Unit asker) {
    Victims rules = rulesFor(asker);
    List<Unit> exposed = exposedTo(asker, rules);
    if (!startsWithout(asker, withExtras(exposed))) {
      return;
    }
    for (int i = 0; i < exposed.size(); i++) {
      for (int j = i; j < exposed.size(); j++) {
        List<Unit> victims =
            i == j ? List.of(exposed.get(i)) : List.of(exposed.get(i), exposed.get(j));
        Promise.TRUE_REASONS.require(
            !areFairAndNeeded(victims, asker, rules),
            () -> "%s waits, though it may evict %s".formatted(asker, victims));
      }
    }
  }

  private boolean areFairAndNeeded(List<Unit> victims, Unit asker, Victims rules) {
    Set<PodInfo> pods = withExtras(victims);
    List<Unit> all =
        known.census().units().stream()
            .filter(unit -> unit.bound().stream().anyMatch(pods::contains))
            .toList();
    return startsWithout(asker, pods)
        && victims.stream().allMatch(victim -> isNeeded(victim, pods, asker))
        && victims.stream()
            .flatMap(victim -> Drivers.workersOf(known, victim).stream())
            .noneMatch(worker -> worker.bound().isEmpty() && hasHolds(worker))
        && Victims.budgetsAllow(known, withChosenVictims(pods))
        && rules.breachBy(all).isEmpty();
  }

  /** Room that is on its way counts, since nobody may be evicted only to save the wait for it. */
  private boolean isNeeded(Unit victim, Set<PodInfo> all, Unit asker) {
    return !startsWithout(
        asker,
        Stream.concat(
                all.stream().filter(pod -> !victim.pods.contains(pod)),
                seats.stream()
                    .map(Seat::pod)
                    .filter(pod -> freesItsRoom(pod) && !known.isSlowToGo(pod)))
            .toList());
  }

  private Victims rulesFor(Unit asker) {
    List<Seat> counted = new ArrayList<>(seats);
    counted.removeIf(seat -> isGoing(seat.pod()));
    return new Victims(
        known, asker, counted, known.bound(pod -> !isGoing(pod)), nodeHolds::overruns);
  }

  /** The running units that rank and guarantees do not protect from the asker. */
  private List<Unit> exposedTo(Unit asker, Victims rules) {
    return known.census().units().stream()
        .filter(unit -> !unit.bound().isEmpty() && !unit.workload.equals(asker.workload))
        .filter(unit -> withExtras(List.of(unit)).stream().noneMatch(this::isGoing))
        .filter(unit -> !isDenied(unit))
        .filter(unit -> rules.breachOfStanding(unit).isEmpty())
        .toList();
  }

  /** Lowering a maximum evicts nothing, not even for a later pod. */
  private boolean isAboveMaximum(Unit unit) {
    return known.shares().isAboveMaximum(unit.queue, seats, Unit.requestsOf(unit.waiting()));
  }

  /** Once a window is open, the pods that come evict for themselves. */
  private boolean mayEvict(Unit unit) {
    return (!unit.isStandIn() || known.bookings().isEarly(unit))
        && unit.waiting().stream().allMatch(pod -> pod.spec().mayEvict());
  }

  /**
   * The units that it may evict whichever others go. That leaves out the other queues if it would
   * borrow, since then each victim changes who else may go.
   */
  private List<Unit> candidates(Unit asker) {

    boolean borrows = known.wouldBorrow(asker) && !known.isBooked(asker);
    List<Unit> units =
        exposedTo(asker, rulesFor(asker)).stream()
            .filter(
                unit ->
                    !borrows
                        || nodeHolds.overruns(unit, asker)
                        || ((unit.queue.equals(asker.queue)
                                || Pools.areApart(unit.queue, asker.queue))
                            && Victims.hasRunLongEnough(known, unit)))
            .toList();
    return units.stream()
        .filter(unit -> !isOnlyAWayToItsExtras(unit, asker, units))
        .filter(
            unit ->
                Drivers.workersOf(known, unit).stream()
                    .allMatch(
                        worker ->
                            units.contains(worker)
                                || (worker.bound().isEmpty() && !hasHolds(worker))))
        .toList();
  }

  /**
   * Whether the asker needs no room of the gang's own, while an extra pod may go only with it. To
   * evict such a gang would break promise 4.
   */
  private boolean isOnlyAWayToItsExtras(Unit gang, Unit asker, List<Unit> candidates) {
    if (known.census().extrasOf(gang).stream()
        .allMatch(extra -> extra.bound().isEmpty() || candidates.contains(extra))) {
      return false;
    }
    Set<PodInfo> others = withExtras(candidates);
    gang.bound().forEach(others::remove);
    return startsWithout(asker, others);
  }

  private boolean isGoing(PodInfo pod) {
    return known.isLeaving(pod) || known.plan.victims().contains(pod.ref().uid());
  }

  private boolean freesItsRoom(PodInfo pod) {
    return isGoing(pod) && !known.isStuck(pod);
  }

  private boolean canMakeRoom(Unit asker, List<Unit> candidates) {
    if (!startsWithout(asker, withExtras(candidates))) {
      return false;
    }
    List<Unit> free = new ArrayList<>();
    List<Unit> guarded = new ArrayList<>();
    candidates.forEach(unit -> (isUnderBudget(unit) ? guarded : free).add(unit));
    known.exemptions.use(Exemption.TOO_MANY_BUDGETS, guarded.size() > MOST_PROTECTED);
    return canMakeRoom(asker, free, guarded.subList(0, Math.min(MOST_PROTECTED, guarded.size())));
  }

  /** Tries the victims with each subset of {@code more} that the budgets allow. */
  private boolean canMakeRoom(Unit asker, List<Unit> victims, List<Unit> more) {
    Set<PodInfo> pods = withExtras(victims);
    if (!Victims.budgetsAllow(known, withChosenVictims(pods))) {
      return false;
    }
    for (int i = 0; i < more.size(); i++) {
      List<Unit> wider = new ArrayList<>(victims);
      wider.add(more.get(i));
      if (canMakeRoom(asker, wider, more.subList(i + 1, more.size()))) {
        return true;
      }
    }
    return startsWithout(asker, pods);
  }

  private List<PodInfo> withChosenVictims(Set<PodInfo> pods) {
    return known.facts.pods().stream()
        .filter(pod -> pods.contains(pod) || known.plan.victims().contains(pod.ref().uid()))
        .toList();
  }

  private static boolean mayNotBeHurried(PodInfo pod) {
    return pod.status().deletionDeadline() != null
        && (Denial.EVICTION.appliesTo(pod) || Denial.REAL_EVICTION.appliesTo(pod));
  }

  private boolean isDenied(Unit unit) {
    return unit.bound().stream().anyMatch(known::isEvictionDenied);
  }

  private boolean isUnderBudget(Unit unit) {
    return unit.bound().stream().anyMatch(pod -> !known.facts.budgetsOf(pod).isEmpty());
  }

  private Set<PodInfo> withExtras(List<Unit> units) {
    Set<PodInfo> pods = new TreeSet<>(Comparator.comparing(pod -> pod.ref().uid()));
    for (Unit unit : units) {
      pods.addAll(unit.bound());
      known.census().extrasOf(unit).forEach(extra -> pods.addAll(extra.bound()));
      Drivers.workersOf(known, unit).forEach(worker -> pods.addAll(worker.bound()));
    }
    return pods;
  }

  private boolean startsWithout(Unit unit, Collection<PodInfo> victims) {
    List<Seat> staying = seats.stream().filter(seat -> !victims.contains(seat.pod())).toList();
    return known.isFreeToStart(unit, staying)
        && new Room(known.facts, staying)
            .fits(unit.waiting(), node -> nodeHolds.isOpenTo(unit, node));
  }

  private void checkReason(Unit unit, PodInfo pod) {
    Refusal refusal = known.plan.waits().get(pod.ref().uid());
    if (known.isTurnedDown(unit)) {
      return;
    }
    Promise.TRUE_REASONS.require(refusal != null, () -> pod.ref() + " may start, and sleeps");
    if (refusal != null) {
      Promise.TRUE_REASONS.require(
          isTrue(refusal.reason(), unit) || withoutFailingBinds().isTrue(refusal.reason(), unit),
          () -> "%s is told: %s".formatted(pod.ref(), refusal.message()));
      Reason told = announced.get(pod.ref().uid());
      Promise.TRUE_REASONS.require(
          told == refusal.reason(),
          () -> "%s waits for %s, but its last event says %s".formatted(pod.ref(), refusal, told));
    }
  }

  /** A pod that cannot be bound gives up its hold whenever the others are planned. */
  private RestCheck withoutFailingBinds() {
    RestCheck other = new RestCheck(known, announced);
    other.seats.removeIf(seat -> known.failsToBind(seat.pod()));
    return other;
  }

  /**
   * kube-scheduler may preempt a pod that counts against even an empty cluster until it has gone.
   */
  private boolean awaitsAnUnmanagedPod(Unit unit) {
    Set<String> nodes =
        seats.stream()
            .filter(seat -> unit.waiting().contains(seat.pod()))
            .map(Seat::node)
            .collect(Collectors.toSet());
    return seats.stream()
        .anyMatch(
            seat -> !seat.pod().managed() && isGoing(seat.pod()) && nodes.contains(seat.node()));
  }

  private boolean isTrue(Reason reason, Unit unit) {
    Set<Reason> obstacles = known.census().obstaclesOf(unit);
    if (!obstacles.isEmpty()
        && !(obstacles.equals(Set.of(Reason.GANG_FIRST)) && reason == Reason.GANG_LEAVING)
        && !(obstacles.equals(Set.of(Reason.TOO_BIG)) && awaitsAnUnmanagedPod(unit))) {
      return obstacles.contains(reason)
          || (unit.gang != null && known.census().obstaclesOf(unit.gang).contains(reason));
    }
    Shares shares = known.shares();
    return switch (reason) {
      case GANG_FIRST -> unit.gang != null && !unit.gang.waiting().isEmpty();
      case GANG_LEAVING ->
          known.facts.pods().stream()
              .anyMatch(pod -> Census.workloadOf(pod).equals(unit.workload) && isGoing(pod));
      case TOO_MANY_WORKLOADS, RUNNING_LIMIT, USER_LIMIT, NOT_ENTITLED ->
          new LimitCheck(known).barsTo(unit).contains(reason);
      case DRIVER_SHARE -> Drivers.isAboveShare(known, unit.pods.get(0));
      case WORKERS_DO_NOT_FIT, ROOM_FOR_WORKERS -> Drivers.waitsForWorkers(known, unit);
      case DRIVER_LEAVING -> Drivers.losesItsDriver(known, unit);
      case AT_MAXIMUM -> !shares.allows(unit.queue, seats, Unit.requestsOf(unit.waiting()));
      case NO_ROOM -> !new Room(known.facts, seats).fits(unit.waiting(), node -> true);
      case POD_CONSTRAINTS ->
          !new Room(known.facts, seats).fits(unit.waiting(), node -> true)
              && new Room(
                      known.facts,
                      seats.stream().filter(seat -> !freesItsRoom(seat.pod())).toList())
                  .fitsWithNoLimitPerNode(unit.waiting());
      case NODES_HELD ->
          known.plan.heldNodes().keySet().stream().anyMatch(node -> !nodeHolds.isOpenTo(unit, node))
              && startsWithoutAnyBelow(unit);
      case NODE_MAINTENANCE ->
          new MaintenanceCheck(known).mayKeepWaiting(unit)
              && !new Room(known.facts, seats)
                  .fits(unit.waiting(), node -> nodeHolds.isOpenTo(unit, node));
      case RESERVATION_NOT_OPEN -> known.bookings().isEarly(unit);
      case ROOM_BOOKED -> lacksOnlyBookedRoom(unit);
      case VOLUME_UNKNOWN -> sharesAnUnboundClaim(unit);
      case NEVER_EVICTS -> !mayEvict(unit);
      case EVICTION_OFF -> known.facts.policy().mode() != Policy.Mode.ENFORCE;
      case MIN_RUNTIME -> anyBelow(unit, other -> !Victims.hasRunLongEnough(known, other));
      case BUDGET -> anyBelow(unit, this::isUnderBudget);
      case EVICTION_REFUSED ->
          anyBelow(unit, this::isDenied)
              || seats.stream().map(Seat::pod).anyMatch(RestCheck::mayNotBeHurried);
      case LIMIT_HELD -> new LimitHoldCheck(known).waitsForAHolder(unit);
      case BORROWING_BLOCKED -> known.isBarredFromBorrowing(unit);
      case ROOM_ON_ITS_WAY ->
          hasHolds(unit)
              && (seats.stream().anyMatch(seat -> freesItsRoom(seat.pod()))
                  || new Neighbours(known.facts).anyBeingReleased());
      default -> false;
    };
  }

  private boolean lacksOnlyBookedRoom(Unit unit) {
    List<Seat> staying = new ArrayList<>(seats);
    staying.removeIf(seat -> freesItsRoom(seat.pod()));
    return staying.removeIf(this::isKeptForABooking)
        && new Room(known.facts, staying)
            .reading(Reading.POSSIBLE)
            .fits(unit.waiting(), node -> true);
  }

  private boolean isKeptForABooking(Seat seat) {
    Unit unit = known.census().unitOf(seat.uid());
    return unit != null && (unit.isStandIn() || known.bookings().isEarly(unit));
  }

  private boolean startsWithoutAnyBelow(Unit unit) {
    List<Seat> staying = new ArrayList<>(seats);
    staying.removeIf(seat -> isGoing(seat.pod()) || ranksBelow(seat, unit));
    return new Room(known.facts, staying)
        .reading(Reading.POSSIBLE)
        .fits(unit.waiting(), node -> true);
  }

  private boolean ranksBelow(Seat seat, Unit unit) {
    Unit other = known.census().unitOf(seat.uid());
    return other != null && known.ranking().placeOf(other) > known.ranking().placeOf(unit);
  }

  private boolean anyBelow(Unit unit, Predicate<Unit> test) {
    Ranking ranking = known.ranking();
    return known.census().units().stream()
        .filter(other -> !other.bound().isEmpty() && ranking.placeOf(other) > ranking.placeOf(unit))
        .anyMatch(test);
  }
}
