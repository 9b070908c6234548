package dev.berth.core.usage.meter;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The hours of one stretch of time. Nothing is ever counted twice because {@link #plus} takes only
 * what lies after that stretch, whoever brings it and however often.
 *
 * @param measured the parts of the stretch that are no gap, in order
 * @param offered the resources that nodes had, as against names that pods made up
 */
public record Totals(
    Span counted, List<Span> measured, Set<String> offered, Map<UsageKey, Hours> hours)
    implements Journal.Entry {
  private static final int MOST_SPANS = 500;

  /** Of totals that begin before these end, as after a step of the clock, it takes a share. */
  public Totals plus(Totals later) {
    Instant end = counted.to();
    if (!later.counted.to().isAfter(end)) {
      return this;
    }
    double share =
        later.counted.from().isBefore(end)
            ? millisOf(new Span(end, later.counted.to())) / millisOf(later.counted)
            : 1;
    Map<UsageKey, Hours> sum = new HashMap<>(hours);
    later.hours.forEach((key, more) -> sum.merge(key, more.times(share), Hours::plus));
    Set<String> allOffered = new HashSet<>(offered);
    allOffered.addAll(later.offered);
    return new Totals(
        new Span(counted.from(), later.counted.to()), joined(later.measured), allOffered, sum);
  }

  private static double millisOf(Span span) {
    return (double) span.length().toMillis();
  }

  private List<Span> joined(List<Span> later) {
    List<Span> spans = new ArrayList<>(measured);
    for (Span span : later) {
      if (span.to().isAfter(counted.to())) {
        Instant from = Collections.max(List.of(span.from(), counted.to()));
        boolean goesOn = !spans.isEmpty() && spans.get(spans.size() - 1).to().equals(from);
        spans.add(new Span(goesOn ? spans.remove(spans.size() - 1).from() : from, span.to()));
      }
    }
    while (spans.size() > MOST_SPANS) {
      spans.remove(Collections.min(spans, Comparator.comparing(Span::length)));
    }
    return List.copyOf(spans);
  }

  Totals withHours(Map<UsageKey, Hours> others) {
    return new Totals(counted, measured, offered, others);
  }

  @Override
  public int size() {
    return hours.size();
  }
}
