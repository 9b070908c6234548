package dev.berth.metrics;

import dev.berth.core.view.PlacementFigures;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The gauges of {@link PlacementFigures}. Each has a series for just the keys last reported. */
final class PlacementMeters {
  private final List<Family> families;

  PlacementMeters(MeterRegistry registry) {
    families =
        List.of(
            new Family(
                gauge(registry, "berth.topology.domains", "Domains that the nodes' labels form"),
                "level",
                PlacementFigures::domains),
            new Family(
                gauge(
                    registry,
                    "berth.topology.unlabelled.nodes",
                    "Nodes that lack the level's label"),
                "level",
                PlacementFigures::unlabelledNodes),
            new Family(
                gauge(registry, "berth.fragmented.devices", "Free devices on partly used nodes"),
                "resource",
                PlacementFigures::fragmentedDevices),
            new Family(
                gauge(registry, "berth.stranded.devices", "Free devices short of cpu or memory"),
                "resource",
                PlacementFigures::strandedDevices),
            new Family(
                gauge(registry, "berth.framework.workloads", "Workloads of a recognised framework"),
                "kind",
                PlacementFigures::frameworkWorkloads),
            new Family(
                gauge(
                    registry,
                    "berth.limited.waiting.pods",
                    "Pods that were refused room for any reason, and have this annotation"),
                "annotation",
                PlacementFigures::limitedPods));
  }

  void report(PlacementFigures figures) {
    families.forEach(family -> family.report(figures));
  }

  private static MultiGauge gauge(MeterRegistry registry, String name, String description) {
    return MultiGauge.builder(name).description(description).register(registry);
  }

  private static final class Family {
    private final MultiGauge gauge;
    private final String label;
    private final Function<PlacementFigures, Map<String, Long>> source;
    private volatile Map<String, Long> counts = Map.of();

    Family(MultiGauge gauge, String label, Function<PlacementFigures, Map<String, Long>> source) {
      this.gauge = gauge;
      this.label = label;
      this.source = source;
    }

    void report(PlacementFigures figures) {
      counts = source.apply(figures);
      // A series that stays is not registered anew, so no scrape can miss it.
      gauge.register(counts.keySet().stream().<MultiGauge.Row<?>>map(this::row).toList());
    }

    private MultiGauge.Row<?> row(String key) {
      return MultiGauge.Row.of(Tags.of(label, key), () -> counts.getOrDefault(key, 0L));
    }
  }
}
