package dev.berth.web.usage;

import static java.time.ZoneOffset.UTC;
import static java.util.Objects.requireNonNull;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.usage.Span;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads a period as people type it. What names no zone is in UTC, as the stored days are.
 *
 * @param prefix stands before a parameter's name in an error, as {@code --} does in a command's
 */
public record Periods(Instant now, String prefix) {
  private static final Duration USUAL_LENGTH = Duration.ofDays(7);
  private static final String MONTH = "[0-9]{4}-[0-9]{2}";
  private static final String DAY = MONTH + "-[0-9]{2}";
  private static final String TIME = DAY + "T[0-9:.]+";

  /** Throws an {@link IllegalArgumentException} that says what is wrong. */
  public Span read(@Nullable String since, @Nullable String until, @Nullable String month) {
    if (month != null && (since != null || until != null)) {
      throw wrong("month", "goes with neither %ssince nor %suntil".formatted(prefix, prefix));
    }
    Span period = month != null ? wholeMonth(month) : between(since, until);
    if (period.from().isAfter(now)) {
      throw new IllegalArgumentException(
          "the period begins at %s, which is in the future".formatted(shown(period.from())));
    }
    return period;
  }

  private Span wholeMonth(String text) {
    YearMonth current = YearMonth.from(now.atOffset(UTC));
    String word = text.strip().toLowerCase(Locale.ROOT);
    if (!word.matches("this|last|[0-9]{4}-(0[1-9]|1[0-2])")) {
      throw wrong("month", "must be this, last or a month such as 2026-12, not \"" + text + "\"");
    }
    YearMonth month =
        switch (word) {
          case "this" -> current;
          case "last" -> current.minusMonths(1);
          default -> YearMonth.parse(word);
        };
    return new Span(startOf(month.atDay(1)), startOf(month.plusMonths(1).atDay(1)));
  }

  private Span between(@Nullable String since, @Nullable String until) {
    Instant to = until == null ? now : moment("until", until);
    Instant from = since == null ? earlierOf(to, now).minus(USUAL_LENGTH) : moment("since", since);
    if (until == null && from.isAfter(now)) {
      return new Span(from, from);
    }
    if (from.isAfter(to)) {
      throw new IllegalArgumentException(
          "%suntil (%s) is before %ssince (%s)".formatted(prefix, shown(to), prefix, shown(from)));
    }
    if (from.equals(to)) {
      throw new IllegalArgumentException(
          "the period is empty: it begins and ends at %s. For a whole day, give the next day as %suntil"
              .formatted(shown(from), prefix));
    }
    return new Span(from, to);
  }

  private Instant moment(String name, String typed) {
    String text = typed.strip();
    String time = text.toUpperCase(Locale.ROOT).replaceFirst("^(" + DAY + ") ", "$1T");
    try {
      if (time.equals("NOW")) {
        return now;
      } else if (time.matches(MONTH)) {
        return startOf(YearMonth.parse(time).atDay(1));
      } else if (time.matches(DAY)) {
        return startOf(LocalDate.parse(time));
      } else if (time.matches(TIME)) {
        return LocalDateTime.parse(time).toInstant(UTC);
      } else if (time.matches(TIME + "(Z|[-+][0-9:]+)")) {
        return OffsetDateTime.parse(time).toInstant();
      }
    } catch (DateTimeException impossible) {
      throw wrong(name, "is \"%s\", but there is no such date or time".formatted(typed));
    }
    if (!text.matches(Durations.PATTERN)) {
      throw wrong(
          name,
          "must be a time ago such as 12h or 7d, or a date such as 2026-12-01 or"
              + " 2026-12-01T09:00+01:00, not \"%s\"".formatted(typed));
    }
    return now.minus(requireNonNull(Durations.parse(prefix + name, text)));
  }

  private IllegalArgumentException wrong(String name, String problem) {
    return new IllegalArgumentException(prefix + name + " " + problem);
  }

  private static Instant earlierOf(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }

  private static Instant startOf(LocalDate day) {
    return day.atStartOfDay(UTC).toInstant();
  }

  static String shown(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
