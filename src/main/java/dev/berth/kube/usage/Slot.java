package dev.berth.kube.usage;

import dev.berth.core.usage.Span;
import dev.berth.kube.records.RecordName;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The day or the hour that one Record is for. A day sorts before its hours. */
record Slot(Instant start, boolean isDay) implements Comparable<Slot> {
  static final String TOPIC = "usage";

  private static final Pattern KEY = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:-(\\d\\d))?");
  private static final Comparator<Slot> ORDER =
      Comparator.comparing(Slot::start).thenComparing(slot -> !slot.isDay);

  static Slot hourOf(Instant time) {
    return new Slot(time.truncatedTo(ChronoUnit.HOURS), false);
  }

  static Slot dayOf(Instant time) {
    return new Slot(time.truncatedTo(ChronoUnit.DAYS), true);
  }

  /** Empty for a name that this version does not give. */
  static Optional<Slot> named(RecordName name) {
    Matcher key = KEY.matcher(name.key());
    if (!key.matches()) {
      return Optional.empty();
    }
    boolean isDay = key.group(2) == null;
    try {
      int hour = isDay ? 0 : Integer.parseInt(key.group(2));
      return Optional.of(
          new Slot(LocalDate.parse(key.group(1)).atTime(hour, 0).toInstant(ZoneOffset.UTC), isDay));
    } catch (DateTimeException noSuchTime) {
      return Optional.empty();
    }
  }

  /** Such as {@code 2027-01-04} or {@code 2027-01-04-13}. */
  RecordName name() {
    var time = start.atOffset(ZoneOffset.UTC);
    String hour = isDay ? "" : String.format(Locale.ROOT, "-%02d", time.getHour());
    return new RecordName(TOPIC, time.toLocalDate() + hour);
  }

  Slot day() {
    return dayOf(start);
  }

  Instant end() {
    return start.plus(1, isDay ? ChronoUnit.DAYS : ChronoUnit.HOURS);
  }

  Span span() {
    return new Span(start, end());
  }

  @Override
  public int compareTo(Slot other) {
    return ORDER.compare(this, other);
  }
}
