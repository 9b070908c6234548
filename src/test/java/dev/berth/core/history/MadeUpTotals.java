package dev.berth.core.history;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageSource;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A past that a test writes down, by the hour. */
public final class MadeUpTotals implements UsageSource {
  private final NavigableMap<Instant, Map<UsageKey, Hours>> hours = new TreeMap<>();

  /** In each of so many hours, of which the last has {@code until} in it or ends with it. */
  public MadeUpTotals add(Instant until, int count, UsageKey key, Hours each) {
    Instant last = until.minusNanos(1).truncatedTo(ChronoUnit.HOURS);
    for (int i = 0; i < count; i++) {
      hours
          .computeIfAbsent(last.minus(Duration.ofHours(i)), unused -> new LinkedHashMap<>())
          .merge(key, each, Hours::plus);
    }
    return this;
  }

  /** Takes a path such as {@code ml/training}. */
  public static UsageKey gpusOf(String path) {
    return new UsageKey("default", List.of(path.split("/", -1)), "any", "nvidia.com/gpu");
  }

  public static Hours borrowing(double amount) {
    return new Hours(0, amount, 0, 0, 0, 0);
  }

  public static Hours waiting(double amount) {
    return new Hours(0, 0, 0, 0, amount, 0);
  }

  @Override
  public Reading read(Span period, Consumer<Sheet> reader) {
    hours.forEach(
        (from, totals) -> {
          Span span = new Span(from, from.plus(Duration.ofHours(1)));
          if (span.overlaps(period)) {
            reader.accept(new Sheet(span, List.of(span), totals));
          }
        });
    return new Reading(period, List.of());
  }
}
