package dev.berth.core.usage.meter;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.meter.Observation.Life;
import dev.berth.core.usage.meter.Observation.PodChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What can be told afterwards of a time that nothing measured: the pods that a new planner finds
 * have waited since they were created, and been on their nodes from when a kubelet took them until
 * they finished. Queues and nodes are taken to have been as it finds them.
 */
public record CountBack(Observation first) implements Journal.Entry {
  /** The time up to which it counts, and from which that planner's meter does. */
  public Instant until() {
    return Instant.ofEpochMilli(first.at().toEpochMilli());
  }

  /** For a span of whole milliseconds, within one hour of the clock, that is not empty. */
  public Totals over(Span span) {
    SortedMap<Instant, List<PodChange>> changes = new TreeMap<>();
    for (Life pod : first.found()) {
      Instant since = requireNonNullElse(pod.onNodeSince(), Instant.MAX);
      // A node's clock may be behind the API server's.
      Instant bound = since.isBefore(pod.createdAt()) ? pod.createdAt() : since;
      note(changes, span, pod.charge().waitingIn(pod.waitedIn()), pod.createdAt(), bound);
      note(changes, span, pod.charge(), bound, requireNonNullElse(pod.finishedAt(), Instant.MAX));
    }
    List<Totals> result = new ArrayList<>();
    Meter meter = new Meter(span.from(), result::add);
    meter.take(
        new Observation(span.from(), first.capacity(), first.guarantees(), List.of(), List.of()));
    changes.forEach((at, pods) -> meter.take(new Observation(at, null, null, pods, List.of())));
    meter.cut(span.to());
    Totals totals = result.get(0);
    return new Totals(span, List.of(), totals.offered(), totals.hours());
  }

  /** Has the charge count from one time to the other, as far as that lies in the span. */
  private static void note(
      SortedMap<Instant, List<PodChange>> changes,
      Span span,
      Charge charge,
      Instant from,
      Instant to) {
    Instant start = from.isBefore(span.from()) ? span.from() : from;
    Instant end = to.isAfter(span.to()) ? span.to() : to;
    if (start.isBefore(end)) {
      changes
          .computeIfAbsent(start, unused -> new ArrayList<>())
          .add(new PodChange(null, charge, null, false));
      changes
          .computeIfAbsent(end, unused -> new ArrayList<>())
          .add(new PodChange(charge, null, null, false));
    }
  }

  /** A pod takes about a quarter of the memory of a key with its hours. */
  @Override
  public int size() {
    return first.found().size() / 4;
  }
}
