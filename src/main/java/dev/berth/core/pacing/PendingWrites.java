package dev.berth.core.pacing;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes whose effect has not shown yet, one for each subject. Any may be lost, so each falls due
 * again after a pause.
 */
public final class PendingWrites<K, W> {
  /** {@code firstAt} is when this same write was first sent. */
  public record Sent<W>(W write, Instant firstAt, Instant at) {}

  private final Timers timers;
  private final Duration pause;
  private final Consumer<W> sender;
  private final Consumer<Instant> wake;
  private final Map<K, Sent<W>> sent = new HashMap<>();

  /** {@code wake} must have the planner look again at the time that it is given. */
  public PendingWrites(Timers timers, Duration pause, Consumer<W> sender, Consumer<Instant> wake) {
    this.timers = timers;
    this.pause = pause;
    this.sender = sender;
    this.wake = wake;
  }

  public @Nullable Sent<W> last(K subject) {
    return sent.get(subject);
  }

  /** Whether nothing has been sent for the subject within the pause. */
  public boolean isDue(K subject) {
    Sent<W> last = sent.get(subject);
    return last == null || !last.at().plus(pause).isAfter(timers.now());
  }

  /** Sends it, unless the same was sent within the pause. Returns whether it did. */
  public boolean sendIfDue(K subject, W write) {
    Sent<W> last = sent.get(subject);
    boolean due = last == null || !last.write().equals(write) || isDue(subject);
    if (due) {
      send(subject, write);
    }
    return due;
  }

  public void send(K subject, W write) {
    Instant now = timers.now();
    Sent<W> last = sent.get(subject);
    sent.put(
        subject,
        new Sent<>(write, last != null && last.write().equals(write) ? last.firstAt() : now, now));
    sender.accept(write);
    wake.accept(now.plus(pause));
  }

  /** Counts each write as first sent now. */
  public void resetAges() {
    sent.replaceAll((subject, last) -> new Sent<>(last.write(), timers.now(), last.at()));
  }

  public void forget(K subject) {
    sent.remove(subject);
  }

  public void keepOnly(Set<K> subjects) {
    sent.keySet().retainAll(subjects);
  }
}
