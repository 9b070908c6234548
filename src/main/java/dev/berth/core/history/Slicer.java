package dev.berth.core.history;

import dev.berth.core.history.PastUsage.Member;
import dev.berth.core.history.PastUsage.Slice;
import dev.berth.core.history.PastUsage.Use;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Boils sheets down to about a hundred slices: hours, then days, and then four days each. */
final class Slicer {
  private static final Duration BY_THE_HOUR = Duration.ofDays(2);
  private static final Duration BY_THE_DAY = Duration.ofDays(14);
  private static final Duration LONGEST = Duration.ofDays(4);

  private record Cell(Member member, String resource) {}

  private final Instant now;
  private final List<Slice> slices = new ArrayList<>();
  private final Map<Member, Map<String, Use>> uses = new HashMap<>();
  private @Nullable Span open;

  Slicer(Instant now) {
    this.now = now;
  }

  /** They come oldest first. */
  void add(Sheet sheet) {
    Span span = sheet.span();
    if (!span.from().isBefore(now)) {
      return;
    }
    if (open != null && !belongTogether(open.from(), span.from())) {
      close();
    }
    open =
        new Span(
            open == null ? span.from() : open.from(), span.to().isAfter(now) ? now : span.to());

    Map<Cell, Hours> cells = new HashMap<>();
    Set<String> parents = new HashSet<>();
    sheet
        .totals()
        .forEach(
            (key, hours) -> {
              parents.addAll(key.queues().subList(0, key.queues().size() - 1));
              for (String queue : key.queues()) {
                cells.merge(
                    new Cell(new Member(key.partition(), queue), key.resource()),
                    hours,
                    Hours::plus);
              }
            });
    cells.forEach((cell, hours) -> add(cell, hours, parents.contains(cell.member().queue())));
  }

  private void add(Cell cell, Hours hours, boolean isParent) {
    if (hours.used() > 0 || hours.waited() > 0) {
      // What one child borrows of another's guarantee is not their parent's borrowing.
      double borrowed =
          isParent
              ? Math.min(hours.borrowed(), Math.max(0, hours.used() - hours.guaranteed()))
              : hours.borrowed();
      uses.computeIfAbsent(cell.member(), unused -> new HashMap<>())
          .merge(
              cell.resource(),
              new Use(borrowed, hours.waited()),
              (one, other) ->
                  new Use(one.borrowed() + other.borrowed(), one.waited() + other.waited()));
    }
  }

  private boolean belongTogether(Instant first, Instant later) {
    Duration age = Duration.between(later, now.truncatedTo(ChronoUnit.DAYS));
    long length = (age.compareTo(BY_THE_DAY) > 0 ? LONGEST : Duration.ofDays(1)).toSeconds();
    return age.compareTo(BY_THE_HOUR) > 0
        && Math.floorDiv(first.getEpochSecond(), length)
            == Math.floorDiv(later.getEpochSecond(), length);
  }

  private void close() {
    if (open != null && !uses.isEmpty()) {
      uses.replaceAll((member, byResource) -> Map.copyOf(byResource));
      slices.add(new Slice(open, Collections.unmodifiableMap(new HashMap<>(uses))));
      uses.clear();
    }
    open = null;
  }

  List<Slice> finish() {
    close();
    return slices;
  }
}
