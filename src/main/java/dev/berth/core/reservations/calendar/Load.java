package dev.berth.core.reservations.calendar;

import static dev.berth.core.reservations.calendar.Schedule.FOREVER;

import dev.berth.core.model.Resources;
import dev.berth.core.reservations.calendar.Peaks.Peak;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Finds the peaks of a booking beside others, from now on. Between two instants at which a booking
 * begins or ends for good, the load repeats with the least common multiple of the periods. So one
 * such cycle after each of those instants shows every peak, however far away the end is.
 */
public final class Load {
  /** In milliseconds, without {@code to}. */
  private record Stretch(long from, long to) {}

  private Load() {}

  /**
   * Looks only at the candidate's resources, and at the time in which it counts.
   *
   * @param averaged whether the daily average is wanted
   */
  public static Peaks of(
      Booking candidate, List<Booking> others, boolean averaged, long now, int mostWindows) {
    List<String> resources = candidate.resources().names();
    long margin = averaged ? Profile.DAY : 0;
    long from = Math.max(now, candidate.schedule().opening(0) - margin);
    long to = Math.min(FOREVER, candidate.schedule().end() + margin);
    List<Booking> bookings = new ArrayList<>(List.of(candidate));
    for (Booking other : others) {
      if (other.resources().overlaps(candidate.resources())
          && windowsIn(other.schedule(), new Stretch(from, to)) > 0) {
        bookings.add(other);
      }
    }
    List<Stretch> stretches = stretches(bookings, from, to, margin);
    boolean exact = !exceeds(bookings, stretches, mostWindows);
    Map<String, Peak> atOnce = new TreeMap<>();
    Map<String, Peak> daily = new TreeMap<>();
    for (String resource : resources) {
      if (exact) {
        Profile profile = profile(bookings, stretches, resource);
        atOnce.put(resource, profile.peak());
        if (averaged) {
          daily.put(resource, profile.peakOfDailyAverage());
        }
      } else {
        Resources all =
            bookings.stream().map(Booking::resources).reduce(Resources.NONE, Resources::plus);
        atOnce.put(resource, new Peak(all.get(resource), FOREVER));
        daily.put(resource, new Peak(all.get(resource), FOREVER));
      }
    }
    return new Peaks(atOnce, daily, exact);
  }

  /** In order, and apart. The margin takes in the days that lie across a stretch's ends. */
  private static List<Stretch> stretches(List<Booking> bookings, long from, long to, long margin) {
    TreeSet<Long> changes = new TreeSet<>();
    for (Booking booking : bookings) {
      changes.add(booking.schedule().opening(0));
      changes.add(booking.schedule().end());
    }
    changes.add(to);
    List<Stretch> stretches = new ArrayList<>();
    long change = from;
    for (long next : changes.subSet(from, false, to, true)) {
      long first = Math.max(from, change - margin);
      long last = Math.min(to, Math.min(next, change + cycle(bookings, change)) + margin);
      if (!stretches.isEmpty() && stretches.get(stretches.size() - 1).to() >= first) {
        first = stretches.remove(stretches.size() - 1).from();
      }
      stretches.add(new Stretch(first, last));
      change = next;
    }
    return stretches;
  }

  private static long cycle(List<Booking> bookings, long at) {
    long cycle = 1;
    for (Booking booking : bookings) {
      Schedule schedule = booking.schedule();
      if (schedule.every() != null
          && schedule.opening(0) <= at
          && at < schedule.end()
          && cycle % schedule.period() != 0) {
        long common =
            BigInteger.valueOf(cycle).gcd(BigInteger.valueOf(schedule.period())).longValue();
        long factor = schedule.period() / common;
        if (cycle > FOREVER / factor) {
          return FOREVER;
        }
        cycle *= factor;
      }
    }
    return cycle;
  }

  private static boolean exceeds(List<Booking> bookings, List<Stretch> stretches, int most) {
    long windows = 0;
    for (Stretch stretch : stretches) {
      for (Booking booking : bookings) {
        // A single window that many stretches cut is bounded by the number of bookings.
        if (booking.schedule().every() != null) {
          windows += windowsIn(booking.schedule(), stretch);
        }
        if (windows > most) {
          return true;
        }
      }
    }
    return false;
  }

  private static long windowsIn(Schedule schedule, Stretch stretch) {
    return Math.max(
        0,
        schedule.lastOpeningBefore(stretch.to()) - schedule.firstClosingAfter(stretch.from()) + 1);
  }

  private static Profile profile(List<Booking> bookings, List<Stretch> stretches, String resource) {
    TreeMap<Long, Long> steps = new TreeMap<>();
    for (Booking booking : bookings) {
      long amount = booking.resources().get(resource);
      Schedule schedule = booking.schedule();
      for (Stretch stretch : amount == 0 ? List.<Stretch>of() : stretches) {
        long last = schedule.lastOpeningBefore(stretch.to());
        for (long index = schedule.firstClosingAfter(stretch.from()); index <= last; index++) {
          long opens = schedule.opening(index);
          long closes = opens + schedule.duration().toMillis();
          steps.merge(Math.max(opens, stretch.from()), amount, Long::sum);
          steps.merge(Math.min(closes, stretch.to()), -amount, Long::sum);
        }
      }
    }
    return new Profile(steps);
  }
}
