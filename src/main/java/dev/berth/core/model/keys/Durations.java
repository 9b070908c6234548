package dev.berth.core.model.keys;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Durations as Go writes them, and days of 24 hours. fabric8's parser would read {@code 1.5h} as
 * five hours.
 */
public final class Durations {
  public static final String PATTERN = "^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h|d))+)$";

  private static final int LONGEST_TEXT = 64;
  private static final Pattern WHOLE = Pattern.compile(PATTERN);
  private static final Pattern PART = Pattern.compile("([0-9.]+)([^0-9]+)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ns",
          ChronoUnit.NANOS,
          "us",
          ChronoUnit.MICROS,
          "µs",
          ChronoUnit.MICROS,
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);

  private Durations() {}

  /** Null for a field that is left out. */
  public static @Nullable Duration parse(String field, @Nullable String text) {
    if (text == null) {
      return null;
    }
    if (text.length() > LONGEST_TEXT || !WHOLE.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "%s is \"%s\", which is not a duration such as 90s, 1h30m or 7d".formatted(field, text));
    }
    BigDecimal nanos = BigDecimal.ZERO;
    for (Matcher part = PART.matcher(text); part.find(); ) {
      long unit = requireNonNull(UNITS.get(part.group(2))).getDuration().toNanos();
      nanos = nanos.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
    }
    if (nanos.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw new IllegalArgumentException(
          "%s is %s, which is more than 292 years".formatted(field, text));
    }
    return Duration.ofNanos(nanos.longValue());
  }

  public static String format(Duration duration) {
    return duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
  }

  /** As {@link #format}, with whole days as such: {@code 7d}, {@code 1d12h}. */
  public static String withDays(Duration duration) {
    long days = duration.toDays();
    Duration rest = duration.minusDays(days);
    return days == 0 ? format(duration) : days + "d" + (rest.isZero() ? "" : format(rest));
  }
}
