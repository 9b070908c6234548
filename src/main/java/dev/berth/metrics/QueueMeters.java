package dev.berth.metrics;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueReport;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** The series of one queue, which come and go with it. */
final class QueueMeters {
  private static final Duration[] WAIT_BUCKETS =
      IntStream.of(1, 2, 5, 15, 60, 300, 900, 3_600, 14_400, 86_400)
          .mapToObj(Duration::ofSeconds)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final ResourceGauges guarantee;
  private final ResourceGauges max;
  private final ResourceGauges usage;
  private final ResourceGauges demand;
  private final AtomicLong waitingPods = new AtomicLong();
  private final AtomicLong boundPods = new AtomicLong();
  private final AtomicLong entitledWaitingPods = new AtomicLong();
  private final AtomicLong blocksReclaim = new AtomicLong();
  private final Timer waits;
  private final DistributionSummary racks;
  private final Map<Reason, Counter> evictions = new EnumMap<>(Reason.class);
  private final List<Meter> meters = new ArrayList<>();

  QueueMeters(MeterRegistry registry, String queue) {
    this.registry = registry;
    Tags tags = Tags.of("queue", queue);
    guarantee =
        new ResourceGauges(registry, "berth.queue.guarantee", "What the queue is guaranteed", tags);
    max =
        new ResourceGauges(
            registry, "berth.queue.maximum", "The most that the queue may use", tags);
    usage =
        new ResourceGauges(
            registry,
            "berth.queue.usage",
            "What the queue's pods request, with the room that is held for them",
            tags);
    demand =
        new ResourceGauges(
            registry, "berth.queue.demand", "What the queue's waiting pods request", tags);
    waits =
        Timer.builder("berth.wait.duration")
            .description(
                "Time from a pod's creation, which is recorded in whole seconds, to its binding")
            .tags(tags)
            .serviceLevelObjectives(WAIT_BUCKETS)
            .register(registry);
    racks =
        DistributionSummary.builder("berth.workload.racks")
            .description("Racks that a workload of several pods occupies once all are bound")
            .tags(tags)
            .serviceLevelObjectives(1, 2, 3, 4, 8, 16, 32)
            .register(registry);
    for (Reason reason : Outcome.EVICTED.reasons()) {
      evictions.put(
          reason,
          Counter.builder("berth.evictions")
              .description("Pods evicted from the queue")
              .tags(tags)
              .tag("reason", reason.publicName())
              .register(registry));
    }
    meters.addAll(evictions.values());
    meters.add(waits);
    meters.add(racks);
    gauge("berth.queue.waiting.pods", "The queue's pods that are not bound", tags, waitingPods);
    gauge("berth.queue.bound.pods", "The queue's pods that are bound", tags, boundPods);
    gauge(
        "berth.queue.entitled.waiting.pods",
        "The queue's pods that its guarantee covers and that have no free room",
        tags,
        entitledWaitingPods);
    gauge(
        "berth.queue.blocks.reclaim",
        "1 while the queue's budgets keep another queue from its guarantee",
        tags,
        blocksReclaim);
    Map<String, Long> zeros = ResourceGauges.amounts(Resources.NONE, ResourceGauges.ALWAYS_SHOWN);
    List.of(guarantee, usage, demand).forEach(gauges -> gauges.set(zeros));
  }

  void report(QueueReport report, Set<String> clusterResources) {
    Set<String> shown = new HashSet<>(clusterResources);
    shown.addAll(report.guarantee().keySet());
    shown.addAll(report.max().keySet());
    guarantee.set(ResourceGauges.amounts(Resources.of(report.guarantee()), shown));
    max.set(report.max());
    usage.set(ResourceGauges.amounts(report.usage(), shown));
    demand.set(ResourceGauges.amounts(report.waiting(), shown));
    waitingPods.set(report.waitingPods());
    boundPods.set(report.boundPods());
    entitledWaitingPods.set(report.entitledWaitingPods());
    blocksReclaim.set(report.borrowingBlocked() ? 1 : 0);
  }

  void waited(Duration wait) {
    // The API server's clock may be ahead of ours, and a timer ignores a negative time.
    waits.record(wait.isNegative() ? Duration.ZERO : wait);
  }

  void evicted(Reason reason) {
    requireNonNull(evictions.get(reason)).increment();
  }

  void workloadPlaced(int rackCount) {
    racks.record(rackCount);
  }

  void remove() {
    List.of(guarantee, max, usage, demand).forEach(gauges -> gauges.set(Map.of()));
    meters.forEach(registry::remove);
  }

  private void gauge(String name, String description, Tags tags, AtomicLong value) {
    meters.add(
        Gauge.builder(name, value::get).description(description).tags(tags).register(registry));
  }
}
