package dev.berth.core.usage.meter;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is counted and not yet stored, oldest first. When it is full the oldest becomes a gap. */
public final class Journal {
  /** In keys, which makes some 15 MiB. */
  private static final int MOST = 100_000;

  /** So that the number of entries has a bound too. */
  private static final int LEAST_SIZE = 100;

  public sealed interface Entry permits Totals, CountBack {
    int size();
  }

  private final Deque<Entry> entries = new ArrayDeque<>();
  private @Nullable Entry sent;

  /** Totals must lie within one hour of the clock. */
  public void add(Entry entry) {
    // One that was sent may be stored. It stays apart, so that it is then known for a repeat.
    if (entry instanceof Totals more
        && entries.peekLast() instanceof Totals last
        && !isSent(last)
        && last.counted().to().equals(more.counted().from())
        && hourOf(last).equals(hourOf(more))) {
      entries.removeLast();
      append(Folding.bounded(last.plus(more)));
    } else {
      append(entry instanceof Totals totals ? Folding.bounded(totals) : entry);
    }
  }

  /** Like {@link #add}, but quick: it leaves the entry as it is. */
  public void append(Entry entry) {
    entries.add(entry);
    while (entries.size() > 2
        && entries.stream().mapToInt(each -> Math.max(LEAST_SIZE, each.size())).sum() > MOST) {
      entries.removeFirst();
    }
  }

  /** The entry to store next. It stays here until it is {@link #stored}. */
  public @Nullable Entry next() {
    sent = entries.peekFirst();
    return sent;
  }

  public void stored(Entry entry) {
    if (isSent(entry)) {
      if (isSent(entries.peekFirst())) {
        entries.removeFirst();
      }
      sent = null;
    }
  }

  public List<Entry> takeAll() {
    List<Entry> all = List.copyOf(entries);
    entries.clear();
    return all;
  }

  public List<Totals> totals() {
    return entries.stream().filter(Totals.class::isInstance).map(Totals.class::cast).toList();
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isSent(@Nullable Entry entry) {
    return entry != null && entry == sent;
  }

  private static Instant hourOf(Totals totals) {
    return totals.counted().from().truncatedTo(ChronoUnit.HOURS);
  }
}
