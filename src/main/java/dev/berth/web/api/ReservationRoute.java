package dev.berth.web.api;

import dev.berth.core.plan.Planner;
import dev.berth.core.queue.ReservationReport;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.ReservationItem;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** The bookings. Like the queues, they are shown to every caller. */
final class ReservationRoute {
  private final Snapshots<ReservationReport> snapshots;

  ReservationRoute(InstantSource clock, Reader reader) {
    snapshots = new Snapshots<>(clock, reader, () -> reader.read(Planner::reservationReports));
  }

  Endpoint endpoint() {
    return new Endpoint(
        "listReservations",
        Endpoint.Kind.LIST,
        "/reservations",
        "Reservations by name",
        List.of(
            new Endpoint.Parameter("queue", "Only those that book this queue"),
            new Endpoint.Parameter(
                "phase",
                "Only those in this phase",
                Stream.of(ReservationReport.Phase.values())
                    .map(ReservationReport.Phase::publicName)
                    .toList())),
        ReservationItem.class,
        this::list);
  }

  private Page<ReservationItem> list(Request request) {
    String queue = request.get("queue");
    String phase = request.get("phase");
    List<ReservationReport> matching =
        snapshots.get().stream()
            .filter(report -> queue == null || report.spec().queue().equals(queue))
            .filter(report -> phase == null || report.phase().publicName().equals(phase))
            .toList();
    return Paging.byName(request, matching, report -> report.spec().name(), ReservationItem::of);
  }
}
