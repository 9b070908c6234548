package dev.berth.metrics;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueReport;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The series of the tree. Parents have names of their own, so that a sum over {@code berth_queue_}
 * series counts no pod twice.
 */
final class ParentMeters {
  private record Parent(
      ResourceGauges guarantee, ResourceGauges max, ResourceGauges usage, ResourceGauges demand) {
    void remove() {
      List.of(guarantee, max, usage, demand).forEach(gauges -> gauges.set(Map.of()));
    }
  }

  private final MeterRegistry registry;
  private final Map<String, Parent> parents = new HashMap<>();
  private final Map<Tags, Gauge> links = new HashMap<>();

  ParentMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Afterwards there are series for exactly the parents and links among these queues. */
  void report(List<QueueReport> reports, Set<String> clusterResources) {
    Set<String> goneParents = new HashSet<>(parents.keySet());
    Set<Tags> goneLinks = new HashSet<>(links.keySet());
    for (QueueReport report : reports) {
      if (!report.place().leaf()) {
        goneParents.remove(report.name());
        set(parents.computeIfAbsent(report.name(), this::newParent), report, clusterResources);
      }
      String parent = report.place().parent();
      if (parent != null) {
        Tags link = Tags.of("queue", report.name(), "parent", parent);
        goneLinks.remove(link);
        links.computeIfAbsent(link, this::newLink);
      }
    }
    goneParents.stream().map(parents::remove).forEach(Parent::remove);
    goneLinks.stream().map(links::remove).forEach(registry::remove);
  }

  private static void set(Parent parent, QueueReport report, Set<String> shown) {
    parent.guarantee().set(ResourceGauges.amounts(Resources.of(report.guarantee()), shown));
    parent.max().set(report.max());
    parent.usage().set(ResourceGauges.amounts(report.usage(), shown));
    parent.demand().set(ResourceGauges.amounts(report.waiting(), shown));
  }

  private Parent newParent(String name) {
    Tags tags = Tags.of("queue", name);
    return new Parent(
        new ResourceGauges(
            registry, "berth.parent.guarantee", "What the parent is guaranteed", tags),
        new ResourceGauges(
            registry,
            "berth.parent.maximum",
            "The most that the queues under the parent may use",
            tags),
        new ResourceGauges(
            registry, "berth.parent.usage", "What the queues under the parent take up", tags),
        new ResourceGauges(
            registry,
            "berth.parent.demand",
            "What the waiting pods under the parent request",
            tags));
  }

  private Gauge newLink(Tags link) {
    return Gauge.builder("berth.queue.parent", () -> 1)
        .description("1 for each queue that has a parent")
        .tags(link)
        .register(registry);
  }
}
