package dev.berth.core.usage;

import dev.berth.core.usage.UsageReport.Point;
import dev.berth.core.usage.UsageReport.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Adds sheets up to a report, one at a time. */
final class Summary {
  /** A year can have many more names than any one day. */
  private static final int MOST_ROWS = 100_000;

  private record Cell(String name, String resource) {}

  private record Step(Span span, Duration measured, Map<String, Hours> byResource) {}

  private final UsageQuery query;
  private final Map<Cell, Hours> cells = new HashMap<>();
  private final Map<String, String> parents = new HashMap<>();
  private final Set<String> withChildren = new HashSet<>();
  private final List<Step> steps = new ArrayList<>();
  private final List<Span> measured = new ArrayList<>();

  Summary(UsageQuery query) {
    this.query = query;
  }

  void add(Sheet sheet) {
    Map<String, Hours> byResource = new HashMap<>();
    sheet
        .totals()
        .forEach(
            (key, hours) -> {
              if (query.only().test(key)) {
                byResource.merge(key.resource(), hours, Hours::plus);
                count(rowsOf(key), key.resource(), hours);
              }
            });
    measured.addAll(sheet.measured());
    Duration length =
        sheet.measured().stream().map(Span::length).reduce(Duration.ZERO, Duration::plus);
    if (!length.isZero() || !byResource.isEmpty()) {
      steps.add(new Step(sheet.span(), length, byResource));
    }
  }

  private void count(List<String> names, String resource, Hours hours) {
    boolean hasRoom =
        cells.size() < MOST_ROWS
            || names.stream().allMatch(name -> cells.containsKey(new Cell(name, resource)));
    for (String name : hasRoom ? noteTree(names) : List.of(UsageKey.OTHERS)) {
      cells.merge(new Cell(name, resource), hours, Hours::plus);
    }
  }

  /** With the ancestors, whose rows include it. */
  private List<String> rowsOf(UsageKey key) {
    return switch (query.by()) {
      case PARTITION -> List.of(key.partition());
      case NAMESPACE ->
          key.namespace().equals(UsageKey.NO_NAMESPACE) ? List.of() : List.of(key.namespace());
      case QUEUE -> key.queues();
    };
  }

  private List<String> noteTree(List<String> path) {
    String parent = null;
    for (String name : path) {
      // The others of every parent share one row.
      if (parent == null || name.equals(UsageKey.OTHERS)) {
        parents.remove(name);
      } else {
        parents.put(name, parent);
      }
      if (parent != null) {
        withChildren.add(parent);
      }
      parent = name;
    }
    return path;
  }

  UsageReport report(UsageSource.Reading reading) {
    List<Row> rows =
        cells.entrySet().stream()
            .map(cell -> rowOf(cell.getKey(), cell.getValue()))
            .sorted(Comparator.comparing(Row::name).thenComparing(Row::resource))
            .toList();
    Span period = reading.period();
    return new UsageReport(period, rows, series(period.to()), gapsIn(period), reading.problems());
  }

  private Row rowOf(Cell cell, Hours hours) {
    String name = cell.name();
    return new Row(name, parents.get(name), !withChildren.contains(name), cell.resource(), hours);
  }

  private SortedMap<String, List<Point>> series(Instant end) {
    SortedMap<String, List<Point>> series = new TreeMap<>();
    steps.forEach(step -> step.byResource().keySet().forEach(name -> series.put(name, List.of())));
    series.replaceAll(
        (resource, none) -> steps.stream().map(step -> pointOf(step, resource, end)).toList());
    return series;
  }

  private static Point pointOf(Step step, String resource, Instant end) {
    Span span = step.span();
    return new Point(
        span.to().isAfter(end) ? new Span(span.from(), end) : span,
        step.measured(),
        step.byResource().getOrDefault(resource, Hours.NONE));
  }

  private List<Span> gapsIn(Span period) {
    List<Span> gaps = new ArrayList<>();
    Instant covered = period.from();
    for (Span span : measured) {
      if (span.from().isAfter(covered)) {
        gaps.add(new Span(covered, span.from()));
      }
      covered = span.to();
    }
    if (covered.isBefore(period.to())) {
      gaps.add(new Span(covered, period.to()));
    }
    return gaps;
  }
}
