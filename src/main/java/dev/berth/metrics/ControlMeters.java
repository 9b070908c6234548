package dev.berth.metrics;

import dev.berth.core.model.Resources;
import dev.berth.core.view.QueueControls;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The queues' states and limits. No label names a user, so the series grow with the queues alone.
 */
final class ControlMeters {
  private enum Kind {
    STATE("berth.queue.state", "1 for the state that the queue is in"),
    MAXIMUM("berth.limit.maximum", "What a limit of the queue allows"),
    USAGE("berth.limit.usage", "What counts against a limit of the queue"),
    USERS("berth.queue.users", "The users of a leaf that has rules for them"),
    AT_LIMIT("berth.queue.users.at.limit", "The users that have reached a limit of theirs");

    private final String meter;
    private final String description;

    Kind(String meter, String description) {
      this.meter = meter;
      this.description = description;
    }
  }

  private record Key(Kind kind, Tags tags) {}

  private final MeterRegistry registry;
  private final Map<Key, Gauge> gauges = new HashMap<>();
  private volatile Map<Key, Double> values = Map.of();

  ControlMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Afterwards there are series for exactly these queues and the limits that they have. */
  void report(List<QueueControls> queues) {
    Map<Key, Double> fresh = new HashMap<>();
    queues.forEach(queue -> collect(queue, fresh));
    List.copyOf(gauges.keySet()).stream()
        .filter(key -> !fresh.containsKey(key))
        .map(gauges::remove)
        .forEach(registry::remove);
    values = fresh;
    fresh.keySet().forEach(key -> gauges.computeIfAbsent(key, this::register));
  }

  private Gauge register(Key key) {
    return Gauge.builder(key.kind().meter, () -> values.getOrDefault(key, Double.NaN))
        .description(key.kind().description)
        .tags(key.tags())
        .register(registry);
  }

  private static void collect(QueueControls queue, Map<Key, Double> into) {
    Tags tags = Tags.of("queue", queue.name());
    for (QueueControls.State state : QueueControls.State.values()) {
      into.put(
          new Key(Kind.STATE, tags.and("state", state.publicName())),
          state == queue.state() ? 1.0 : 0.0);
    }
    count(tags.and("limit", "workloads"), queue.workloads(), into);
    count(tags.and("limit", "runningWorkloads"), queue.runningWorkloads(), into);
    amounts(
        Kind.MAXIMUM, tags.and("limit", "largestPod"), queue.options().limits().largestPod(), into);
    Duration runtime = queue.options().limits().maxRuntime();
    if (runtime != null) {
      into.put(
          new Key(Kind.MAXIMUM, tags.and("limit", "maxRuntime").and("resource", "seconds")),
          (double) runtime.toSeconds());
    }
    QueueControls.Drivers drivers = queue.drivers();
    if (drivers != null) {
      Tags share = tags.and("limit", "driversShare");
      amounts(Kind.MAXIMUM, share, drivers.maximum(), into);
      amounts(
          Kind.USAGE,
          share,
          ResourceGauges.amounts(drivers.usage(), drivers.maximum().keySet()),
          into);
    }
    if (queue.options().users() != null) {
      into.put(new Key(Kind.USERS, tags), (double) queue.users().size());
      into.put(
          new Key(Kind.AT_LIMIT, tags),
          (double) queue.users().stream().filter(QueueControls.User::atLimit).count());
    }
  }

  private static void count(
      Tags limit, QueueControls.@Nullable Count count, Map<Key, Double> into) {
    if (count != null) {
      Tags tags = limit.and("resource", "workloads");
      into.put(new Key(Kind.MAXIMUM, tags), (double) count.maximum());
      into.put(new Key(Kind.USAGE, tags), (double) count.usage());
    }
  }

  private static void amounts(
      Kind kind, Tags limit, Map<String, Long> amounts, Map<Key, Double> into) {
    amounts.forEach(
        (resource, amount) -> {
          if (!resource.equals(Resources.PODS)) {
            into.put(
                new Key(kind, limit.and("resource", resource)),
                amount / (resource.equals(Resources.CPU) ? 1000.0 : 1.0));
          }
        });
  }
}
