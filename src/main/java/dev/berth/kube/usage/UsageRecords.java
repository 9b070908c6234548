package dev.berth.kube.usage;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.meter.CountBack;
import dev.berth.core.usage.meter.Folding;
import dev.berth.core.usage.meter.Totals;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The stored totals. Every write names the version that it read, and every step may be repeated, or
 * be taken by two leaders at once. A Record that cannot be read is never changed or deleted.
 */
final class UsageRecords {
  /** Whole days, before today, that are kept by the hour. */
  static final Duration BY_THE_HOUR = Duration.ofDays(7);

  /** They are counted, and not dated, so that a wrong clock cannot erase them. */
  static final int DAYS_KEPT = 400;

  /** All are null if there is no such Record, and it has totals unless it has a problem. */
  record Found(@Nullable Totals totals, @Nullable String version, @Nullable String problem) {}

  private final RecordStore store;
  private final RecordHealth health;
  private final Set<Slot> unreadable = ConcurrentHashMap.newKeySet();

  UsageRecords(RecordStore store, RecordHealth health) {
    this.store = store;
    this.health = health;
  }

  NavigableSet<Slot> list() throws StoreException {
    NavigableSet<Slot> slots = new TreeSet<>();
    store.list(Slot.TOPIC).forEach(listed -> Slot.named(listed.name()).ifPresent(slots::add));
    unreadable.stream().filter(slot -> !slots.contains(slot)).forEach(this::noteReadable);
    return slots;
  }

  Found read(Slot slot) throws StoreException {
    Optional<RecordStore.Stored> found = store.read(slot.name());
    if (found.isEmpty()) {
      noteReadable(slot);
      return new Found(null, null, null);
    }
    RecordStore.Stored stored = found.get();
    try {
      Totals totals = UsageFormat.decode(stored.format(), stored.data(), slot);
      noteReadable(slot);
      return new Found(totals, stored.version(), null);
    } catch (IOException damage) {
      String problem = String.valueOf(damage.getMessage());
      unreadable.add(slot);
      health.unreadable(slot.name(), problem);
      return new Found(null, stored.version(), "The Record of " + slot.name() + " " + problem);
    }
  }

  private void noteReadable(Slot slot) {
    unreadable.remove(slot);
    health.readable(slot.name());
  }

  /** Adds what is new of totals that lie within one hour. */
  void add(Totals totals) throws StoreException {
    Slot hour = Slot.hourOf(totals.counted().from());
    Found found = read(hour);
    Totals before = found.totals();
    if (before == null
        ? found.problem() == null
        : totals.counted().to().isAfter(before.counted().to())) {
      write(hour, before == null ? totals : before.plus(totals), found.version());
    }
  }

  /** Counts from where the stored totals end. With none, Berth is new here, and has no past. */
  void add(CountBack back) throws StoreException {
    Instant until = back.until();
    Slot last = list().floor(Slot.hourOf(until));
    if (last == null) {
      return;
    }
    Totals stored = read(last).totals();
    Instant from =
        Collections.max(
            List.of(
                stored == null || last.isDay() ? last.end() : stored.counted().to(),
                firstDayByTheHour(until).start()));
    while (from.isBefore(until)) {
      Instant to = Collections.min(List.of(Slot.hourOf(from).end(), until));
      add(back.over(new Span(from, to)));
      from = to;
    }
  }

  private static Slot firstDayByTheHour(Instant now) {
    return Slot.dayOf(now.minus(BY_THE_HOUR));
  }

  /**
   * Sums the hours of old days, and deletes what is no longer kept. The hours of a day go only in a
   * later call, so that a reader that has listed them still finds them.
   */
  void tidy(Instant now) throws StoreException {
    NavigableSet<Slot> slots = list();
    List<Slot> days = slots.stream().map(Slot::day).distinct().toList();
    for (int i = 0; i < days.size(); i++) {
      Slot day = days.get(i);
      SortedSet<Slot> hours = slots.subSet(day, false, Slot.dayOf(day.end()), false);
      if (i < days.size() - DAYS_KEPT) {
        delete(hours);
        delete(Set.of(day));
      } else if (!slots.contains(day)) {
        if (day.compareTo(firstDayByTheHour(now)) < 0) {
          sum(day, hours);
        }
      } else if (!hours.isEmpty() && read(day).totals() != null) {
        delete(hours);
      }
    }
  }

  /** A day with an hour that cannot be read stays by the hour, for whoever can read it. */
  private void sum(Slot day, SortedSet<Slot> hours) throws StoreException {
    Totals sum = null;
    for (Slot hour : hours) {
      Totals totals = read(hour).totals();
      if (totals == null) {
        return;
      }
      sum = sum == null ? totals : Folding.bounded(sum.plus(totals));
    }
    if (sum != null) {
      write(day, sum, null);
    }
  }

  private void write(Slot slot, Totals totals, @Nullable String version) throws StoreException {
    store.write(slot.name(), UsageFormat.VERSION, UsageFormat.encode(totals, slot), version);
  }

  private void delete(Set<Slot> slots) throws StoreException {
    for (Slot slot : slots) {
      Found found = read(slot);
      if (found.totals() != null && found.version() != null) {
        store.delete(slot.name(), found.version());
      }
    }
  }
}
