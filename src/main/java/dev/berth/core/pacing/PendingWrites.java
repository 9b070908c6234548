package dev.berth.core.pacing;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes whose effect has not shown yet, one for each subject. Any may be lost, so each falls due
 * again after a pause.
 */
public final class PendingWrites<K, W> {
  /**
   * {@code firstAt} is when this same write was first sent. {@code count} is of all for the
   * subject.
   */
  public record Sent<W>(W write, Instant firstAt, Instant at, int count) {}

  private final Timers timers;
  private final Pace pace;
  private final Consumer<W> sender;
  private final BiConsumer<K, Instant> wake;
  private final Map<K, Sent<W>> sent = new HashMap<>();

  /** {@code wake} must have the planner look at the subject again at the time that it is given. */
  public PendingWrites(Timers timers, Pace pace, Consumer<W> sender, BiConsumer<K, Instant> wake) {
    this.timers = timers;
    this.pace = pace;
    this.sender = sender;
    this.wake = wake;
  }

  /** With a pause that never grows, and a {@code wake} that is for all subjects. */
  public PendingWrites(Timers timers, Duration pause, Consumer<W> sender, Consumer<Instant> wake) {
    this(timers, new Pace(pause, pause), sender, (subject, time) -> wake.accept(time));
  }

  public @Nullable Sent<W> last(K subject) {
    return sent.get(subject);
  }

  /** Whether nothing has been sent for the subject within the pause. */
  public boolean isDue(K subject) {
    return !dueAt(subject, pace).isAfter(timers.now());
  }

  private Instant dueAt(K subject, Pace by) {
    Sent<W> last = sent.get(subject);
    return last == null ? Instant.MIN : last.at().plus(by.after(last.count()));
  }

  /** For when the subject's state calls for another pace than the usual. */
  public boolean sendAtPace(K subject, W write, Pace by) {
    Instant due = dueAt(subject, by);
    if (due.isAfter(timers.now())) {
      wake.accept(subject, due);
      return false;
    }
    send(subject, write);
    return true;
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
    Instant firstAt = last != null && last.write().equals(write) ? last.firstAt() : now;
    sent.put(subject, new Sent<>(write, firstAt, now, last == null ? 1 : last.count() + 1));
    sender.accept(write);
    wake.accept(subject, dueAt(subject, pace));
  }

  /** Counts each write as first sent now. */
  public void resetAges() {
    sent.replaceAll(
        (subject, last) -> new Sent<>(last.write(), timers.now(), last.at(), last.count()));
  }

  public void forget(K subject) {
    sent.remove(subject);
  }

  public void keepOnly(Set<K> subjects) {
    sent.keySet().retainAll(subjects);
  }
}
