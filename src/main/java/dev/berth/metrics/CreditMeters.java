package dev.berth.metrics;

import dev.berth.core.queue.Credit;
import dev.berth.core.queue.QueueReport;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** How each queue stands in each partition. There are series only under the order History. */
final class CreditMeters {
  private final MultiGauge seconds;
  private final MultiGauge borrowed;
  private volatile Map<Tags, Credit> credits = Map.of();

  CreditMeters(MeterRegistry registry) {
    seconds =
        MultiGauge.builder("berth.history.credit")
            .baseUnit("seconds")
            .description("Under the order History, the queue's credit among its siblings")
            .register(registry);
    borrowed =
        MultiGauge.builder("berth.history.borrowed")
            .baseUnit("ratio")
            .description(
                "Under the order History, the share of the partition that it has borrowed lately")
            .register(registry);
  }

  void report(Map<String, List<QueueReport>> byPartition) {
    Map<Tags, Credit> fresh = new HashMap<>();
    byPartition.forEach(
        (partition, queues) -> {
          for (QueueReport queue : queues) {
            Credit credit = queue.place().credit();
            if (credit != null) {
              fresh.put(Tags.of("partition", partition, "queue", queue.name()), credit);
            }
          }
        });
    credits = fresh;
    show(seconds, credit -> credit.hours() * 3_600);
    show(borrowed, Credit::borrowed);
  }

  private void show(MultiGauge gauges, ToDoubleFunction<Credit> value) {
    gauges.register(
        credits.keySet().stream().<MultiGauge.Row<?>>map(tags -> rowOf(tags, value)).toList());
  }

  private MultiGauge.Row<?> rowOf(Tags tags, ToDoubleFunction<Credit> value) {
    return MultiGauge.Row.of(
        tags,
        () -> {
          Credit credit = credits.get(tags);
          return credit == null ? Double.NaN : value.applyAsDouble(credit);
        });
  }
}
