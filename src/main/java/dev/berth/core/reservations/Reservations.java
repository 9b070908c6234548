package dev.berth.core.reservations;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.queue.spec.ReservationSpec.Window;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.reservations.Bookings.Booking;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Moves the bookings on with the clock, and begins to clear their room in good time. */
public final class Reservations implements Feature {
  /** For reviews, marks and the Eviction API, beyond notice and grace. */
  private static final Duration MARGIN = Duration.ofSeconds(15);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Bookings bookings;
  private final StandIns standIns;
  private final Runnable admitChanged;
  private final Runnable onTimer = this::noteDue;
  private boolean due;
  private boolean toReassign;
  // It never moves back, so that a victim's going does not call the clearing off.
  private Instant clearsUpTo = Instant.MIN;

  /** {@code admitChanged} admits the stand-ins that it makes. */
  public Reservations(
      ClusterState state,
      QueueTree queues,
      Bookings bookings,
      Timers timers,
      Runnable admitChanged) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.admitChanged = admitChanged;
    this.bookings = bookings;
    standIns = new StandIns(state, timers);
  }

  public void put(ReservationSpec spec) {
    if (bookings.put(spec)) {
      noteChange();
    }
  }

  public void remove(String name) {
    bookings.remove(name);
    noteChange();
  }

  private void noteChange() {
    toReassign = true;
    state.changes().freeRoom();
  }

  private void noteDue() {
    due = true;
    state.changes().wantReview();
  }

  @Override
  public void absorb(News news) {
    if (!bookings.isInUse() && !toReassign) {
      return;
    }
    Instant now = timers.now();

    boolean toJudge = toReassign || news.queues() || due || !bookings.isJudgedForCapacity();
    if (!toJudge && !news.reviewDue()) {
      return;
    }
    if (toReassign) {
      reassignLabelledPods();
    }
    if (toJudge) {
      due = false;
      bookings.judge(now);
    }
    boolean changed = carve(now);
    if (setTimers(now)) {
      changed |= carve(now);
    }
    if (changed) {
      labelled().stream()
          .filter(this::isToBeJudgedAgain)
          .forEach(state.changes()::touchUnlessInFlight);
      state.changes().changeSupply();
      state.changes().freeRoom();
    }
  }

  private void reassignLabelledPods() {
    toReassign = false;
    state.pods().stream()
        .filter(pod -> PodKeys.valueOf(pod.info(), Keys.RESERVATION) != null)
        .map(pod -> pod.ref().namespace())
        .distinct()
        .toList()
        .forEach(state::reassign);
    state.regroup();
  }

  private boolean carve(Instant now) {
    return bookings.update(now, window -> !window.start().isAfter(clearsUpTo), state.topology());
  }

  /** One that holds room for an open or clearing booking keeps it. */
  private boolean isToBeJudgedAgain(Unit unit) {
    return unit.anyPod(Pod::isWaiting)
        && (unit.anyPod(pod -> pod.node() == null)
            || bookings.refusalOf(unit) != null
            || (bookings.tooEarly(unit) != null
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
    if (time.isAfter(timers.now())) {
      timers.onceAt(time, onTimer);
    }
  }

  private Duration longestAllowed() {
    List<EvictionTimes> all =
        queues.queues().stream()
            .map(queue -> state.policy().times().overriddenBy(queue.spec().times()))
            .toList();
    return Collections.max(all.stream().map(EvictionTimes::notice).toList())
        .plus(Collections.max(all.stream().map(EvictionTimes::maxGrace).toList()));
  }

  /**
   * Victims go together once the last notice has run out, so one pod's grace may follow another's
   * notice. Waiting pods count too, since they may start at any moment.
   */
  private Duration longestToLeave() {
    Duration longestNotice = Duration.ZERO;
    Duration longestGrace = Duration.ZERO;
    for (Pod pod : state.pods()) {
      if (pod.info().managed() && (pod.hasUnit() || pod.isBound())) {
        EvictionTimes times = queues.timesFor(pod, state.policy());
        Duration grace =
            Collections.min(List.of(pod.info().spec().gracePeriod(), times.maxGrace()));
        longestNotice = Collections.max(List.of(longestNotice, times.notice()));
        longestGrace = Collections.max(List.of(longestGrace, grace));
      }
    }
    return longestNotice.plus(longestGrace);
  }

  @Override
  public void afterAdmission(News news) {
    standInForMissingPods();
  }

  @Override
  public void inReview() {
    standInForMissingPods();
  }

  private void standInForMissingPods() {
    if (standIns.update(bookings.all())) {
      admitChanged.run();
    }
  }

  public List<PlanSnapshot.StandIn> standIns() {
    return standIns.list();
  }

  private List<Unit> labelled() {
    return queues.everywhere().stream()
        .flatMap(queue -> queue.account().units().stream())
        .filter(unit -> unit.reservation() != null)
        .toList();
  }

  public List<ReservationReport> reports() {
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
