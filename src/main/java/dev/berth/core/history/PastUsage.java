package dev.berth.core.history;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageSource;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the queues borrowed and waited for up to one moment. It rests on no setting, so a planner
 * that has it can take any order and half-life at once.
 *
 * @param slices oldest first, and longer the older they are
 */
public record PastUsage(Instant asOf, List<Slice> slices) {
  public static final PastUsage NONE = new PastUsage(Instant.EPOCH, List.of());

  /** How long a planner keeps one. Its rank stands still for that long, so evictions end. */
  public static final Duration PERIOD = Duration.ofMinutes(5);

  /** Four of the longest half-lives. */
  private static final Duration REACH = Duration.ofDays(120);

  /** A queue in a partition. */
  public record Member(String partition, String queue) {}

  /** Resource-hours. */
  public record Use(double borrowed, double waited) {}

  /** For each queue, every resource that it used or waited for. */
  public record Slice(Span span, Map<Member, Map<String, Use>> uses) {}

  /** When the period after this one begins. */
  public Instant nextAt() {
    long period = PERIOD.toSeconds();
    return Instant.ofEpochSecond((Math.floorDiv(asOf.getEpochSecond(), period) + 1) * period);
  }

  /**
   * Reads the totals. Only the first call of a day reads them all.
   *
   * @throws UsageSource.Unavailable if the store does not answer
   */
  public PastUsage advancedTo(Instant now, UsageSource source) {
    Instant today = now.truncatedTo(ChronoUnit.DAYS);
    boolean afresh = equals(NONE) || asOf.isBefore(today) || asOf.isAfter(now);
    Instant since =
        afresh ? today.minus(REACH) : asOf.truncatedTo(ChronoUnit.HOURS).minus(1, ChronoUnit.HOURS);

    Slicer slicer = new Slicer(now);
    source.read(new Span(since, now), slicer::add);
    List<Slice> all = new ArrayList<>();
    slices.stream().filter(slice -> !afresh && !slice.span().to().isAfter(since)).forEach(all::add);
    all.addAll(slicer.finish());
    return new PastUsage(now, List.copyOf(all));
  }
}
