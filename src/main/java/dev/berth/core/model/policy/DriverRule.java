package dev.berth.core.model.policy;

import java.time.Duration;

/**
 * Limits the pods that create their own workers, so that they leave room for those.
 *
 * @param maxPercent how much of a queue, and of the cluster, they may take; 100 is no limit
 * @param workersTimeout how long room is kept, or waited for, for the workers that they declare
 */
public record DriverRule(int maxPercent, Duration workersTimeout) {
  public static final DriverRule DEFAULT = new DriverRule(50);

  public DriverRule(int maxPercent) {
    this(maxPercent, Duration.ofMinutes(2));
  }

  public boolean isLimited() {
    return maxPercent < 100;
  }

  /** The drivers' part of an amount, rounded down. */
  public long shareOf(long whole) {
    return whole / 100 * maxPercent + whole % 100 * maxPercent / 100;
  }
}
