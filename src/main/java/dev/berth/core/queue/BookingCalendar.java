package dev.berth.core.queue;

import dev.berth.core.calendar.Booking;
import dev.berth.core.calendar.Load;
import dev.berth.core.calendar.Peaks;
import dev.berth.core.calendar.Schedule;
import dev.berth.core.model.Resources;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the bookings of one leaf that fit at every instant from now on. Those accepted before
 * come first, so only a guarantee or a cap that shrinks costs one its place, the newest first.
 */
public final class BookingCalendar {
  /** Of one queue, and not ended. */
  public static final int MOST_BOOKINGS = 100;

  /** That are looked at to judge one booking. */
  public static final int MOST_WINDOWS = 5_000;

  private static final Comparator<ReservationSpec> PRECEDENCE =
      Comparator.<ReservationSpec, Boolean>comparing(spec -> !spec.accepted())
          .thenComparing(ReservationSpec::createdAt)
          .thenComparing(ReservationSpec::name);

  private final Resources guarantee;
  private final ReservationLimits limits;
  private final Instant now;
  private final List<Booking> accepted = new ArrayList<>();
  private Resources sumOfAccepted = Resources.NONE;

  private BookingCalendar(Resources guarantee, ReservationLimits limits, Instant now) {
    this.guarantee = guarantee;
    this.limits = limits;
    this.now = now;
  }

  /**
   * Why each booking is refused, by name. Those left out are accepted, or have ended.
   *
   * @param guarantee the leaf's, cut to what the cluster has
   */
  public static Map<String, String> refusals(
      List<ReservationSpec> ofOneLeaf, Resources guarantee, ReservationLimits limits, Instant now) {
    BookingCalendar calendar = new BookingCalendar(guarantee, limits, now);
    List<ReservationSpec> live =
        ofOneLeaf.stream().filter(spec -> spec.windowAt(now) != null).sorted(PRECEDENCE).toList();
    Map<String, String> refusals = new TreeMap<>();
    for (int i = 0; i < live.size(); i++) {
      ReservationSpec spec = live.get(i);
      String refusal =
          i < MOST_BOOKINGS
              ? calendar.book(spec)
              : "queue %s has %d other Reservations that have not ended, which is the most that Berth takes"
                  .formatted(spec.queue(), MOST_BOOKINGS);
      if (refusal != null) {
        refusals.put(spec.name(), refusal);
      }
    }
    return refusals;
  }

  private @Nullable String book(ReservationSpec spec) {
    ReservationSpec.Repeat repeat = spec.repeat();
    Booking booking =
        new Booking(
            spec.resources(),
            new Schedule(
                spec.start(),
                spec.duration(),
                repeat == null ? null : repeat.every(),
                repeat == null ? null : repeat.until()));
    Resources sum = sumOfAccepted.plus(spec.resources());
    BigDecimal lowerCap = limits.maxPercent().min(limits.averagePercent());
    boolean fitsWhenever =
        spec.resources().names().stream().allMatch(name -> sum.get(name) <= part(lowerCap, name));
    String refusal = fitsWhenever ? null : refusal(spec, booking);
    if (refusal == null) {
      accepted.add(booking);
      sumOfAccepted = sum;
    }
    return refusal;
  }

  private @Nullable String refusal(ReservationSpec spec, Booking booking) {
    boolean averaged = limits.averagePercent().compareTo(limits.maxPercent()) < 0;
    // The count of windows varies a little as time passes, which must not cancel anything.
    int mostWindows = spec.accepted() ? 2 * MOST_WINDOWS : MOST_WINDOWS;
    Peaks peaks = Load.of(booking, accepted, averaged, now.toEpochMilli(), mostWindows);
    String refusal = aboveMaximum(spec.queue(), peaks);
    if (refusal == null) {
      refusal = aboveAverage(spec.queue(), peaks);
    }
    if (refusal == null || peaks.exact()) {
      return refusal;
    }
    return "the bookings of queue %s do not fit all at once, and take more than %d windows to repeat, too many to check: use periods that divide a day or a week, or set repeat.until"
        .formatted(spec.queue(), MOST_WINDOWS);
  }

  private @Nullable String aboveMaximum(String queue, Peaks peaks) {
    for (Map.Entry<String, Peaks.Peak> peak : peaks.atOnce().entrySet()) {
      String resource = peak.getKey();
      long most = part(limits.maxPercent(), resource);
      if (peak.getValue().amount() > most) {
        return "at %s queue %s would have %s booked, and %s"
            .formatted(
                Instant.ofEpochMilli(peak.getValue().at()),
                queue,
                Resources.format(resource, peak.getValue().amount()) + " " + resource,
                most == guarantee.get(resource)
                    ? "the cluster can guarantee it " + Resources.format(resource, most)
                    : cap("maxShare", limits.maxPercent(), resource));
      }
    }
    return null;
  }

  private @Nullable String aboveAverage(String queue, Peaks peaks) {
    for (Map.Entry<String, Peaks.Peak> peak : peaks.dailyAverage().entrySet()) {
      String resource = peak.getKey();
      if (peak.getValue().amount() > part(limits.averagePercent(), resource)) {
        return "in the 24 hours from %s queue %s would have %s booked on average, and %s"
            .formatted(
                Instant.ofEpochMilli(peak.getValue().at()),
                queue,
                Resources.format(resource, peak.getValue().amount()) + " " + resource,
                cap("maxDailyAverage", limits.averagePercent(), resource));
      }
    }
    return null;
  }

  private String cap(String field, BigDecimal percent, String resource) {
    return "reservations.%s allows %s (%s%% of %s)"
        .formatted(
            field,
            Resources.format(resource, part(percent, resource)),
            percent.toPlainString(),
            Resources.format(resource, guarantee.get(resource)));
  }

  private long part(BigDecimal percent, String resource) {
    return new Amount.Share(percent).resolve(guarantee.get(resource));
  }
}
