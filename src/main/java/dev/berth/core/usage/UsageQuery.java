package dev.berth.core.usage;

import java.util.function.Predicate;

/**
 * A question about resource-hours.
 *
 * @param only what to count: the caller's filters, and what the caller may see
 */
public record UsageQuery(Span period, By by, Predicate<UsageKey> only) {
  public enum By {
    QUEUE,
    NAMESPACE,
    PARTITION
  }

  public UsageQuery(Span period, By by) {
    this(period, by, key -> true);
  }
}
