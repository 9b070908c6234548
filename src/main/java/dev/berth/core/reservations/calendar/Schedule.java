package dev.berth.core.reservations.calendar;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The windows of a booking, to the millisecond. They do not overlap.
 *
 * @param every from one opening to the next; null for a single window
 * @param until no window opens after it; null to repeat without end
 */
public record Schedule(
    Instant start, Duration duration, @Nullable Duration every, @Nullable Instant until) {
  /** In milliseconds. A few of these still add up in a {@code long}. */
  static final long FOREVER = Long.MAX_VALUE / 8;

  long opening(long index) {
    return start.toEpochMilli() + index * period();
  }

  /** When the last window closes. */
  long end() {
    return every != null && until == null ? FOREVER : opening(lastIndex()) + duration.toMillis();
  }

  long period() {
    return (every == null ? duration : every).toMillis();
  }

  long firstClosingAfter(long millis) {
    return Math.max(0, Math.floorDiv(millis - opening(0) - duration.toMillis(), period()) + 1);
  }

  /** Negative if there is none. */
  long lastOpeningBefore(long millis) {
    return Math.min(lastIndex(), Math.floorDiv(millis - 1 - opening(0), period()));
  }

  private long lastIndex() {
    if (every == null) {
      return 0;
    }
    return until == null ? FOREVER : (until.toEpochMilli() - opening(0)) / period();
  }
}
