package dev.berth.kube.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.kube.resources.Condition;
import dev.berth.kube.resources.ReservationResource;
import dev.berth.kube.specs.ReservationSpecs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reservations. A status keeps the verdict, so that a new leader honours the same bookings. */
final class ReservationKind implements ResourceKind<ReservationResource.Spec, ReservationSpec> {
  private static final String ACCEPTED = "Accepted";
  private static final String CANCELLED = "Cancelled";

  @Override
  public Class<ReservationResource> type() {
    return ReservationResource.class;
  }

  @Override
  public Declared<ReservationResource.Spec, ReservationSpec> read(
      GenericKubernetesResource object) {
    ObjectMeta metadata = object.getMetadata();
    Instant createdAt = Instant.parse(metadata.getCreationTimestamp());
    JsonNode status = Declared.JSON.valueToTree(object.getAdditionalProperties()).path("status");
    boolean accepted = verdictIn(status).equals(ACCEPTED);
    return Declared.read(
        object,
        ReservationResource.Spec.class,
        spec -> ReservationSpecs.reservation(metadata.getName(), createdAt, spec, accepted));
  }

  @Override
  public void apply(Planner planner, String name, @Nullable ReservationSpec reservation) {
    if (reservation == null) {
      planner.removeReservation(name);
    } else {
      planner.putReservation(reservation);
    }
  }

  @Override
  public BiFunction<Declared<ReservationResource.Spec, ReservationSpec>, Statuses, Object> wording(
      Planner planner) {
    Map<String, ReservationReport> reports =
        planner.reservationReports().stream()
            .collect(Collectors.toMap(report -> report.spec().name(), report -> report));
    return (declared, statuses) -> status(declared, reports.get(declared.name()), statuses);
  }

  static Object status(
      Declared<?, ReservationSpec> declared,
      @Nullable ReservationReport report,
      Statuses statuses) {
    ReservationSpec spec = declared.value();
    if (spec == null) {
      Condition invalid =
          statuses.condition(ACCEPTED, false, "Invalid", String.valueOf(declared.problem()));
      return withoutFigures(declared.generation(), "Invalid", List.of(invalid));
    }
    // Until the next pass there is no verdict, or only that on a deleted namesake.
    if (report == null || !report.spec().judged(false).equals(spec.judged(false))) {
      return statuses.previous().isObject()
          ? statuses.previous()
          : withoutFigures(0, "Pending", List.of());
    }
    ReservationSpec.Window window = report.window();
    Map<String, String> usage = Statuses.quantities(report.usage());
    return new ReservationResource.Status(
        declared.generation(),
        report.phase().publicName(),
        List.of(verdict(report, statuses)),
        window == null
            ? null
            : new ReservationResource.Window(window.start().toString(), window.end().toString()),
        usage,
        Statuses.quantities(report.held()),
        report.boundPods(),
        report.waitingPods(),
        new ReservationResource.Summary(
            Statuses.line(Statuses.quantities(spec.resources())),
            Statuses.line(usage),
            window == null ? "-" : window.start() + " for " + Durations.format(spec.duration())));
  }

  private static Condition verdict(ReservationReport report, Statuses statuses) {
    return switch (report.phase()) {
      case ACCEPTED, CLEARING, OPEN ->
          statuses.condition(
              ACCEPTED, true, ACCEPTED, "every window fits in queue " + report.spec().queue());
      case ENDED -> statuses.condition(ACCEPTED, false, "Ended", "it has no window left");
      case REFUSED ->
          statuses.condition(
              ACCEPTED,
              false,
              Set.of(ACCEPTED, CANCELLED).contains(verdictIn(statuses.previous()))
                  ? CANCELLED
                  : "Refused",
              String.valueOf(report.refusal()));
    };
  }

  private static String verdictIn(JsonNode status) {
    return status
        .path("conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(ACCEPTED))
        .map(condition -> condition.path("reason").asText())
        .findFirst()
        .orElse("");
  }

  private static ReservationResource.Status withoutFigures(
      long generation, String phase, List<Condition> conditions) {
    return new ReservationResource.Status(
        generation, phase, conditions, null, null, null, 0, 0, null);
  }
}
