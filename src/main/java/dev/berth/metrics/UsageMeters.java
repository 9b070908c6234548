package dev.berth.metrics;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.meter.Totals;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Resource-hours as counters, in base units: seconds of a core, of a byte or of a device. */
final class UsageMeters {
  private enum Measure implements Metrics.Label {
    ENTITLED,
    BORROWED,
    LENT,
    LOST,
    WAITED,
    GUARANTEED;

    double of(Hours hours) {
      return switch (this) {
        case ENTITLED -> hours.entitled();
        case BORROWED -> hours.borrowed();
        case LENT -> hours.lent();
        case LOST -> hours.lost();
        case WAITED -> hours.waited();
        case GUARANTEED -> hours.guaranteed();
      };
    }
  }

  private record Id(String partition, String queue, String resource) {}

  private final MeterRegistry registry;
  private final Map<Id, Map<Measure, Counter>> counters = new HashMap<>();

  UsageMeters(MeterRegistry registry) {
    this.registry = registry;
    add(new Id(PartitionSpec.DEFAULT, QueueSpec.DEFAULT, Resources.CPU), Hours.NONE);
  }

  /** A pod can name any resource, so only those of nodes and guarantees get series. */
  synchronized void count(Totals totals) {
    totals
        .hours()
        .forEach(
            (key, hours) -> {
              if (hours.guaranteed() > 0 || totals.offered().contains(key.resource())) {
                add(new Id(key.partition(), key.queue(), key.resource()), hours);
              }
            });
  }

  /** Removes the series of every other queue. */
  synchronized void keepOnly(Set<String> queues) {
    for (Id id : counters.keySet().stream().filter(it -> !queues.contains(it.queue)).toList()) {
      counters.remove(id).values().forEach(registry::remove);
    }
  }

  private void add(Id id, Hours hours) {
    double seconds = 3600.0 * (id.resource.equals(Resources.CPU) ? 1 : Hours.unitOf(id.resource));
    counters
        .computeIfAbsent(id, this::register)
        .forEach((measure, counter) -> counter.increment(measure.of(hours) * seconds));
  }

  private Map<Measure, Counter> register(Id id) {
    Map<Measure, Counter> each = new EnumMap<>(Measure.class);
    for (Measure measure : Measure.values()) {
      each.put(
          measure,
          Counter.builder("berth.usage.resource.seconds")
              .description("What berth usage counts, in seconds of a core, a byte or a device")
              .tags("partition", id.partition, "queue", id.queue, "resource", id.resource)
              .tag("measure", measure.label())
              .register(registry));
    }
    return each;
  }
}
