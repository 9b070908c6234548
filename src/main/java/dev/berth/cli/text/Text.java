package dev.berth.cli.text;

import static java.util.stream.Collectors.joining;

import dev.berth.core.model.TableAmounts;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values as a terminal shows them. */
public final class Text {
  /** Controls start escape sequences, and format characters reorder or hide what follows them. */
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** One line, with each unprintable character written as its escape in JSON. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(escaped(found.group())));
  }

  /** As {@link #printable}, but line breaks stay. */
  public static String printableLines(String text) {
    return text.lines().map(Text::printable).collect(joining(System.lineSeparator()));
  }

  /** Such as {@code cpu=2,memory=4Gi}. */
  public static String amounts(@Nullable Map<String, String> amounts) {
    return amounts == null ? "" : TableAmounts.line(amounts);
  }

  /** The time since an RFC 3339 time, in the largest unit of which at least two have passed. */
  public static String age(String time) {
    return age(Instant.parse(time), Instant.now());
  }

  static String age(Instant then, Instant now) {
    return time(then.isAfter(now) ? Duration.ZERO : Duration.between(then, now));
  }

  /** In the largest unit of which it has at least two. */
  public static String time(Duration time) {
    if (time.toDays() >= 2) {
      return time.toDays() + "d";
    }
    if (time.toHours() >= 2) {
      return time.toHours() + "h";
    }
    return time.toMinutes() >= 2 ? time.toMinutes() + "m" : time.toSeconds() + "s";
  }

  private static String escaped(String character) {
    return character.chars().mapToObj("\\u%04x"::formatted).collect(joining());
  }
}
