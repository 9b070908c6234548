package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.reservations.ReservationReport.Phase;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the reservations mean for each unit. Their phases are as the planner last reported them,
 * which {@link BookingCheck} judges.
 */
final class Bookings {
  private final Shares shares;
  private final Map<String, ReservationReport> reports = new HashMap<>();
  private final Map<String, Resources> carved = new HashMap<>();
  private final Map<String, Resources> carvedFrom = new HashMap<>();

  Bookings(Shares shares, List<ReservationReport> reported) {
    this.shares = shares;
    reported.forEach(report -> reports.put(report.spec().name(), report));
    reported.stream()
        .filter(report -> report.phase() == Phase.OPEN || report.phase() == Phase.CLEARING)
        .sorted(Comparator.comparing(report -> Objects.requireNonNull(report.window()).start()))
        .forEachOrdered(report -> carve(report.spec()));
  }

  static String queueOf(ReservationSpec spec) {
    return Pools.qualified(spec.queue(), spec.partition());
  }

  private void carve(ReservationSpec spec) {
    Resources left = shares.guarantee(queueOf(spec)).minus(bookedIn(queueOf(spec)));
    Resources share = shares.in(spec.partition()).withCompanions(spec.resources()).min(left);
    carved.put(spec.name(), share);
    carvedFrom.merge(queueOf(spec), share, Resources::plus);
  }

  private Resources bookedIn(String queue) {
    return carvedFrom.getOrDefault(queue, Resources.NONE);
  }

  Resources shareOf(String reservation) {
    return carved.getOrDefault(reservation, Resources.NONE);
  }

  /** The part of its queue's guarantee that is not for the unit's reservation, or lack of one. */
  Resources closedTo(Unit unit) {
    String name = unit.reservation();
    if (name == null) {
      return bookedIn(unit.queue);
    }
    return shares.guarantee(unit.queue).minus(hasLapsed(unit) ? Resources.NONE : shareOf(name));
  }

  /** Whether it names a reservation that gives it nothing now. */
  boolean hasLapsed(Unit unit) {
    ReservationReport report = reports.get(unit.reservation());
    return unit.reservation() != null
        && (report == null
            || !carved.containsKey(unit.reservation())
            || !queueOf(report.spec()).equals(unit.queue));
  }

  /** Whether it may be given room, but must not start yet. */
  boolean isEarly(Unit unit) {
    ReservationReport report = reports.get(unit.reservation());
    return report != null && report.phase() == Phase.CLEARING && unit.bound().isEmpty();
  }

  Set<Reason> obstaclesOf(Unit unit) {
    if (unit.reservation() == null || !unit.bound().isEmpty()) {
      return Set.of();
    }
    ReservationReport report = reports.get(unit.reservation());
    if (report == null) {
      return Set.of(Reason.UNKNOWN_RESERVATION);
    }
    boolean inside = queueOf(report.spec()).equals(unit.queue);
    return switch (report.phase()) {
      case ENDED -> Set.of(Reason.RESERVATION_ENDED);
      case REFUSED -> Set.of(Reason.RESERVATION_REFUSED);
      case ACCEPTED -> Set.of(inside ? Reason.RESERVATION_NOT_OPEN : Reason.RESERVATION_FORBIDDEN);
      case CLEARING, OPEN -> inside ? Set.of() : Set.of(Reason.RESERVATION_FORBIDDEN);
    };
  }
}
