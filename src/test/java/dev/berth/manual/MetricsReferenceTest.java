package dev.berth.manual;

import static dev.berth.manual.Generated.code;
import static dev.berth.manual.Generated.codes;
import static dev.berth.manual.Generated.plain;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.queue.Credit;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Totals;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.PlacementFigures;
import dev.berth.core.view.QueueControls;
import dev.berth.metrics.Metrics;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writes the table of metrics from a registry that has one of everything. */
class MetricsReferenceTest {
  private static final Pattern NAME_IN_SOURCE = Pattern.compile("\"(berth\\.[a-z.]+)\"");

  /** Stands for a label's value that comes from the cluster. */
  private static final String ANY = "any";

  private static final Set<String> OPEN_LABELS = Set.of("queue", "resource", "reason", "limit");

  private final MeterRegistry registry = withOneOfEverything();

  @Test
  void metricsFollowTheirDescriptions() throws IOException {
    Map<String, List<Meter.Id>> families =
        registry.getMeters().stream()
            .map(Meter::getId)
            .filter(id -> id.getTag("le") == null)
            .collect(groupingBy(MetricsReferenceTest::prometheusName, TreeMap::new, toList()));
    List<List<String>> rows =
        families.entrySet().stream()
            .map(family -> rowOf(family.getKey(), family.getValue()))
            .toList();
    Generated.check(
        "metrics.md", Generated.table(List.of("Metric", "Type", "Labels", "Meaning"), rows));
  }

  @Test
  void theRegistryLacksNoMeterThatTheSourceNames() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/berth/metrics"))) {
      assertThat(
              files
                  .flatMap(file -> NAME_IN_SOURCE.matcher(Page.at(file).text()).results())
                  .map(name -> name.group(1)))
          .isNotEmpty()
          .allMatch(
              name ->
                  registry.getMeters().stream()
                      .anyMatch(it -> it.getId().getName().startsWith(name)));
    }
  }

  @SuppressWarnings("deprecation") // Quarkus serves the metrics through this client.
  private static String prometheusName(Meter.Id id) {
    return id.getConventionName(new io.micrometer.prometheus.PrometheusNamingConvention());
  }

  private static List<String> rowOf(String name, List<Meter.Id> series) {
    Meter.Id first = series.get(0);
    String type =
        switch (first.getType()) {
          case GAUGE -> "gauge";
          case COUNTER -> "counter";
          default -> "histogram";
        };
    String labels =
        first.getTags().stream()
            .map(Tag::getKey)
            .map(key -> labelOf(key, series))
            .collect(Collectors.joining(", "));
    return List.of(code(name), type, labels, plain(first.getDescription()));
  }

  private static String labelOf(String key, List<Meter.Id> series) {
    List<String> values = series.stream().map(id -> id.getTag(key)).distinct().sorted().toList();
    return OPEN_LABELS.contains(key) || values.contains(ANY)
        ? code(key)
        : code(key) + " (" + codes(values.stream()) + ")";
  }

  private static MeterRegistry withOneOfEverything() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Metrics metrics = new Metrics(registry);
    Resources one = Resources.of(Resources.CPU, 1);
    Map<String, Long> some = Map.of(ANY, 1L);
    QueueReport leaf = queue("leaf", new QueueReport.Place(ANY, true, 0, new Credit(1, 1, 1, 1)));
    metrics.credits(List.of(), Map.of(ANY, List.of(leaf)));
    metrics.report(List.of(leaf, queue(ANY, new QueueReport.Place(null, false, 0, null))), one);
    metrics.maintenance(
        List.of(
            new MaintenanceView(
                ANY,
                MaintenanceTime.of(Instant.EPOCH),
                1,
                null,
                Stream.of(MaintenanceView.Obstacle.values())
                    .collect(Collectors.toMap(cause -> cause, cause -> 1)))));
    metrics.used(
        new Totals(
            new Span(Instant.EPOCH, Instant.EPOCH),
            List.of(),
            Set.of(ANY),
            Map.of(new UsageKey(ANY, List.of(ANY), ANY, ANY), Hours.NONE)));
    metrics.watching(ANY, () -> Duration.ZERO);
    metrics.placement(new PlacementFigures(some, some, some, some, some, some));
    metrics.partitions(
        List.of(
            new PartitionReport(ANY, PartitionSpec.Mode.LENDABLE, 1, one, one, one, one, Map.of())),
        Map.of(ANY, List.of(leaf)));
    var booking =
        new ReservationSpec(
            ANY,
            Instant.EPOCH,
            ANY,
            PartitionSpec.DEFAULT,
            one,
            null,
            Instant.EPOCH,
            Duration.ofHours(1),
            null,
            true);
    metrics.reservations(
        List.of(
            new ReservationReport(
                booking, ReservationReport.Phase.OPEN, null, null, one, one, 0, 0)));
    var options =
        new QueueOptions(
            null,
            null,
            null,
            null,
            QueueLimits.NONE,
            new UserLimits(UserLimits.By.NAMESPACE, 100, null, Map.of(), null, null));
    var count = new QueueControls.Count(0, 1);
    metrics.controls(
        List.of(
            new QueueControls(
                ANY,
                Instant.EPOCH,
                QueueControls.State.RUNNING,
                null,
                options,
                PartitionSpec.DEFAULT,
                List.of(),
                count,
                count,
                null,
                List.of())));
    return registry;
  }

  private static QueueReport queue(String name, QueueReport.Place place) {
    Map<String, Long> amounts = Map.of(Resources.CPU, 1L);
    return new QueueReport(
        name,
        amounts,
        amounts,
        Resources.NONE,
        Resources.NONE,
        Resources.NONE,
        0,
        0,
        0,
        Map.of(),
        List.of(),
        List.of(),
        false,
        place);
  }
}
