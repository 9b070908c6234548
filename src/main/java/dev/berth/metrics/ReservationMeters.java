package dev.berth.metrics;

import dev.berth.core.model.Resources;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.reservations.ReservationReport.Phase;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The bookings, summed by queue, since their names come and go. */
final class ReservationMeters {
  private record Sums(ResourceGauges booked, ResourceGauges usage, ResourceGauges held) {}

  private final MeterRegistry registry;
  private final Map<String, Sums> queues = new HashMap<>();
  private volatile Map<Phase, Long> counts = Map.of();

  ReservationMeters(MeterRegistry registry) {
    this.registry = registry;
    for (Phase phase : Phase.values()) {
      Gauge.builder("berth.reservations", () -> counts.getOrDefault(phase, 0L))
          .description("Reservations in each phase")
          .tag("phase", phase.publicName())
          .register(registry);
    }
  }

  /** Afterwards there are sums for exactly the queues and resources of accepted bookings. */
  void report(List<ReservationReport> reports) {
    counts =
        reports.stream()
            .collect(Collectors.groupingBy(ReservationReport::phase, Collectors.counting()));
    Map<String, List<ReservationReport>> accepted =
        reports.stream()
            .filter(it -> it.phase() != Phase.REFUSED && it.phase() != Phase.ENDED)
            .collect(Collectors.groupingBy(it -> it.spec().queue()));
    accepted.keySet().forEach(queue -> queues.computeIfAbsent(queue, this::sumsOf));
    queues.forEach(
        (queue, sums) -> {
          List<ReservationReport> its = accepted.getOrDefault(queue, List.of());
          sums.booked().set(sum(its, it -> it.spec().resources()));
          sums.usage().set(sum(its, ReservationReport::usage));
          sums.held().set(sum(its, ReservationReport::held));
        });
    queues.keySet().retainAll(accepted.keySet());
  }

  /** A booking whose window is still far off counts as zero. */
  private static Map<String, Long> sum(
      List<ReservationReport> reports, Function<ReservationReport, Resources> figure) {
    Map<String, Long> sums = new HashMap<>();
    for (ReservationReport report : reports) {
      Resources amounts = report.phase() == Phase.ACCEPTED ? Resources.NONE : figure.apply(report);
      report
          .spec()
          .resources()
          .names()
          .forEach(name -> sums.merge(name, amounts.get(name), Long::sum));
    }
    return sums;
  }

  private Sums sumsOf(String queue) {
    Tags tags = Tags.of("queue", queue);
    return new Sums(
        new ResourceGauges(
            registry, "berth.reservation.booked", "What clearing and open reservations book", tags),
        new ResourceGauges(
            registry,
            "berth.reservation.usage",
            "What the bound pods of those reservations request",
            tags),
        new ResourceGauges(
            registry,
            "berth.reservation.held",
            "The room that is set aside for those reservations",
            tags));
  }
}
