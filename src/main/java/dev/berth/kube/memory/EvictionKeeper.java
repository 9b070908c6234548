package dev.berth.kube.memory;

import dev.berth.core.decision.Decision;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.records.Keeper;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Stores each removal of a pod for a week, and puts those of earlier planners back in the decision
 * log.
 */
public final class EvictionKeeper implements Keeper {
  static final Duration KEPT_FOR = Duration.ofDays(7);
  static final int MOST = 5_000;
  private static final long MOST_BYTES = 20 << 20;
  private static final int MOST_RECORDS = 48;

  private final EvictionFormat format = new EvictionFormat();
  private final PackedLines<Decision> records;
  private final PlannerLoop loop;
  private final InstantSource clock;
  private final Queue<Decision> fresh = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<@Nullable Void> begun = new CompletableFuture<>();
  private final Map<String, Line> kept = new HashMap<>();
  // Read, and not yet with the planner, which numbers them in the order of their times.
  private final List<Decision> found = new ArrayList<>();

  public EvictionKeeper(
      RecordStore store, RecordHealth health, PlannerLoop loop, InstantSource clock) {
    records = new PackedLines<>(store, health, format, MOST_RECORDS);
    this.loop = loop;
    this.clock = clock;
  }

  /** Takes any decision, on the planner's thread. */
  public void note(Decision decision) {
    if (decision.isRemoval()) {
      fresh.add(decision);
    }
  }

  /** The first pass need not wait for the reading, only for the ids to be set aside. */
  public CompletableFuture<?> begun() {
    return begun;
  }

  @Override
  public String topic() {
    return format.topic();
  }

  @Override
  public Duration period() {
    return Duration.ofSeconds(2);
  }

  @Override
  public void keep() throws StoreException {
    Instant now = clock.instant();
    boolean stale = records.isStale(now);
    if (!stale && fresh.isEmpty()) {
      return;
    }
    for (Decision eviction = fresh.poll(); eviction != null; eviction = fresh.poll()) {
      Line line = format.write(eviction);
      kept.put(line.key(), line);
    }
    List<Line> lines;
    try {
      if (stale) {
        read(now);
      }
    } finally {
      begun.complete(null);
      lines = trim(now);
    }
    records.write(lines);
  }

  /** Another leader may have written since the last list, so a conflict gets a second try. */
  @Override
  public void flush() throws StoreException {
    try {
      keep();
    } catch (StoreException.Conflict overtaken) {
      keep();
    }
  }

  private void read(Instant now) throws StoreException {
    List<RecordStore.Listed> listed = records.list();
    if (!begun.isDone() && !listed.isEmpty()) {
      loop.submit(planner -> planner.decisions().setIdsAside(MOST));
    }
    begun.complete(null);
    records.refresh(
        listed,
        now,
        (eviction, line) -> {
          if (isRecent(line, now) && kept.putIfAbsent(line.key(), line) == null) {
            found.add(eviction);
          }
        });
    if (!found.isEmpty()) {
      List<Decision> earlier = List.copyOf(found);
      found.clear();
      loop.submit(planner -> planner.decisions().recall(earlier));
    }
  }

  private List<Line> trim(Instant now) {
    kept.values().removeIf(line -> !isRecent(line, now));
    List<Line> lines = Line.fairly(kept.values(), MOST, MOST_BYTES);
    kept.clear();
    lines.forEach(line -> kept.put(line.key(), line));
    return lines;
  }

  private static boolean isRecent(Line line, Instant now) {
    return line.at().plus(KEPT_FOR).isAfter(now);
  }
}
