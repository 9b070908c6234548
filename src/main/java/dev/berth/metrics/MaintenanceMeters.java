package dev.berth.metrics;

import dev.berth.core.view.MaintenanceView;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** The nodes that are due for maintenance. Only those have series, and only causes that apply. */
final class MaintenanceMeters {
  private final Series times;
  private final Series blocked;
  private volatile long invalid;

  MaintenanceMeters(MeterRegistry registry) {
    times =
        new Series(
            MultiGauge.builder("berth.maintenance.timestamp")
                .baseUnit("seconds")
                .description("When the node must be empty, as a Unix time")
                .register(registry));
    blocked =
        new Series(
            MultiGauge.builder("berth.maintenance.blocked.pods")
                .description("Pods that will not have left the node by its maintenance time")
                .register(registry));
    Gauge.builder("berth.maintenance.invalid.nodes", () -> invalid)
        .description("Nodes whose maintenance time cannot be read")
        .register(registry);
  }

  void report(Collection<MaintenanceView> nodes) {
    Map<Tags, Long> seconds = new HashMap<>();
    Map<Tags, Long> pods = new HashMap<>();
    for (MaintenanceView node : nodes) {
      Tags name = Tags.of("node", node.node());
      Instant at = node.time().at();
      if (at != null) {
        seconds.put(name, at.getEpochSecond());
      }
      node.obstacles()
          .forEach((cause, count) -> pods.put(name.and("cause", cause.publicName()), (long) count));
    }
    invalid = (long) nodes.size() - seconds.size();
    times.set(seconds);
    blocked.set(pods);
  }

  private static final class Series {
    private final MultiGauge gauge;
    private volatile Map<Tags, Long> values = Map.of();

    Series(MultiGauge gauge) {
      this.gauge = gauge;
    }

    void set(Map<Tags, Long> fresh) {
      values = fresh;
      // A series that stays is not registered anew, so no scrape can miss it.
      gauge.register(fresh.keySet().stream().<MultiGauge.Row<?>>map(this::row).toList());
    }

    private MultiGauge.Row<?> row(Tags tags) {
      return MultiGauge.Row.of(tags, () -> values.getOrDefault(tags, 0L));
    }
  }
}
