package dev.berth.core.usage;

import java.time.Duration;
import java.time.Instant;

/** A stretch of time, which includes its start and not its end. */
public record Span(Instant from, Instant to) {
  public Span {
    if (to.isBefore(from)) {
      throw new IllegalArgumentException(
          "the period ends at %s, before it begins at %s".formatted(to, from));
    }
  }

  public Duration length() {
    return Duration.between(from, to);
  }

  public boolean overlaps(Span other) {
    return from.isBefore(other.to) && other.from.isBefore(to);
  }
}
