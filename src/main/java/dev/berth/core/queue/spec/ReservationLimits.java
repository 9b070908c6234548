package dev.berth.core.queue.spec;

import java.math.BigDecimal;

/**
 * How much of a queue's guarantee may be booked, in percent. A queue without them takes no booking.
 *
 * @param maxPercent at any instant, by all its bookings together
 * @param averagePercent the same, on average over any one day
 */
public record ReservationLimits(BigDecimal maxPercent, BigDecimal averagePercent) {
  private static final BigDecimal ALL = BigDecimal.valueOf(100);
  public static final ReservationLimits WHOLE_GUARANTEE = new ReservationLimits(ALL, ALL);
}
