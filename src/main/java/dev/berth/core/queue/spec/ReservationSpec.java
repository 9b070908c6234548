package dev.berth.core.queue.spec;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A valid Reservation as it is declared. The constructor refuses an invalid one with an {@link
 * IllegalArgumentException} whose message is fit for its condition.
 *
 * @param partition where the queue's guarantee is booked
 * @param pods into how many equal parts its room is cleared; null for as few as the nodes allow
 * @param accepted what its status last said, so that no booking that was refused displaces it
 */
public record ReservationSpec(
    String name,
    Instant createdAt,
    String queue,
    String partition,
    Resources resources,
    @Nullable Integer pods,
    Instant start,
    Duration duration,
    @Nullable Repeat repeat,
    boolean accepted) {
  public static final int MOST_PODS = 1_000;
  private static final Duration LONGEST = Duration.ofDays(3_660);

  /** No window opens after {@code until}. */
  public record Repeat(Duration every, @Nullable Instant until) {}

  /** It includes its start, and not its end. */
  public record Window(Instant start, Instant end) {}

  public ReservationSpec {
    resources.names().forEach(resource -> QueueSpec.checkName("resources", resource));
    check(
        !resources.isEmpty() && resources.equals(resources.atLeastZero()),
        "resources must name an amount above zero, and none below");
    check(
        pods == null || (pods >= 1 && pods <= MOST_PODS),
        "pods is %d, but must be from 1 to %d".formatted(pods, MOST_PODS));
    check(
        duration.toSeconds() >= 1 && duration.compareTo(LONGEST) <= 0,
        "duration must be from one second to ten years");
    if (repeat != null) {
      check(
          repeat.every().compareTo(duration) >= 0 && repeat.every().compareTo(LONGEST) <= 0,
          "repeat.every must be from the duration to ten years, so that no windows overlap");
      check(
          repeat.until() == null || !repeat.until().isBefore(start),
          "repeat.until (%s) is before start (%s)".formatted(repeat.until(), start));
    }
  }

  public boolean isInDefaultPartition() {
    return partition.equals(PartitionSpec.DEFAULT);
  }

  /** The queue's name for people, with a partition other than the default. */
  public String queueTitle() {
    return isInDefaultPartition() ? queue : queue + " in partition " + partition;
  }

  public ReservationSpec judged(boolean fits) {
    return new ReservationSpec(
        name, createdAt, queue, partition, resources, pods, start, duration, repeat, fits);
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  /** The window that is open at that time, else the next. Null once the last has ended. */
  public @Nullable Window windowAt(Instant time) {
    Instant opens = start;
    if (!time.isBefore(start.plus(duration))) {
      if (repeat == null) {
        return null;
      }
      long ended = Duration.between(start.plus(duration), time).dividedBy(repeat.every()) + 1;
      opens = start.plus(repeat.every().multipliedBy(ended));
      if (repeat.until() != null && opens.isAfter(repeat.until())) {
        return null;
      }
    }
    return new Window(opens, opens.plus(duration));
  }

  /** The same booking, made at that time and not judged yet. */
  public ReservationSpec asNew(Instant madeAt) {
    return new ReservationSpec(
        name, madeAt, queue, partition, resources, pods, start, duration, repeat, false);
  }
}
