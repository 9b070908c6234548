package dev.berth.core.usage.meter;

import static java.util.Objects.requireNonNull;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.meter.Observation.PodChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What can be told afterwards of a time that nothing measured: the pods that a new planner finds
 * have waited since they were created, and run since they started. Queues and nodes are taken to
 * have been as it finds them.
 */
public record CountBack(Observation first) implements Journal.Entry {
  /** The time up to which it counts, and from which that planner's meter does. */
  public Instant until() {
    return Instant.ofEpochMilli(first.at().toEpochMilli());
  }

  /** For a span of whole milliseconds, within one hour of the clock, that is not empty. */
  public Totals over(Span span) {
    SortedMap<Instant, List<PodChange>> changes = new TreeMap<>();
    for (PodChange pod : first.pods()) {
      Charge found = requireNonNull(pod.after());
      Instant started = found.stage() == Charge.Stage.WAITING ? null : pod.runningSince();
      if (started != null && !started.isAfter(span.from())) {
        note(changes, span, started, null, found);
      } else {
        Charge waiting = found.asWaiting();
        note(changes, span, pod.createdAt(), null, waiting);
        if (started != null) {
          // A node's clock may be behind the API server's.
          note(changes, span, Collections.max(List.of(started, pod.createdAt())), waiting, found);
        }
      }
    }
    List<Totals> result = new ArrayList<>();
    Meter meter = new Meter(span.from(), result::add);
    meter.take(new Observation(span.from(), first.capacity(), first.guarantees(), List.of()));
    changes.forEach((at, pods) -> meter.take(new Observation(at, null, null, pods)));
    meter.cut(span.to());
    Totals totals = result.get(0);
    return new Totals(span, List.of(), totals.offered(), totals.hours());
  }

  private static void note(
      SortedMap<Instant, List<PodChange>> changes,
      Span span,
      Instant at,
      @Nullable Charge before,
      Charge after) {
    if (at.isBefore(span.to())) {
      changes
          .computeIfAbsent(at.isBefore(span.from()) ? span.from() : at, unused -> new ArrayList<>())
          .add(new PodChange(before, after, at, null, false));
    }
  }

  /** A pod takes about a quarter of the memory of a key with its hours. */
  @Override
  public int size() {
    return first.pods().size() / 4;
  }
}
