package dev.berth.metrics;

import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.queue.QueueReport;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The declared partitions, and each leaf's figures in them. */
final class PartitionMeters {
  private record Family(String name, String description, Tags tags) {}

  private final MeterRegistry registry;
  private final Map<Family, ResourceGauges> gauges = new HashMap<>();

  PartitionMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Afterwards there are series for exactly these. */
  void report(List<PartitionReport> partitions, Map<String, List<QueueReport>> queues) {
    Map<Family, Map<String, Long>> wanted = new HashMap<>();
    for (PartitionReport partition : partitions) {
      Tags tags = Tags.of("partition", partition.name());
      Set<String> offered = Set.copyOf(partition.capacity().names());
      if (partition.mode() != null || partitions.size() > 1) {
        wanted.put(
            new Family("fallback", "What pods that fell back to the partition take up there", tags),
            ResourceGauges.amounts(partition.fallback(), offered));
      }
      if (partition.mode() == null) {
        continue;
      }
      wanted.put(
          new Family("capacity", "What the partition's nodes offer", tags),
          ResourceGauges.amounts(partition.capacity(), ResourceGauges.ALWAYS_SHOWN));
      wanted.put(
          new Family("usage", "What managed pods take up in the partition", tags),
          ResourceGauges.amounts(partition.usage(), offered));
      wanted.put(
          new Family("lent", "What guests take up in the partition", tags),
          ResourceGauges.amounts(partition.lent(), offered));
      for (QueueReport queue : queues.getOrDefault(partition.name(), List.of())) {
        if (queue.place().leaf()) {
          Tags own = tags.and("queue", queue.name());
          wanted.put(
              new Family("queue.guarantee", "The queue's guarantee in the partition", own),
              queue.guarantee());
          wanted.put(
              new Family("queue.maximum", "The queue's maximum in the partition", own),
              queue.max());
          wanted.put(
              new Family("queue.usage", "What the queue uses in the partition", own),
              ResourceGauges.amounts(queue.usage(), queue.guarantee().keySet()));
          wanted.put(
              new Family("queue.guests", "What the queue's guests take up in the partition", own),
              ResourceGauges.amounts(queue.guests(), queue.max().keySet()));
          wanted.put(
              new Family(
                  "queue.waiting", "What the queue's waiting pods request in the partition", own),
              ResourceGauges.amounts(queue.waiting(), queue.guarantee().keySet()));
        }
      }
    }
    wanted.keySet().forEach(family -> gauges.computeIfAbsent(family, this::register));
    gauges.forEach((family, series) -> series.set(wanted.getOrDefault(family, Map.of())));
    gauges.keySet().retainAll(wanted.keySet());
  }

  private ResourceGauges register(Family family) {
    return new ResourceGauges(
        registry, "berth.partition." + family.name(), family.description(), family.tags());
  }
}
