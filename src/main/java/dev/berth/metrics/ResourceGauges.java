package dev.berth.metrics;

import dev.berth.core.model.Resources;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One gauge for each resource, in base units: cores, bytes and devices. */
final class ResourceGauges {
  static final Set<String> ALWAYS_SHOWN = Set.of(Resources.CPU, Resources.MEMORY);

  private final MultiGauge gauges;
  private volatile Map<String, Long> current = Map.of();

  ResourceGauges(MeterRegistry registry, String name, String description, Tags tags) {
    gauges = MultiGauge.builder(name).description(description).tags(tags).register(registry);
  }

  /** Its amounts, with a zero for each of {@code shown} that it lacks. Pod slots are left out. */
  static Map<String, Long> amounts(Resources resources, Set<String> shown) {
    Map<String, Long> amounts = new HashMap<>();
    Stream.concat(shown.stream(), resources.names().stream())
        .forEach(resource -> amounts.put(resource, resources.get(resource)));
    amounts.remove(Resources.PODS);
    return amounts;
  }

  /** Afterwards there is a series for exactly these resources. */
  synchronized void set(Map<String, Long> amounts) {
    current = Map.copyOf(amounts);
    // Rows that read the map need no overwriting, during which a scrape would miss them.
    gauges.register(amounts.keySet().stream().map(this::rowOf).toList());
  }

  private MultiGauge.Row<?> rowOf(String resource) {
    double unit = resource.equals(Resources.CPU) ? 1000 : 1;
    return MultiGauge.Row.of(
        Tags.of("resource", resource), () -> current.getOrDefault(resource, 0L) / unit);
  }
}
