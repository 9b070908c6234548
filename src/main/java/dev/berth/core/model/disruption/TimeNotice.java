package dev.berth.core.model.disruption;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a pod's status says of its time limit, to its owner and to the next leader.
 *
 * @param limit as people write it
 * @param since when it started, or its gang did
 * @param goneBy null while this is only a warning; else the pod is ended, and has until then to
 *     stop
 */
public record TimeNotice(
    String queue, String limit, Instant since, Instant endsAt, @Nullable Instant goneBy) {

  // A new leader reads what an older version wrote, so this wording must stay.
  private static final String MESSAGE =
      "Berth %s this pod at %s, because queue %s has limits.maxRuntime %s, counted from %s";
  private static final String GRACE = "; it has until %s to stop";
  private static final Pattern PARTS =
      Pattern.compile(
          MESSAGE.formatted("(?:will end|ended)", "(\\S+)", "(\\S+)", "(\\S+)", "([^ ;]+)")
              + "(?:%s)?".formatted(GRACE.formatted("(\\S+)")));

  /** Null if Berth did not write it. */
  public static @Nullable TimeNotice read(String message) {
    Matcher parts = PARTS.matcher(message);
    try {
      return !parts.matches()
          ? null
          : new TimeNotice(
              parts.group(2),
              parts.group(3),
              time(parts.group(4)),
              time(parts.group(1)),
              parts.group(5) == null ? null : time(parts.group(5)));
    } catch (DateTimeParseException | IllegalArgumentException unreadable) {
      return null;
    }
  }

  /** A year of more than four digits could overflow a sum. */
  private static Instant time(String text) {
    if (!Character.isDigit(text.charAt(0))) {
      throw new IllegalArgumentException(text);
    }
    return Instant.parse(text);
  }

  public String message() {
    return MESSAGE.formatted(hasEnded() ? "ended" : "will end", endsAt, queue, limit, since)
        + (hasEnded() ? GRACE.formatted(goneBy) : "");
  }

  public boolean hasEnded() {
    return goneBy != null;
  }

  public boolean isDue(Instant now) {
    return !endsAt.isAfter(now);
  }

  public TimeNotice ended(Instant stopBy) {
    return new TimeNotice(queue, limit, since, endsAt, stopBy);
  }
}
