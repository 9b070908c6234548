package dev.berth.core.pacing;

import static java.util.Objects.requireNonNull;

import dev.berth.core.state.graph.Changes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The planner's clock, and the steps that are due later. Each must be harmless if its cause has
 * passed.
 */
public final class Timers {
  /** A step that is due at some time, unless it is cancelled. */
  public record Timer(Instant at, long sequence, Runnable step) implements Comparable<Timer> {
    @Override
    public int compareTo(Timer other) {
      int byTime = at.compareTo(other.at);
      return byTime == 0 ? Long.compare(sequence, other.sequence) : byTime;
    }
  }

  private final InstantSource clock;
  private final Runnable review;
  private final NavigableSet<Timer> timers = new TreeSet<>();
  private final Set<Map.Entry<Instant, Runnable>> setOnce = new HashSet<>();
  private long added;

  public Timers(InstantSource clock, Changes changes) {
    this.clock = clock;
    review = changes::wantReview;
  }

  public Instant now() {
    return clock.instant();
  }

  public Timer at(Instant time, Runnable step) {
    Timer timer = new Timer(time, added++, step);
    timers.add(timer);
    return timer;
  }

  /** For a step that every pod sets and few need, which would keep the pod in memory. */
  public void cancel(Timer timer) {
    timers.remove(timer);
  }

  public void after(Duration delay, Runnable step) {
    at(now().plus(delay), step);
  }

  /** For a step that is asked for again and again, as the same object. */
  public void onceAt(Instant time, Runnable step) {
    if (setOnce.add(Map.entry(time, step))) {
      at(
          time,
          () -> {
            setOnce.remove(Map.entry(time, step));
            step.run();
          });
    }
  }

  /** Has the waiting units looked at again. */
  public void reviewAt(Instant time) {
    onceAt(time, review);
  }

  public void passAt(Instant time) {
    at(time, () -> {});
  }

  public void runDue() {
    Instant now = now();
    while (!timers.isEmpty() && !timers.first().at().isAfter(now)) {
      requireNonNull(timers.pollFirst()).step().run();
    }
  }

  public Optional<Instant> next() {
    return timers.isEmpty() ? Optional.empty() : Optional.of(timers.first().at());
  }
}
