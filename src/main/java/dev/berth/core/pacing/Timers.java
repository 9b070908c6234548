package dev.berth.core.pacing;

import dev.berth.core.state.graph.Changes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * The planner's clock, and the steps that are due later. Each must be harmless if its cause has
 * passed.
 */
public final class Timers {
  private record Timer(Instant at, long sequence, Runnable step) {}

  private final InstantSource clock;
  private final Runnable review;
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparing(Timer::at).thenComparingLong(Timer::sequence));
  private final Set<Map.Entry<Instant, Runnable>> setOnce = new HashSet<>();
  private long added;

  public Timers(InstantSource clock, Changes changes) {
    this.clock = clock;
    review = changes::wantReview;
  }

  public Instant now() {
    return clock.instant();
  }

  public void at(Instant time, Runnable step) {
    timers.add(new Timer(time, added++, step));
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
    while (!timers.isEmpty() && !timers.element().at().isAfter(now)) {
      timers.remove().step().run();
    }
  }

  public Optional<Instant> next() {
    return Optional.ofNullable(timers.peek()).map(Timer::at);
  }
}
