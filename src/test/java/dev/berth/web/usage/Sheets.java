package dev.berth.web.usage;

import static dev.berth.core.usage.UsageKey.NO_NAMESPACE;
import static dev.berth.simulator.cluster.Workload.GPU;
import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Stored totals that a test writes down, oldest first. */
public final class Sheets implements UsageSource {
  final List<String> problems = new ArrayList<>();
  private final List<Sheet> sheets = new ArrayList<>();

  /**
   * March 1 and 3 of 2020, with nothing measured on the 2nd. The namespaces eyes and ears share the
   * queue vision, which is under company with research. The queue old, since deleted, ran in fast.
   */
  public static Sheets twoDays() {
    return new Sheets()
        .day("2020-03-01")
        .add("company/vision", "eyes", GPU, new Hours(100, 200, 0, 12, 30, 0))
        .add("company/vision", "ears", GPU, new Hours(92, 8, 0, 0, 0, 0))
        .add("company/vision", NO_NAMESPACE, GPU, new Hours(0, 0, 0, 0, 0, 192))
        .add("company/research", "lab", GPU, new Hours(50, 0, 0, 0, 0.001, 0))
        .add("company/research", NO_NAMESPACE, GPU, new Hours(0, 0, 208, 0, 0, 384))
        .add("company/vision", "eyes", "cpu", new Hours(1200.4, 0, 0, 0, 0, 0))
        .add("company/vision", "eyes", "memory", new Hours(12.25, 0, 0, 0, 0, 0))
        .day("2020-03-03")
        .put(new UsageKey("fast", List.of("old"), "gone", GPU), new Hours(0, 50, 0, 0, 0, 0));
  }

  /** The last six days by the hour, less five hours of the third. Vision borrows by night. */
  public static Sheets lastWeek() {
    Sheets week = new Sheets();
    Instant start = Instant.now().truncatedTo(HOURS).minus(6, DAYS);
    for (int hour = 0; hour < 6 * 24; hour++) {
      if (hour < 55 || hour >= 60) {
        int research = hour % 24 < 10 ? 24 : 4 + hour / 24;
        int borrowed = Math.min(24 - research, 2 * (hour % 24) - 12);
        int lost = hour % 24 == 0 ? 40 : 0;
        week.open(start.plus(hour, HOURS), Duration.ofHours(1))
            .add("company/research", "research", GPU, new Hours(research, 0, 0, 0, hour % 3, 0))
            .add(
                "company/research",
                NO_NAMESPACE,
                GPU,
                new Hours(0, 0, Math.max(0, borrowed), 0, 0, 24))
            .add(
                "company/vision",
                "vision",
                GPU,
                new Hours(12, Math.max(0, borrowed), 0, lost, 6, 0))
            .add("company/vision", NO_NAMESPACE, GPU, new Hours(0, 0, 0, 0, 0, 12))
            .add("platform", "platform", GPU, new Hours(6, 0, 0, 0, 0, 0))
            .add("platform", NO_NAMESPACE, GPU, new Hours(0, 0, 0, 0, 0, hour < 100 ? 6 : 8))
            .add("platform", "platform", "memory", new Hours(2048, 0, 0, 0, 0, 0));
      }
    }
    return week;
  }

  public Sheets day(String date) {
    return open(Instant.parse(date + "T00:00:00Z"), Duration.ofDays(1));
  }

  private Sheets open(Instant start, Duration length) {
    Span span = new Span(start, start.plus(length));
    sheets.add(new Sheet(span, List.of(span), new HashMap<>()));
    return this;
  }

  /** To the latest sheet, in the default partition. */
  public Sheets add(String queues, String namespace, String resource, Hours hours) {
    return put(new UsageKey("default", List.of(queues.split("/")), namespace, resource), hours);
  }

  private Sheets put(UsageKey key, Hours hours) {
    Map<UsageKey, Hours> totals = sheets.get(sheets.size() - 1).totals();
    totals.put(key, hours);
    return this;
  }

  @Override
  public Reading read(Span period, Consumer<Sheet> reader) {
    List<Instant> bounds = new ArrayList<>(List.of(period.from(), period.to()));
    for (Sheet sheet : sheets) {
      if (sheet.span().overlaps(period)) {
        reader.accept(sheet);
        bounds.addAll(List.of(sheet.span().from(), sheet.span().to()));
      }
    }
    return new Reading(new Span(Collections.min(bounds), Collections.max(bounds)), problems);
  }
}
