package dev.berth.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.QueueSpec;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Metrics metrics = new Metrics(registry);

  @Test
  void noDecisionAddsASeries() {
    List<Meter> atStart = registry.getMeters();

    for (Outcome outcome : Outcome.values()) {
      for (Reason reason : outcome.reasons()) {
        String queue = outcome == Outcome.WAITING ? "a-name-from-a-label" : QueueSpec.DEFAULT;
        metrics.decided(
            new Decision(
                Instant.EPOCH,
                new PodRef("lab", "p", "u"),
                Duration.ofSeconds(-1),
                queue,
                "w",
                outcome,
                reason,
                ""));
      }
    }

    assertThat(registry.getMeters()).containsExactlyInAnyOrderElementsOf(atStart);
    assertThat(registry.get("berth.decisions").counters())
        .extracting(Counter::count)
        .containsOnly(1.0);
    assertThat(registry.get("berth.evictions").counters())
        .extracting(Counter::count)
        .containsOnly(1.0);
    assertThat(registry.get("berth.wait.duration").timer().count())
        .isEqualTo(Outcome.PLACED.reasons().size());
  }

  private static QueueReport using(String name, long bytes, QueueReport.Place place) {
    Resources usage = Resources.of("memory", bytes);
    return new QueueReport(
        name,
        Map.of(),
        Map.of(),
        usage,
        Resources.NONE,
        Resources.NONE,
        1,
        0,
        0,
        Map.of(),
        List.of(),
        List.of(),
        false,
        place);
  }

  @Test
  void aParentHasSeriesOfItsOwnSoThatSumsCountNoPodTwice() {
    QueueReport leaf = using("ml", 5, QueueReport.Place.LEAF_UNDER_ROOT);
    metrics.report(List.of(leaf), Resources.NONE);

    metrics.report(
        List.of(
            using("lab", 5, new QueueReport.Place("ml", true, 0, null)),
            using("ml", 5, new QueueReport.Place(null, false, 0, null))),
        Resources.NONE);

    assertThat(registry.get("berth.queue.usage").tag("resource", "memory").gauges())
        .extracting(gauge -> gauge.getId().getTag("queue"))
        .containsExactly("lab");
    assertThat(registry.get("berth.parent.usage").tag("resource", "memory").gauge().value())
        .isEqualTo(5);
    assertThat(
            registry.get("berth.queue.parent").tags("queue", "lab", "parent", "ml").gauge().value())
        .isEqualTo(1);

    metrics.report(List.of(leaf), Resources.NONE);

    assertThat(registry.getMeters()).noneMatch(meter -> meter.getId().getName().contains("parent"));
  }

  @Test
  void aQueuesSeriesAreInBaseUnitsAndGoWithIt() {
    Resources usage = Resources.of(Map.of("memory", 1L << 30, "pods", 2L));
    QueueReport report =
        new QueueReport(
            "lab",
            Map.of("cpu", 1500L),
            Map.of(),
            usage,
            Resources.NONE,
            Resources.NONE,
            2,
            0,
            0,
            Map.of(),
            List.of(),
            List.of(),
            false,
            QueueReport.Place.LEAF_UNDER_ROOT);

    metrics.report(List.of(report), Resources.of("nvidia.com/gpu", 8));

    assertThat(
            registry
                .get("berth.queue.guarantee")
                .tags("queue", "lab", "resource", "cpu")
                .gauge()
                .value())
        .isEqualTo(1.5);
    assertThat(registry.get("berth.queue.usage").tag("queue", "lab").gauges())
        .extracting(gauge -> gauge.getId().getTag("resource"), Gauge::value)
        .containsExactlyInAnyOrder(
            tuple("cpu", 0.0), tuple("memory", 1073741824.0), tuple("nvidia.com/gpu", 0.0));
    assertThat(registry.find("berth.queue.maximum").gauges()).isEmpty();

    metrics.report(List.of(), Resources.NONE);

    assertThat(registry.getMeters())
        .noneMatch(meter -> "lab".equals(meter.getId().getTag("queue")));
  }
}
