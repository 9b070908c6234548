package dev.berth.web.routes;

import static dev.berth.web.api.Parameters.accepts;

import dev.berth.core.plan.Planner;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.kube.resources.ReservationResource;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Parameters;
import dev.berth.web.api.Reader;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.ReservationItem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** The bookings. Like the queues, they are shown to every caller. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class ReservationsResource {
  private static final String[] PHASES =
      Stream.concat(
              Stream.of(Phase.values()).map(Phase::publicName), Stream.of(ReservationItem.INVALID))
          .toArray(String[]::new);

  private final Snapshots<ReservationItem> snapshots;

  ReservationsResource(Reader reader) {
    snapshots = new Snapshots<>(InstantSource.system(), reader, () -> read(reader));
  }

  private static List<ReservationItem> read(Reader reader) {
    Map<String, ReservationItem> items = new TreeMap<>();
    reader
        .invalid(ReservationResource.class)
        .forEach(
            (name, it) -> items.put(name, ReservationItem.invalid(name, it.queue(), it.problem())));
    for (ReservationReport report : reader.read(Planner::reservationReports)) {
      items.compute(
          report.spec().name(),
          (name, invalid) ->
              ReservationItem.of(report, invalid == null ? null : invalid.problem()));
    }
    return List.copyOf(items.values());
  }

  @GET
  @Path("reservations")
  @Operation(summary = "Reservations by name, invalid ones too")
  public Page<ReservationItem> listReservations(
      @Parameter(description = "Only those that book this queue") @QueryParam("queue")
          @Nullable String queue,
      @Parameter(
              description = "Only those in this phase",
              schema =
                  @Schema(
                      enumeration = {
                        "Accepted",
                        "Clearing",
                        "Open",
                        "Ended",
                        "Refused",
                        "Invalid"
                      }))
          @QueryParam("phase")
          @Nullable String phase,
      @BeanParam Paging paging) {
    String wanted = Parameters.choice("phase", phase, PHASES, name -> name);
    List<ReservationItem> matching =
        snapshots.get().stream()
            .filter(item -> accepts(queue, item.queue()) && accepts(wanted, item.phase()))
            .toList();
    return paging.byName(matching, ReservationItem::name, item -> item);
  }
}
