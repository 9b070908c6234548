package dev.berth.web.usage;

import dev.berth.core.model.Resources;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageQuery.By;
import dev.berth.core.usage.UsageReport;
import dev.berth.core.usage.UsageReport.Point;
import dev.berth.core.usage.UsageReport.Row;
import dev.berth.core.usage.UsageSource;
import dev.berth.web.api.Redaction;
import dev.berth.web.wire.UsageAnswer;
import dev.berth.web.wire.UsageAnswer.UsageGap;
import dev.berth.web.wire.UsageAnswer.UsageHours;
import dev.berth.web.wire.UsageAnswer.UsageOfResource;
import dev.berth.web.wire.UsageAnswer.UsagePoint;
import dev.berth.web.wire.UsageAnswer.UsageRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes one answer, in wire form. */
final class Answers {
  private static final double MILLIONTHS = 1e6;

  /** A report names no more. */
  private static final int MOST_ROWS = 100_000;

  private static final String TOP = "";

  private final By by;
  private final Scope scope;

  /** By resource and queue, without the queues under it. */
  private final Map<List<String>, Hours> own = new HashMap<>();

  /** The parents of a queue that is asked for, whose rows would pass for all that they used. */
  private final Set<String> above = new HashSet<>();

  private Answers(By by, Scope scope) {
    this.by = by;
    this.scope = scope;
  }

  static UsageAnswer of(
      UsageSource source, Span asked, Instant now, By by, Scope.Filter filter, Redaction caller) {
    Answers answers = new Answers(by, Scope.of(filter, caller, source, asked));
    UsageSource noting =
        (period, reader) ->
            source.read(period, reader.andThen(sheet -> answers.note(sheet, filter.queue())));
    UsageReport report = noting.report(new UsageQuery(asked, by, answers.scope.counts()));
    Span covered = report.period();
    return new UsageAnswer(
        Periods.shown(covered.from()),
        Periods.shown(covered.to()),
        covered.from().isBefore(asked.from())
            || (asked.to().isBefore(now) && covered.to().isAfter(asked.to())),
        nameOf(by),
        answers.scope.partial(),
        answers.resourcesOf(report),
        report.gaps().stream()
            .map(gap -> new UsageGap(Periods.shown(gap.from()), Periods.shown(gap.to())))
            .filter(gap -> !gap.since().equals(gap.until()))
            .toList(),
        answers.warnings(report.problems(), caller));
  }

  static String nameOf(By by) {
    return by.name().toLowerCase(Locale.ROOT);
  }

  private void note(Sheet sheet, @Nullable String queue) {
    sheet
        .totals()
        .forEach(
            (key, hours) -> {
              if (by == By.QUEUE && scope.counts().test(key)) {
                List<String> cell = List.of(key.resource(), key.queue());
                if (own.size() < MOST_ROWS || own.containsKey(cell)) {
                  own.merge(cell, hours, Hours::plus);
                }
                int top = queue == null ? 0 : key.queues().indexOf(queue);
                above.addAll(key.queues().subList(0, top));
              }
            });
  }

  private List<String> warnings(List<String> problems, Redaction caller) {
    List<String> warnings = new ArrayList<>();
    if (caller.seesAll()) {
      warnings.addAll(problems);
    } else if (!problems.isEmpty()) {
      warnings.add("some stored totals cannot be read, and their time is a gap");
    }
    if (scope.namesLost()) {
      warnings.add("some hours were stored without their namespace's name, and are left out");
    }
    return warnings;
  }

  private List<UsageOfResource> resourcesOf(UsageReport report) {
    Map<String, List<Row>> rows =
        report.rows().stream()
            .filter(row -> !above.contains(row.name()))
            .collect(Collectors.groupingBy(Row::resource));
    return rows.keySet().stream()
        .sorted(Comparator.comparingInt(Answers::placeOf).thenComparing(name -> name))
        .map(
            name ->
                resource(
                    name,
                    rows.getOrDefault(name, List.of()),
                    report.series().getOrDefault(name, List.of())))
        .toList();
  }

  private UsageOfResource resource(String name, List<Row> rows, List<Point> series) {
    Map<String, List<Row>> children =
        rows.stream()
            .sorted(
                Comparator.comparingDouble((Row row) -> -row.hours().used())
                    .thenComparing(Row::name))
            .collect(Collectors.groupingBy(row -> Objects.requireNonNullElse(row.parent(), TOP)));
    List<UsageRow> ordered = new ArrayList<>();
    addUnder(TOP, children, ordered);
    // A parent has no row if it is left out, or if its child moved there and used no more of this.
    children.keySet().stream().sorted().toList().forEach(rest -> addUnder(rest, children, ordered));
    return new UsageOfResource(
        name,
        unitOf(name),
        toWire(series.stream().map(Point::hours).reduce(Hours.NONE, Hours::plus)),
        ordered,
        series.stream().map(this::toWire).toList());
  }

  private void addUnder(String parent, Map<String, List<Row>> children, List<UsageRow> ordered) {
    for (Row row : Objects.requireNonNullElse(children.remove(parent), List.<Row>of())) {
      Hours itsOwn = row.leaf() ? null : own.get(List.of(row.resource(), row.name()));
      ordered.add(
          new UsageRow(
              row.name(),
              row.parent(),
              row.leaf(),
              toWire(row.hours()),
              itsOwn == null ? null : toWire(itsOwn)));
      addUnder(row.name(), children, ordered);
    }
  }

  private UsagePoint toWire(Point point) {
    return new UsagePoint(
        Periods.shown(point.span().from()),
        Periods.shown(point.span().to()),
        point.measured().toSeconds(),
        toWire(point.hours()));
  }

  /** What a queue lent is what others used. */
  private UsageHours toWire(Hours hours) {
    boolean hasGuarantee = by != By.NAMESPACE;
    return new UsageHours(
        rounded(hours.used()),
        rounded(hours.entitled()),
        rounded(hours.borrowed()),
        hasGuarantee ? rounded(hours.guaranteed()) : null,
        hasGuarantee && !scope.partial() ? rounded(hours.lent()) : null,
        rounded(hours.lost()),
        rounded(hours.waited()));
  }

  private static double rounded(double hours) {
    return Math.rint(hours * MILLIONTHS) / MILLIONTHS;
  }

  /** Scarce things first. */
  private static int placeOf(String resource) {
    if (Resources.isExtended(resource)) {
      return isGpu(resource) ? 0 : 1;
    }
    return resource.equals(Resources.CPU) ? 2 : resource.equals(Resources.MEMORY) ? 3 : 4;
  }

  private static String unitOf(String resource) {
    return switch (resource) {
      case Resources.CPU -> "core-hours";
      case Resources.PODS -> "pod-hours";
      case UsageKey.OTHERS -> "unit-hours";
      default ->
          Resources.isInBytes(resource)
              ? "GiB-hours"
              : isGpu(resource) ? "GPU-hours" : "unit-hours";
    };
  }

  private static boolean isGpu(String resource) {
    return resource.endsWith("/gpu");
  }
}
