package dev.berth.core.model.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the order History.
 *
 * @param turn how long a borrower runs before any that ranks above it may evict it; null to let it
 *     run to its end
 */
public record HistoryRule(Duration halfLife, @Nullable Duration turn) {
  public static final HistoryRule DEFAULT = new HistoryRule(Duration.ofDays(7), null);

  /** The totals are kept by the hour. */
  public static final Duration SHORTEST_HALF_LIFE = Duration.ofHours(1);

  public static final Duration LONGEST_HALF_LIFE = Duration.ofDays(30);
}
