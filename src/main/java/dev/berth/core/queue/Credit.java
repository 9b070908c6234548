package dev.berth.core.queue;

import java.time.Duration;

/**
 * How a queue stands among its siblings under the order History.
 *
 * @param hours how much less it has borrowed lately than the sibling that is last in line, in hours
 *     of the whole partition for each unit of weight
 * @param weight its guarantee, as a multiple of the smallest among them
 * @param borrowed the share of the partition that it has borrowed lately, on average
 * @param lookAheadHours for how long the rank takes a queue to keep what it is lent
 */
public record Credit(double hours, double weight, double borrowed, double lookAheadHours) {
  /** Scores that differ by less are equal but for rounding. */
  private static final double GRAIN = 1e-7;

  /** The lowest goes first. It is the credit that would be left after that loan, negated. */
  public double scoreAfter(double shareLent) {
    return Math.rint((shareLent * lookAheadHours / weight - hours) / GRAIN) * GRAIN + 0.0;
  }

  public Duration time() {
    return Duration.ofSeconds(Math.round(hours * 3_600));
  }
}
