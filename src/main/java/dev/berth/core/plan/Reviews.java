package dev.berth.core.plan;

import dev.berth.core.evict.EvictionProgress;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.ClusterState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * When the next review is due: the pass that plans every waiting unit afresh, and alone may begin
 * an eviction.
 */
final class Reviews {
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final int MOST_FUTILE = 10;

  private final ClusterState state;
  private final Timers timers;
  private final EvictionProgress progress;
  private @Nullable Instant last;

  // Reviews that were to begin an eviction, since the last that did.
  private int futile;

  Reviews(ClusterState state, Timers timers, EvictionProgress progress) {
    this.state = state;
    this.timers = timers;
    this.progress = progress;
  }

  boolean isFirst() {
    return last == null;
  }

  boolean isDueForChanges() {
    return last == null
        || (state.changes().isReviewWanted() && !timers.now().isBefore(last.plus(PAUSE)));
  }

  /** Should a plan ever flip back and forth, it does so once a second and not at full speed. */
  boolean isDueForAnEviction() {
    if (!progress.anyDue()) {
      return false;
    }
    state.changes().wantReview();
    return futile < MOST_FUTILE;
  }

  void begin() {
    futile += progress.anyDue() ? 1 : 0;
    last = timers.now();
  }

  /** Call it before the evictions that are due begin. */
  void end() {
    futile = progress.anyDue() ? 0 : futile;
  }

  void skipPause() {
    if (last != null) {
      last = timers.now().minus(PAUSE);
    }
  }

  Optional<Instant> next() {
    return Optional.ofNullable(last)
        .filter(unused -> state.changes().isReviewWanted())
        .map(time -> time.plus(PAUSE));
  }
}
