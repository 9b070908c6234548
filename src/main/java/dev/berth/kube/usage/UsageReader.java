package dev.berth.kube.usage;

import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageSource;
import dev.berth.core.usage.meter.Folding;
import dev.berth.core.usage.meter.Totals;
import dev.berth.kube.records.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Reads the Records one at a time, and adds what this replica has yet to write. It keeps none. */
final class UsageReader implements UsageSource {
  /** Totals that end no earlier are taken to be still on their way, and the rest is no gap. */
  private static final Duration LAG = Duration.ofMinutes(2);

  private final UsageRecords records;
  private final Supplier<List<Totals>> unwritten;
  private final InstantSource clock;

  UsageReader(UsageRecords records, Supplier<List<Totals>> unwritten, InstantSource clock) {
    this.records = records;
    this.unwritten = unwritten;
    this.clock = clock;
  }

  @Override
  public Reading read(Span period, Consumer<Sheet> reader) {
    try {
      // These first: what is written meanwhile is then found twice, which does no harm.
      Map<Slot, List<Totals>> fresh =
          unwritten.get().stream()
              .collect(Collectors.groupingBy(totals -> Slot.hourOf(totals.counted().from())));
      NavigableSet<Slot> slots = records.list();
      slots.addAll(fresh.keySet());
      return read(period, slots, fresh, reader);
    } catch (StoreException failure) {
      throw new Unavailable("the stored usage cannot be read: " + failure.getMessage(), failure);
    }
  }

  private Reading read(
      Span asked, NavigableSet<Slot> slots, Map<Slot, List<Totals>> fresh, Consumer<Sheet> reader)
      throws StoreException {
    Instant now = clock.instant();
    Span period = widened(asked, slots, now);
    List<String> problems = new ArrayList<>();
    Set<String> unoffered = new HashSet<>();
    Instant reached = period.from();
    for (Slot slot : period.length().isZero() ? Set.<Slot>of() : slots) {
      if (!slot.span().overlaps(period) || (!slot.isDay() && slots.contains(slot.day()))) {
        continue;
      }
      UsageRecords.Found found = records.read(slot);
      if (found.problem() != null) {
        problems.add(found.problem());
        continue;
      }
      Totals totals = found.totals();
      for (Totals more : fresh.getOrDefault(slot, List.of())) {
        totals = totals == null ? more : totals.plus(more);
      }
      if (totals != null) {
        reached = totals.counted().to();
        reader.accept(
            new Sheet(
                slot.span(),
                totals.measured(),
                Folding.withFewUnoffered(totals, unoffered).hours()));
      }
    }
    boolean endsNow = period.to().equals(now) && reached.isAfter(now.minus(LAG));
    return new Reading(endsNow ? new Span(period.from(), reached) : period, problems);
  }

  private static Span widened(Span asked, Set<Slot> slots, Instant now) {
    Instant to = Collections.min(List.of(asked.to(), now));
    if (!asked.from().isBefore(to)) {
      return new Span(to, to);
    }
    Instant end = slotOf(to.minusNanos(1), slots).end();
    return new Span(slotOf(asked.from(), slots).start(), Collections.min(List.of(end, now)));
  }

  private static Slot slotOf(Instant time, Set<Slot> slots) {
    return slots.contains(Slot.dayOf(time)) ? Slot.dayOf(time) : Slot.hourOf(time);
  }
}
