package dev.berth.core.reservations;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.calendar.Booking;
import dev.berth.core.reservations.calendar.Load;
import dev.berth.core.reservations.calendar.Peaks;
import dev.berth.core.reservations.calendar.Schedule;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the bookings of one partition that fit in their leaf and on its nodes at every instant
 * from now on. Those accepted before come first, so only a guarantee or a cap that shrinks costs
 * one its place, the newest first.
 */
public final class BookingCalendar {
  /** What one leaf offers. Its guarantee is cut to what the cluster has. */
  public record Terms(Resources guarantee, ReservationLimits limits) {}

  /** Of one queue in one partition, and not ended. */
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
  private int offered;

  private BookingCalendar(Terms terms, Instant now) {
    guarantee = terms.guarantee();
    limits = terms.limits();
    this.now = now;
  }

  /**
   * Why each booking is refused, by name. Those left out are accepted, or have ended.
   *
   * @param leaves by name, for the queue of each booking
   */
  public static Map<String, String> refusals(
      List<ReservationSpec> specs, Map<String, Terms> leaves, Resources capacity, Instant now) {
    Map<String, BookingCalendar> calendars = new HashMap<>();
    leaves.forEach((name, terms) -> calendars.put(name, new BookingCalendar(terms, now)));
    Resources guaranteed =
        leaves.values().stream().map(Terms::guarantee).reduce(Resources.NONE, Resources::plus);
    BookingCalendar cluster =
        new BookingCalendar(new Terms(capacity, ReservationLimits.WHOLE_GUARANTEE), now);
    List<ReservationSpec> live =
        specs.stream().filter(spec -> spec.windowAt(now) != null).sorted(PRECEDENCE).toList();
    Map<String, String> refusals = new TreeMap<>();
    for (ReservationSpec spec : live) {
      BookingCalendar leaf = Objects.requireNonNull(calendars.get(spec.queue()));
      Booking booking = bookingOf(spec);
      String refusal = leaf.offer(spec, booking);
      if (refusal == null && !guaranteed.fitsIn(capacity)) {
        refusal = cluster.aboveCapacity(spec, booking, guaranteed);
      }
      if (refusal == null) {
        leaf.accept(spec, booking);
        cluster.accept(spec, booking);
      } else {
        refusals.put(spec.name(), refusal);
      }
    }
    return refusals;
  }

  private static Booking bookingOf(ReservationSpec spec) {
    ReservationSpec.Repeat repeat = spec.repeat();
    return new Booking(
        spec.resources(),
        new Schedule(
            spec.start(),
            spec.duration(),
            repeat == null ? null : repeat.every(),
            repeat == null ? null : repeat.until()));
  }

  private @Nullable String offer(ReservationSpec spec, Booking booking) {
    if (++offered > MOST_BOOKINGS) {
      return "queue %s has %d other Reservations that have not ended, which is the most that Berth takes"
          .formatted(spec.queueTitle(), MOST_BOOKINGS);
    }
    return fitsWhenever(spec) ? null : refusal(spec, booking);
  }

  private boolean fitsWhenever(ReservationSpec spec) {
    Resources sum = sumOfAccepted.plus(spec.resources());
    BigDecimal lowerCap = limits.maxPercent().min(limits.averagePercent());
    return spec.resources().names().stream()
        .allMatch(name -> sum.get(name) <= part(lowerCap, name));
  }

  private void accept(ReservationSpec spec, Booking booking) {
    accepted.add(booking);
    sumOfAccepted = sumOfAccepted.plus(spec.resources());
  }

  /** Where the guarantees add up to more than the cluster has, their bookings must not. */
  private @Nullable String aboveCapacity(
      ReservationSpec spec, Booking booking, Resources guaranteed) {
    if (fitsWhenever(spec)) {
      return null;
    }
    Peaks peaks = peaksWith(spec, booking, false);
    for (Map.Entry<String, Peaks.Peak> peak : peaks.atOnce().entrySet()) {
      String resource = peak.getKey();
      if (Math.min(peak.getValue().amount(), guaranteed.get(resource)) > guarantee.get(resource)) {
        return "%s all queues together would have %s %s booked, and %s has %s"
            .formatted(
                peaks.exact()
                    ? "at " + Instant.ofEpochMilli(peak.getValue().at())
                    : "the windows are too many to check, and if they met",
                Resources.format(resource, peak.getValue().amount()),
                resource,
                spec.isInDefaultPartition() ? "the cluster" : "partition " + spec.partition(),
                Resources.format(resource, guarantee.get(resource)));
      }
    }
    return null;
  }

  private Peaks peaksWith(ReservationSpec spec, Booking booking, boolean averaged) {
    // The count of windows varies a little as time passes, which must not cancel anything.
    int mostWindows = spec.accepted() ? 2 * MOST_WINDOWS : MOST_WINDOWS;
    return Load.of(booking, accepted, averaged, now.toEpochMilli(), mostWindows);
  }

  private @Nullable String refusal(ReservationSpec spec, Booking booking) {
    boolean averaged = limits.averagePercent().compareTo(limits.maxPercent()) < 0;
    Peaks peaks = peaksWith(spec, booking, averaged);
    String refusal = aboveMaximum(spec.queueTitle(), peaks);
    if (refusal == null) {
      refusal = aboveAverage(spec.queueTitle(), peaks);
    }
    if (refusal == null || peaks.exact()) {
      return refusal;
    }
    return "the bookings of queue %s do not fit all at once, and take more than %d windows to repeat, too many to check: use periods that divide a day or a week, or set repeat.until"
        .formatted(spec.queueTitle(), MOST_WINDOWS);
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
