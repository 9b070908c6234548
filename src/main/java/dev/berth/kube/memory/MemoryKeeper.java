package dev.berth.kube.memory;

import dev.berth.core.memory.Memory;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.records.Keeper;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Gives a planner the memories of the last one, and stores its own. */
public final class MemoryKeeper implements Keeper {
  private static final Duration BETWEEN_WRITES = Duration.ofSeconds(10);
  private static final Duration PLANNER_PATIENCE = Duration.ofSeconds(2);
  private static final int MOST = 20_000;
  private static final long MOST_BYTES = 3 << 20;
  private static final int MOST_RECORDS = 8;

  private final MemoryFormat format = new MemoryFormat();
  private final PackedLines<Memory> records;
  private final PlannerLoop loop;
  private final InstantSource clock;
  private final CompletableFuture<@Nullable Void> begun = new CompletableFuture<>();
  private final List<Memory> found = new ArrayList<>();
  private boolean recalled;
  // Taken more often than it is written, since a planner that has failed cannot be asked.
  private @Nullable List<Memory> latest;
  private @Nullable List<Memory> written;
  private Instant writeAt = Instant.MIN;

  public MemoryKeeper(
      RecordStore store, RecordHealth health, PlannerLoop loop, InstantSource clock) {
    records = new PackedLines<>(store, health, format, MOST_RECORDS);
    this.loop = loop;
    this.clock = clock;
  }

  /** Done once the planner has been sent the memories, or the first try to read them has failed. */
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
  public void keep() throws StoreException, InterruptedException, ExecutionException {
    Instant now = clock.instant();
    if (!recalled) {
      recall(now);
      return;
    }
    look();
    if (records.isStale(now)) {
      // This planner's are the newer by now, so it gets no others.
      records.refresh(records.list(), now, (memory, line) -> {});
      written = null;
    }
    if (latest != null && !latest.equals(written) && !now.isBefore(writeAt)) {
      List<Line> lines = latest.stream().map(format::write).toList();
      if (records.write(Line.fairly(lines, MOST, MOST_BYTES))) {
        writeAt = now.plus(BETWEEN_WRITES);
      }
      written = latest;
    }
  }

  @Override
  public void flush() throws StoreException, InterruptedException, ExecutionException {
    writeAt = Instant.MIN;
    try {
      keep();
    } catch (StoreException.Conflict overtaken) {
      keep();
    }
  }

  private void recall(Instant now) throws StoreException {
    try {
      records.refresh(records.list(), now, (memory, line) -> found.add(memory));
      List<Memory> memories = List.copyOf(found);
      found.clear();
      loop.submit(planner -> planner.recall(memories));
      recalled = true;
    } finally {
      begun.complete(null);
    }
  }

  private void look() throws InterruptedException, ExecutionException {
    if (loop.isReady()) {
      CompletableFuture<List<Memory>> answer = loop.read(Planner::memories);
      try {
        latest = answer.get(PLANNER_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      } catch (TimeoutException busy) {
        answer.cancel(false);
      }
    }
  }
}
