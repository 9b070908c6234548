package dev.berth.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Resources;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Totals;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class UsageMetersTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Metrics metrics = new Metrics(registry);

  @Test
  void countsOfferedResourcesInBaseUnitsUntilTheQueueGoes() {
    Hours hours = new Hours(1, 2, 3, 4, 5, 0);
    Totals totals =
        new Totals(
            new Span(Instant.EPOCH, Instant.EPOCH),
            List.of(),
            Set.of("cpu", "memory"),
            Map.of(
                key("a", "cpu"), hours,
                key("b", "cpu"), hours,
                key("a", "memory"), hours,
                key("a", "example.com/made-up"), hours));

    metrics.used(totals);
    metrics.used(totals);

    assertThat(ofLab().counters()).hasSize(2 * 6);
    assertThat(count("cpu", "entitled")).isEqualTo(4 * 3600);
    assertThat(count("cpu", "lost")).isEqualTo(16 * 3600);
    assertThat(count("memory", "waited")).isEqualTo(10 * 3600.0 * (1L << 30));

    metrics.report(List.of(), Resources.NONE);
    assertThat(ofLab().counters()).isEmpty();
  }

  private double count(String resource, String measure) {
    Counter counter = ofLab().tags("resource", resource, "measure", measure).counter();
    return counter.count();
  }

  private Search ofLab() {
    return registry.find("berth.usage.resource.seconds").tag("queue", "lab");
  }

  private static UsageKey key(String namespace, String resource) {
    return new UsageKey("default", List.of("science", "lab"), namespace, resource);
  }
}
