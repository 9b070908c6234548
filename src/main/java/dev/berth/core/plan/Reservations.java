package dev.berth.core.plan;

import dev.berth.core.model.EvictionTimes;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodKeys;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Bookings;
import dev.berth.core.queue.Bookings.Booking;
import dev.berth.core.queue.ReservationReport;
import dev.berth.core.queue.ReservationReport.Phase;
import dev.berth.core.queue.ReservationSpec;
import dev.berth.core.queue.ReservationSpec.Window;
import dev.berth.core.state.Hold;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;

/** Moves the bookings on with the clock, and begins to clear their room in good time. */
final class Reservations {
  /** For reviews, marks and the Eviction API, beyond notice and grace. */
  private static final Duration MARGIN = Duration.ofSeconds(15);

  private final World world;
  private final Bookings bookings;
  private final StandIns standIns;
  private final TreeSet<Instant> timers = new TreeSet<>();
  private boolean toReassign;
  // It never moves back, so that a victim's going does not call the clearing off.
  private Instant clearsUpTo = Instant.MIN;

  Reservations(World world) {
    this.world = world;
    bookings = world.queues().bookings();
    standIns = new StandIns(world);
  }

  void put(ReservationSpec spec) {
    if (bookings.put(spec)) {
      noteChange();
    }
  }

  void remove(String name) {
    bookings.remove(name);
    noteChange();
  }

  private void noteChange() {
    toReassign = true;
    world.changes().freeRoom();
  }

  /** Call it once the shares are resolved, and before new units are admitted. */
  void update(boolean sharesChanged, boolean review) {
    if (bookings.isEmpty() && !toReassign) {
      return;
    }
    Instant now = world.now();
    Resources capacity = world.state().topology().partitions().rest().capacity();
    boolean due = !timers.isEmpty() && !timers.first().isAfter(now);
    boolean toJudge = toReassign || sharesChanged || due || !bookings.isJudgedFor(capacity);
    if (!toJudge && !review) {
      return;
    }
    if (toReassign) {
      reassignLabelledPods();
    }
    if (toJudge) {
      timers.headSet(now, true).clear();
      bookings.judge(now, capacity);
    }
    boolean changed = carve(now);
    if (setTimers(now)) {
      changed |= carve(now);
    }
    if (changed) {
      labelled().stream()
          .filter(this::isToBeJudgedAgain)
          .forEach(unit -> world.changes().touch(unit));
      world.changes().changeSupply();
      world.changes().freeRoom();
    }
  }

  private void reassignLabelledPods() {
    toReassign = false;
    world.state().pods().stream()
        .filter(pod -> PodKeys.valueOf(pod.info(), Keys.RESERVATION) != null)
        .map(pod -> pod.ref().namespace())
        .distinct()
        .toList()
        .forEach(world.state()::reassign);
    world.state().regroup();
  }

  private boolean carve(Instant now) {
    return bookings.update(
        now, window -> !window.start().isAfter(clearsUpTo), world.state().topology());
  }

  /** One that holds room for an open or clearing booking keeps it. */
  private boolean isToBeJudgedAgain(Unit unit) {
    return unit.anyPod(Pod::isWaiting)
        && !unit.anyPod(pod -> pod.hasReached(Hold.Stage.PASSED))
        && (unit.anyPod(pod -> pod.node() == null)
            || bookings.refusalOf(unit) != null
            || (bookings.notOpenTo(unit) != null
                && unit.anyPod(pod -> pod.hasReached(Hold.Stage.CLEARED))));
  }

  /** Returns whether the time has come to clear for another window. */
  private boolean setTimers(Instant now) {
    Instant first = Instant.MAX;
    for (Booking booking : bookings.all()) {
      Window window = booking.window();
      if (window != null) {
        List.of(window.start(), window.start().plus(StandIns.KEPT_FOR), window.end())
            .forEach(this::wakeAt);
        if (booking.phase() == Phase.ACCEPTED && window.start().isBefore(first)) {
          first = window.start();
        }
      }
    }
    if (first.equals(Instant.MAX)) {
      return false;
    }
    // The pods are read only once the slowest that the settings allow would need its notice.
    Instant from = first.minus(longestAllowed()).minus(MARGIN);
    if (from.isAfter(now)) {
      wakeAt(from);
      return false;
    }
    Duration lead = longestToLeave().plus(MARGIN);
    if (first.minus(lead).isAfter(now)) {
      wakeAt(first.minus(lead));
      return false;
    }
    clearsUpTo = now.plus(lead);
    return true;
  }

  private void wakeAt(Instant time) {
    if (time.isAfter(world.now()) && timers.add(time)) {
      world.reviewAt(time);
    }
  }

  private Duration longestAllowed() {
    return world.queues().queues().stream()
        .map(queue -> world.state().policy().times().overriddenBy(queue.spec().times()))
        .map(times -> times.notice().plus(times.maxGrace()))
        .max(Duration::compareTo)
        .orElseThrow();
  }

  /** Waiting pods count too, since they may start at any moment. */
  private Duration longestToLeave() {
    Duration longest = Duration.ZERO;
    for (Pod pod : world.state().pods()) {
      if (pod.info().managed() && (pod.hasUnit() || pod.isBound())) {
        EvictionTimes times = world.timesFor(pod);
        Duration grace =
            Collections.min(List.of(pod.info().spec().gracePeriod(), times.maxGrace()));
        longest = Collections.max(List.of(longest, times.notice().plus(grace)));
      }
    }
    return longest;
  }

  /** Call it once new units are admitted. Returns whether that made or removed any unit. */
  boolean standInForMissingPods() {
    return standIns.update(bookings.all());
  }

  List<PlanSnapshot.StandIn> standIns() {
    return standIns.list();
  }

  boolean isEarly(Unit unit) {
    return bookings.notOpenTo(unit) != null;
  }

  private List<Unit> labelled() {
    return world.queues().everywhere().stream()
        .flatMap(queue -> queue.account().units().stream())
        .filter(unit -> unit.reservation() != null)
        .toList();
  }

  List<ReservationReport> reports() {
    return bookings.all().stream().map(Reservations::report).toList();
  }

  private static ReservationReport report(Booking booking) {
    List<Pod> pods =
        StandIns.unitsOf(booking).stream().flatMap(unit -> unit.pods().stream()).toList();
    List<Pod> bound = pods.stream().filter(Pod::isBound).toList();
    Resources held = Unit.requestsOf(pods.stream().filter(pod -> pod.hold() != null).toList());
    return new ReservationReport(
        booking.spec(),
        booking.phase(),
        booking.refusal(),
        booking.window(),
        Unit.requestsOf(bound),
        held,
        bound.size(),
        (int) pods.stream().filter(pod -> pod.isWaiting() && !pod.ref().isStandIn()).count());
  }
}
