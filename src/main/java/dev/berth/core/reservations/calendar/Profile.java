package dev.berth.core.reservations.calendar;

import dev.berth.core.reservations.calendar.Peaks.Peak;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.SortedMap;

/** How much of one resource is booked over time: nothing, then some steps, then nothing again. */
final class Profile {
  static final long DAY = Duration.ofDays(1).toMillis();

  private final long[] times;
  // From the time of the same index until the next.
  private final long[] amounts;

  /** Takes the change of the amount at each instant. */
  Profile(SortedMap<Long, Long> steps) {
    times = steps.keySet().stream().mapToLong(Long::longValue).toArray();
    amounts = steps.values().stream().mapToLong(Long::longValue).toArray();
    for (int i = 1; i < amounts.length; i++) {
      amounts[i] += amounts[i - 1];
    }
  }

  Peak peak() {
    Peak peak = new Peak(0, Schedule.FOREVER);
    for (int i = 0; i < times.length; i++) {
      peak = peak.orHigher(new Peak(amounts[i], times[i]));
    }
    return peak;
  }

  /** Rounded up. The fullest 24 hours begin or end at a step. */
  Peak peakOfDailyAverage() {
    BigInteger[] areas = new BigInteger[times.length];
    for (int i = 0; i < times.length; i++) {
      areas[i] = i == 0 ? BigInteger.ZERO : areas[i - 1].add(areaOfStep(i - 1, times[i]));
    }
    BigInteger most = BigInteger.ZERO;
    long at = Schedule.FOREVER;
    for (long time : times) {
      for (long start : new long[] {Math.max(times[0], time - DAY), time}) {
        BigInteger area = areaBefore(areas, start + DAY).subtract(areaBefore(areas, start));
        if (area.compareTo(most) > 0 || (area.equals(most) && start < at)) {
          most = area;
          at = start;
        }
      }
    }
    return new Peak(
        most.add(BigInteger.valueOf(DAY - 1)).divide(BigInteger.valueOf(DAY)).longValue(), at);
  }

  private BigInteger areaBefore(BigInteger[] areas, long time) {
    int found = Arrays.binarySearch(times, time);
    int step = found >= 0 ? found : -found - 2;
    return areas[step].add(areaOfStep(step, time));
  }

  private BigInteger areaOfStep(int step, long until) {
    return BigInteger.valueOf(amounts[step]).multiply(BigInteger.valueOf(until - times[step]));
  }
}
