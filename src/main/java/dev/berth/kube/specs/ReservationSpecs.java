package dev.berth.kube.specs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.kube.resources.BookingSettings;
import dev.berth.kube.resources.ReservationResource;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a Reservation, and a Queue's caps on them. It refuses as {@link Specs} does. */
public final class ReservationSpecs {
  private static final int LAST_YEAR = 9999;

  private ReservationSpecs() {}

  public static ReservationSpec reservation(
      String name, Instant createdAt, ReservationResource.Spec spec, boolean accepted) {
    ReservationResource.Repeat repeat = spec.repeat();
    return new ReservationSpec(
        name,
        createdAt,
        given("queue", spec.queue()),
        requireNonNullElse(spec.partition(), PartitionSpec.DEFAULT),
        resources(spec),
        spec.pods(),
        time("start", given("start", spec.start())),
        duration("duration", spec.duration()),
        repeat == null
            ? null
            : new ReservationSpec.Repeat(
                duration("repeat.every", repeat.every()),
                repeat.until() == null ? null : time("repeat.until", repeat.until())),
        accepted);
  }

  static @Nullable ReservationLimits limits(@Nullable BookingSettings spec) {
    return spec == null
        ? null
        : new ReservationLimits(
            percent("reservations.maxShare", spec.maxShare()),
            percent("reservations.maxDailyAverage", spec.maxDailyAverage()));
  }

  private static BigDecimal percent(String field, @Nullable String share) {
    return BigDecimal.valueOf(DriverRules.percentOf(field, requireNonNullElse(share, "100%")));
  }

  private static Resources resources(ReservationResource.Spec spec) {
    Map<String, Long> amounts = new TreeMap<>();
    Amounts.parse("resources", given("resources", spec.resources()))
        .forEach(
            (resource, amount) -> {
              if (!(amount instanceof Amount.Quantity quantity)) {
                throw new IllegalArgumentException(
                    "resources of %s must be a quantity, such as 8 or 32Gi".formatted(resource));
              }
              amounts.put(resource, quantity.value());
            });
    return Resources.of(amounts);
  }

  private static Duration duration(String field, @Nullable String text) {
    Duration duration = requireNonNull(Durations.parse(field, given(field, text)));
    if (duration.toNanosPart() != 0) {
      throw new IllegalArgumentException(
          "%s is %s, and must be a whole number of seconds".formatted(field, text));
    }
    return duration;
  }

  /** A fraction of a second is dropped, since programs that print the time often add one. */
  private static Instant time(String field, String text) {
    String problem =
        "%s is \"%s\", which is not a time with its zone, such as 2030-01-01T02:00:00Z"
            .formatted(field, text);
    try {
      OffsetDateTime time = OffsetDateTime.parse(text);
      // Java lets the seconds be left out, which the API server does not.
      if (time.getYear() < 0 || time.getYear() > LAST_YEAR || !text.matches(".{16}:.*")) {
        throw new IllegalArgumentException(problem);
      }
      return Instant.ofEpochSecond(time.toEpochSecond());
    } catch (DateTimeParseException malformed) {
      throw new IllegalArgumentException(problem, malformed);
    }
  }

  private static <T> T given(String field, @Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException(field + " is missing");
    }
    return value;
  }
}
