package dev.berth.core.reservations.calendar;

import java.util.Map;

/**
 * The most that some bookings take together, by resource.
 *
 * @param exact false if the windows were too many, and each peak is the sum of all the bookings
 */
public record Peaks(Map<String, Peak> atOnce, Map<String, Peak> dailyAverage, boolean exact) {
  /** The amount and the first instant with it, in milliseconds; for an average, its day's start. */
  public record Peak(long amount, long at) {
    Peak orHigher(Peak other) {
      return other.amount > amount ? other : this;
    }
  }
}
