package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.simulator.cluster.Seat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Judges which reservations are accepted, their phases, and the room that is kept for them. */
final class BookingCheck {
  private static final Duration KEPT_FOR = Duration.ofMinutes(5);

  private final Knowledge known;

  BookingCheck(Knowledge known) {
    this.known = known;
  }

  /** After each pass. */
  void checkPhases() {
    for (ReservationReport report : known.reservations) {
      ReservationSpec spec = report.spec();
      List<Instant> starts = startsOf(spec);
      Set<Phase> allowed;
      if (starts.isEmpty()) {
        allowed = Set.of(Phase.ENDED);
      } else if (!fitsBesideTheAccepted(spec)) {
        allowed = Set.of(Phase.REFUSED);
      } else if (starts.get(0).isAfter(known.now())) {
        allowed = Set.of(Phase.ACCEPTED, Phase.CLEARING);
      } else {
        allowed = Set.of(Phase.OPEN);
      }
      Promise.BOOKINGS_FIT.require(
          allowed.contains(report.phase()),
          () -> "%s must be one of %s".formatted(report, allowed));
    }
  }

  /** Of the windows that have not ended. Those of a simulated reservation are few. */
  private List<Instant> startsOf(ReservationSpec spec) {
    ReservationSpec.Repeat repeat = spec.repeat();
    Stream<Instant> starts =
        repeat == null
            ? Stream.of(spec.start())
            : Stream.iterate(
                spec.start(),
                start -> !start.isAfter(Objects.requireNonNull(repeat.until())),
                start -> start.plus(repeat.every()));
    return starts.filter(start -> start.plus(spec.duration()).isAfter(known.now())).toList();
  }

  /** The sum can rise only where a window opens. */
  private boolean fitsBesideTheAccepted(ReservationSpec spec) {
    QueueSpec queue = known.facts.queue(spec.queue());
    if (queue == null
        || queue.options().reservations() == null
        || !new QueueChoice(known.facts).isLeaf(spec.queue())
        || !known.shares().pools().isOpenTo(spec.queue(), spec.partition())) {
      return false;
    }
    List<ReservationSpec> together =
        known.reservations.stream()
            .filter(report -> report.phase() != Phase.REFUSED || report.spec().equals(spec))
            .map(ReservationReport::spec)
            .filter(other -> other.partition().equals(spec.partition()))
            .toList();
    List<ReservationSpec> inQueue =
        together.stream().filter(other -> other.queue().equals(spec.queue())).toList();
    return together.stream()
        .flatMap(each -> startsOf(each).stream())
        .filter(time -> isOpenAt(spec, time))
        .allMatch(time -> isBacked(spec, bookedAt(inQueue, time), bookedAt(together, time)));
  }

  private Resources bookedAt(List<ReservationSpec> specs, Instant time) {
    return specs.stream()
        .filter(spec -> isOpenAt(spec, time))
        .map(ReservationSpec::resources)
        .reduce(Resources.NONE, Resources::plus);
  }

  private boolean isOpenAt(ReservationSpec spec, Instant time) {
    return startsOf(spec).stream()
        .anyMatch(start -> !time.isBefore(start) && time.isBefore(start.plus(spec.duration())));
  }

  private boolean isBacked(ReservationSpec spec, Resources booked, Resources byAll) {
    Shares shares = known.shares().in(spec.partition());
    String queue = Bookings.queueOf(spec);
    return spec.resources().names().stream()
        .allMatch(
            name ->
                booked.get(name) <= shares.guarantee(queue).get(name)
                    && booked.get(name) <= shares.reach(queue, name)
                    && byAll.get(name) <= shares.capacity().get(name));
  }

  /** Stand-ins ask for just what no pod asks for, and only around the opening. */
  void checkAtRest() {
    for (ReservationReport report : known.reservations) {
      String name = report.spec().name();
      Resources missing = known.bookings().shareOf(name);
      Resources kept = Resources.NONE;
      for (Unit unit : unitsOf(name)) {
        if (unit.isStandIn()) {
          kept = kept.plus(Unit.requestsOf(unit.pods));
        } else if (unit.queue.equals(Bookings.queueOf(report.spec()))) {
          boolean ranked = known.census().obstaclesOf(unit).isEmpty();
          missing = missing.minus(Unit.requestsOf(ranked ? unit.pods : unit.bound()));
        }
      }
      requireKept(report, kept, missing.atLeastZero());
    }
  }

  private void requireKept(ReservationReport report, Resources kept, Resources missing) {
    ReservationSpec.Window window = report.window();
    boolean keeps =
        window != null
            && known.now().isBefore(window.start().plus(KEPT_FOR))
            && missing.names().containsAll(report.spec().resources().names());
    Promise.OPENS_ON_TIME.require(
        kept.equals(keeps ? missing : Resources.NONE),
        () -> "stand-ins ask for (%s) where (%s) is unused: %s".formatted(kept, missing, report));
  }

  /**
   * Just before a window opens, nobody is still leaving the room that it holds, and it holds all
   * that it could get. Returns the UIDs of the pods that are then to start.
   */
  List<String> checkRoomIsFree(String name, RestCheck rest) {
    ReservationReport report =
        known.reservations.stream()
            .filter(each -> each.spec().name().equals(name))
            .findFirst()
            .orElse(null);
    ReservationSpec.Window window = report == null ? null : report.window();
    if (report == null
        || window == null
        || Set.of(Phase.REFUSED, Phase.OPEN).contains(report.phase())
        || window.start().isAfter(known.now().plusSeconds(1))) {
      return List.of();
    }
    Promise.OPENS_ON_TIME.require(
        report.phase() == Phase.CLEARING, () -> "no room is being cleared for " + report);
    checkAtRest();
    List<String> toStart = new ArrayList<>();
    for (Unit unit : unitsOf(name)) {
      if (known.bookings().isEarly(unit) && !known.isTurnedDown(unit)) {
        List<Seat> holds = known.holds(known.plan);
        holds.removeIf(hold -> !unit.pods.contains(hold.pod()));
        if (holds.isEmpty() && !known.sawIntruderInTheWayOf(unit)) {
          rest.checkNotAsleep(unit);
        }
        if (new Room(known.facts, known.bound(pod -> true)).takes(holds)) {
          if (!unit.isStandIn()
              && !known.exemptions.use(
                  Exemption.SLOW_RELEASE,
                  !new Room(known.facts, known.bound(pod -> true))
                      .reading(Reading.AT_ONCE)
                      .takes(holds))
              && !known.exemptions.use(
                  Exemption.OVERDUE_POD,
                  overduePodsFillItsMaximum(unit, name) || overduePodsCrowd(holds))) {
            holds.stream().map(Seat::uid).forEach(toStart::add);
          }
        } else {
          // The planner cannot foresee that a pod will outstay its grace period, or take held room.
          Promise.OPENS_ON_TIME.require(
              known.exemptions.use(
                      Exemption.OVERDUE_POD,
                      new Room(known.facts, known.bound(pod -> !known.isOverdue(pod))).takes(holds))
                  || known.sawIntruderInTheWayOf(unit)
                  || known.exemptions.use(
                      Exemption.LATE_BORROWER,
                      new Room(
                              known.facts,
                              known.bound(
                                  pod -> !known.isLeaving(pod) || !hasJustGrown(pod, holds)))
                          .takes(holds)),
              () -> "the room of %s is not free".formatted(holds));
        }
      }
    }
    return toStart;
  }

  /**
   * Whether they alone keep the booking's held pods from starting, since a maximum is never passed.
   */
  private boolean overduePodsFillItsMaximum(Unit unit, String booking) {
    Resources held =
        Unit.requestsOf(
            unitsOf(booking).stream()
                .filter(each -> !each.isStandIn())
                .flatMap(each -> each.waiting().stream())
                .filter(pod -> known.plan.holds().containsKey(pod.ref().uid()))
                .toList());
    return !known.shares().allows(unit.queue, known.bound(pod -> true), held)
        && known.shares().allows(unit.queue, known.bound(pod -> !known.isOverdue(pod)), held);
  }

  /** Whether they alone keep these holds from fitting beside the others on their nodes. */
  private boolean overduePodsCrowd(List<Seat> holds) {
    return !fitsBesideOtherHolds(holds, pod -> true)
        && fitsBesideOtherHolds(holds, pod -> !known.isOverdue(pod));
  }

  private boolean fitsBesideOtherHolds(List<Seat> holds, Predicate<PodInfo> counted) {
    List<Seat> others = new ArrayList<>(known.bound(counted));
    known.holds(known.plan).stream().filter(hold -> !holds.contains(hold)).forEach(others::add);
    return new Room(known.facts, others).takes(holds);
  }

  /**
   * Whether the victim's queue started a pod outside the room too late for the victim to be gone.
   */
  private boolean hasJustGrown(PodInfo victim, List<Seat> room) {
    String queue = known.shares().queueOf(victim);
    EvictionTimes times = known.timesOf(queue);
    Instant latest = known.now().minus(times.notice()).minus(times.maxGrace());
    return known.bound(PodInfo::managed).stream()
        .filter(seat -> room.stream().noneMatch(hold -> hold.node().equals(seat.node())))
        .map(Seat::pod)
        .anyMatch(
            pod ->
                pod.status().runningSince() != null
                    && pod.status().runningSince().isAfter(latest)
                    && Objects.equals(queue, known.shares().queueOf(pod)));
  }

  private List<Unit> unitsOf(String name) {
    return known.census().units().stream().filter(unit -> name.equals(unit.reservation())).toList();
  }
}
