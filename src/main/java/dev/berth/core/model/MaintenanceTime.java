package dev.berth.core.model;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a node's {@link #KEY} says. Exactly one of the two is null.
 *
 * @param at when the node must be empty, in whole seconds
 * @param problem why the text is no time
 */
public record MaintenanceTime(@Nullable Instant at, @Nullable String problem) {
  public static final String KEY = Keys.PREFIX + "maintenance-at";

  private static final int LONGEST_TEXT = 64;

  /** Windows shells pass quotes on, and pasted text brings odd spaces along. */
  private static final Pattern WRAPPING = Pattern.compile("^[ \"']+|[ \"']+$");

  private static final Pattern SPACES = Pattern.compile("[\\h\\v\\uFEFF\\u200B]+");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{4})-(\\d\\d?)-(\\d\\d?)[T _](\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d+)?)? ?"
              + "(?:(Z|UTC|GMT)|([+-]\\d\\d(?::?\\d\\d)?)(?: [A-Z]{3,5})?)?",
          Pattern.CASE_INSENSITIVE);

  public static MaintenanceTime of(Instant at) {
    return new MaintenanceTime(at, null);
  }

  /** Reads RFC 3339, and what differs from it only in ways that leave no doubt. Null if blank. */
  public static @Nullable MaintenanceTime parse(@Nullable String annotation) {
    String spaced = SPACES.matcher(requireNonNullElse(annotation, "")).replaceAll(" ");
    if (spaced.length() > LONGEST_TEXT) {
      return invalid(spaced.substring(0, LONGEST_TEXT) + "...", "is too long for a time");
    }
    String text = WRAPPING.matcher(spaced).replaceAll("");
    if (text.isEmpty()) {
      return null;
    }
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      return invalid(text, "is not a time such as 2030-01-31T06:00:00Z");
    }
    if (parts.group(7) == null && parts.group(8) == null) {
      return invalid(text, "has no time zone: add Z for UTC, or an offset such as +01:00");
    }
    try {
      int second = number(parts, 6);
      return of(
          OffsetDateTime.of(
                  number(parts, 1),
                  number(parts, 2),
                  number(parts, 3),
                  number(parts, 4),
                  number(parts, 5),
                  second == 60 ? 59 : second,
                  0,
                  ZoneOffset.of(requireNonNullElse(parts.group(8), "Z")))
              .toInstant());
    } catch (DateTimeException outOfRange) {
      return invalid(text, "is no real time: " + outOfRange.getMessage());
    }
  }

  private static int number(Matcher parts, int group) {
    return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
  }

  private static MaintenanceTime invalid(String text, String fault) {
    return new MaintenanceTime(null, "%s is \"%s\", which %s".formatted(KEY, text, fault));
  }
}
