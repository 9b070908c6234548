package dev.berth.kube.usage;

import dev.berth.core.usage.UsageSource;
import dev.berth.core.usage.meter.CountBack;
import dev.berth.core.usage.meter.Journal;
import dev.berth.core.usage.meter.Meter;
import dev.berth.core.usage.meter.Observation;
import dev.berth.core.usage.meter.Totals;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.records.InMemoryRecordStore;
import dev.berth.kube.records.Keeper;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Meters one planner, and stores the totals. The planner's thread takes only this object's lock,
 * which nobody holds while merging totals or calling the store. The journal's lock comes before it.
 */
public final class UsageKeeper implements Keeper, AutoCloseable {
  private static final Duration PERIOD = Duration.ofSeconds(2);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(10);
  private static final Duration BETWEEN_WRITES = Duration.ofMinutes(1);
  private static final int MOST_CONFLICTS = 3;

  private final Journal journal;
  private final UsageRecords records;
  private final InstantSource clock;
  private final Authority authority;
  private final Consumer<Totals> counters;

  // Guarded by this.
  private final Journal fresh = new Journal();
  private @Nullable Meter meter;
  private boolean closed;

  // Guarded by the journal.
  private boolean holdsLoss;

  // Confined to the keeper's thread.
  private Instant triedAt = Instant.EPOCH;
  private @Nullable StoreException failure;
  private @Nullable Slot tidiedIn;

  /**
   * @param journal outlives the planner, with what could not be written
   * @param counters hears what is measured, and not what is counted back
   */
  public UsageKeeper(
      Journal journal,
      RecordStore store,
      RecordHealth health,
      InstantSource clock,
      Authority authority,
      Consumer<Totals> counters) {
    this.journal = journal;
    this.clock = clock;
    this.authority = authority;
    this.counters = counters;
    records = new UsageRecords(store, health);
  }

  /** For a planner with no cluster. Without calls of {@link #keep} it holds 1,000 hours at most. */
  public static UsageKeeper inMemory(InstantSource clock) {
    return new UsageKeeper(
        new Journal(),
        new InMemoryRecordStore(),
        new RecordHealth("memory"),
        clock,
        Authority.SOLE,
        totals -> {});
  }

  /** For {@code Planner.meter}. */
  public synchronized void observe(Observation seen) {
    if (closed || !authority.mayAct()) {
      return;
    }
    if (meter == null) {
      fresh.append(new CountBack(seen));
      meter = new Meter(seen.at(), fresh::append);
    }
    meter.take(seen);
  }

  /** It works on a standby too, where it is a minute behind. */
  public UsageSource source() {
    return new UsageReader(records, this::unwritten, clock);
  }

  @Override
  public String topic() {
    return Slot.TOPIC;
  }

  @Override
  public Duration period() {
    return PERIOD;
  }

  @Override
  public void keep() throws StoreException {
    Instant now = clock.instant();
    Duration pause = failure != null ? AFTER_FAILURE : holdsLoss() ? Duration.ZERO : BETWEEN_WRITES;
    if (isMetering() && Duration.between(triedAt, now).abs().compareTo(pause) >= 0) {
      triedAt = now;
      try {
        flush();
        if (!Slot.hourOf(now).equals(tidiedIn)) {
          records.tidy(now);
          tidiedIn = Slot.hourOf(now);
        }
        failure = null;
      } catch (StoreException cause) {
        failure = cause;
      }
    }
    // A call that returns would say that all is well again.
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void flush() throws StoreException {
    synchronized (journal) {
      collect();
      holdsLoss = false;
    }
    int conflicts = 0;
    for (Journal.Entry entry = next(); entry != null; entry = next()) {
      try {
        write(entry);
      } catch (StoreException.Conflict another) {
        if (++conflicts > MOST_CONFLICTS) {
          throw another;
        }
      }
    }
  }

  /** Leaves what it has counted in the journal, for the next planner's keeper. */
  @Override
  public void close() {
    synchronized (journal) {
      collect();
      synchronized (this) {
        closed = true;
        meter = null;
      }
    }
  }

  private synchronized boolean isMetering() {
    return meter != null;
  }

  private boolean holdsLoss() {
    synchronized (journal) {
      synchronized (this) {
        return holdsLoss || (meter != null && meter.holdsLoss());
      }
    }
  }

  private List<Totals> unwritten() {
    synchronized (journal) {
      collect();
      return journal.totals();
    }
  }

  private void collect() {
    for (Journal.Entry entry : cut()) {
      journal.add(entry);
      if (entry instanceof Totals totals) {
        holdsLoss |= totals.hours().values().stream().anyMatch(hours -> hours.lost() > 0);
        counters.accept(totals);
      }
    }
  }

  private synchronized List<Journal.Entry> cut() {
    if (meter != null) {
      // A term may have ended long ago, so it is measured only up to its last pass.
      meter.cut(authority.mayAct() ? clock.instant() : Instant.EPOCH);
    }
    return fresh.takeAll();
  }

  private Journal.@Nullable Entry next() {
    synchronized (journal) {
      return journal.next();
    }
  }

  private void write(Journal.Entry entry) throws StoreException {
    if (entry instanceof Totals totals) {
      records.add(totals);
    } else if (entry instanceof CountBack back) {
      records.add(back);
    }
    synchronized (journal) {
      journal.stored(entry);
    }
  }
}
