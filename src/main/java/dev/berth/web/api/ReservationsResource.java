package dev.berth.web.api;

import static dev.berth.web.api.Parameters.accepts;

import dev.berth.core.plan.Planner;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.ReservationItem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.InstantSource;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** The bookings. Like the queues, they are shown to every caller. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class ReservationsResource {
  private final Snapshots<ReservationReport> snapshots;

  ReservationsResource(Reader reader) {
    snapshots =
        new Snapshots<>(
            InstantSource.system(), reader, () -> reader.read(Planner::reservationReports));
  }

  @GET
  @Path("reservations")
  @Operation(summary = "Reservations by name")
  public Page<ReservationItem> listReservations(
      @Parameter(description = "Only those that book this queue") @QueryParam("queue")
          @Nullable String queue,
      @Parameter(
              description = "Only those in this phase",
              schema = @Schema(enumeration = {"Accepted", "Clearing", "Open", "Ended", "Refused"}))
          @QueryParam("phase")
          @Nullable String phase,
      @BeanParam Paging paging) {
    Phase wanted = Parameters.choice("phase", phase, Phase.values(), Phase::publicName);
    List<ReservationReport> matching =
        snapshots.get().stream()
            .filter(
                report -> accepts(queue, report.spec().queue()) && accepts(wanted, report.phase()))
            .toList();
    return paging.byName(matching, report -> report.spec().name(), ReservationItem::of);
  }
}
