package dev.berth.web.routes;

import dev.berth.web.api.Reader;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/**
 * A costly list that callers share. It is reused for a few times as long as it took to make, so a
 * small cluster is always seen fresh, and no number of callers keeps a large one's planner busy.
 */
public final class Snapshots<T> {
  private static final int REUSE_FACTOR = 4;
  private static final Duration LONGEST_REUSE = Duration.ofSeconds(5);

  private final InstantSource clock;
  private final Reader reader;
  private final Supplier<List<T>> maker;

  // Guarded by this.
  private List<T> latest = List.of();
  private Instant madeAt = Instant.MAX;
  private Instant staleAt = Instant.MIN;

  public Snapshots(InstantSource clock, Reader reader, Supplier<List<T>> maker) {
    this.clock = clock;
    this.reader = reader;
    this.maker = maker;
  }

  public synchronized List<T> get() {
    reader.requireLeader();
    Instant start = clock.instant();
    if (start.isBefore(madeAt) || !start.isBefore(staleAt)) {
      latest = maker.get();
      madeAt = clock.instant();
      Duration reuse = Duration.between(start, madeAt).multipliedBy(REUSE_FACTOR);
      staleAt = madeAt.plus(reuse.compareTo(LONGEST_REUSE) < 0 ? reuse : LONGEST_REUSE);
    }
    return latest;
  }
}
