package dev.berth.cli.query;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An expected start, for people. */
final class StartText {
  private StartText() {}

  static String line(@Nullable String time, String note) {
    if (time == null) {
      return "Expected start: unknown. " + note;
    }
    String wait = waitFor(time);
    return "Expected start: %s, at %s. %s"
        .formatted(wait.equals("now") ? wait : "in " + wait, time, note);
  }

  static String waitFor(String time) {
    return rounded(Duration.between(Instant.now(), Instant.parse(time)));
  }

  /** To the nearest, so that a day less a few seconds does not read as 23 hours. */
  static String rounded(Duration wait) {
    long minutes = wait.plusSeconds(30).toMinutes();
    long hours = wait.plusMinutes(30).toHours();
    if (wait.toSeconds() < 90) {
      return wait.toSeconds() < 1 ? "now" : wait.toSeconds() + "s";
    }
    if (minutes < 60) {
      return minutes + "m";
    }
    if (minutes < 10 * 60) {
      return minutes / 60 + "h" + (minutes % 60 == 0 ? "" : minutes % 60 + "m");
    }
    return hours < 72 ? hours + "h" : wait.plusHours(12).toDays() + "d";
  }
}
