package dev.berth.core.model.workload;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** A pause that doubles each time, and starts afresh after an hour without one. */
public final class BackOff {
  private static final Duration LONGEST = Duration.ofHours(1);

  private Duration length = Duration.ZERO;
  private Instant until = Instant.EPOCH;

  /** Begins the next pause unless one is under way, and returns when it ends. */
  public Instant begin(Instant now, Duration first) {
    if (!isOn(now)) {
      length = Collections.min(List.of(isRecent(now) ? length.multipliedBy(2) : first, LONGEST));
      until = now.plus(length);
    }
    return until;
  }

  public BackOff copy() {
    BackOff copy = new BackOff();
    copy.length = length;
    copy.until = until;
    return copy;
  }

  /** Takes over an earlier planner's pause, unless its own ends later. */
  public void extendTo(Duration itsLength, Instant itsEnd) {
    if (itsEnd.isAfter(until)) {
      length = itsLength;
      until = itsEnd;
    }
  }

  /** Whether the next pause would follow on from the last. */
  public boolean isRecent(Instant now) {
    return !length.isZero() && !now.isAfter(until.plus(LONGEST));
  }

  public Duration length() {
    return length;
  }

  public Instant until() {
    return until;
  }

  public boolean isOn(Instant now) {
    return now.isBefore(until);
  }
}
