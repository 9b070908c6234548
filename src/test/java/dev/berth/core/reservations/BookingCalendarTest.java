package dev.berth.core.reservations;

import static dev.berth.core.model.Resources.CPU;
import static dev.berth.core.queue.spec.ReservationLimits.WHOLE_GUARANTEE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.queue.spec.ReservationSpec.Repeat;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class BookingCalendarTest {
  private static final Instant ZERO = Instant.parse("2030-01-01T00:00:00Z");
  private static final String GPU = "nvidia.com/gpu";
  private static final List<Integer> PERIODS = List.of(2, 3, 8, 12, 24, 36, 48);

  /** Past the last random end by more than the periods' common multiple and a day. */
  private static final int HOURS = 1_500;

  @Test
  void aClashYearsAheadIsFoundAndNamed() {
    ReservationSpec nightly = booking("a", 6, 2, 2, every(24), false);
    ReservationSpec later = booking("b", 4, 3_650 * 24 + 3, 5, null, false);

    assertThat(refusals(8, WHOLE_GUARANTEE, nightly, later))
        .containsExactly(
            Map.entry(
                "b",
                "at 2039-12-30T03:00:00Z queue q would have 10 nvidia.com/gpu booked, and the"
                    + " cluster can guarantee it 8"));
  }

  @Test
  void oneWindowMayOpenAsAnotherCloses() {
    assertThat(
            refusals(
                8,
                WHOLE_GUARANTEE,
                booking("a", 8, 0, 12, every(24), false),
                booking("b", 8, 12, 12, every(168), false)))
        .isEmpty();
  }

  @Test
  void eachCapIsNamedWithItsFigures() {
    assertThat(
            refusals(
                    8,
                    limits(50, 25),
                    booking("a", 5, 1, 1, null, false),
                    booking("b", 4, 1, 18, null, false))
                .values())
        .containsExactly(
            "at 2030-01-01T01:00:00Z queue q would have 5 nvidia.com/gpu booked, and"
                + " reservations.maxShare allows 4 (50% of 8)",
            "in the 24 hours from 2030-01-01T01:00:00Z queue q would have 3 nvidia.com/gpu booked"
                + " on average, and reservations.maxDailyAverage allows 2 (25% of 8)");
  }

  @Test
  void anOlderOneThatWasRefusedDisplacesNoneAndShrinkingCancelsTheNewest() {
    ReservationSpec[] all = {
      booking("a", 8, 1, 1, null, false),
      booking("b", 4, 1, 1, null, true),
      booking("c", 4, 1, 1, null, true)
    };

    assertThat(refusals(8, WHOLE_GUARANTEE, all)).containsOnlyKeys("a");
    assertThat(refusals(7, WHOLE_GUARANTEE, all)).containsOnlyKeys("a", "c");
  }

  @Test
  void whatIsTooMuchToCheckIsRefusedUnlessItFitsAllAtOnce() {
    ReservationSpec[] coprime = {
      booking("a", 1, 0, 1, every(9_973), false), booking("b", 1, 1, 1, every(9_967), false)
    };
    ReservationSpec[] many =
        IntStream.rangeClosed(100, 100 + BookingCalendar.MOST_BOOKINGS)
            .mapToObj(hour -> booking("r" + hour, 1, hour, 1, null, false))
            .toArray(ReservationSpec[]::new);

    assertThat(refusals(2, WHOLE_GUARANTEE, coprime)).isEmpty();
    assertThat(refusals(1, WHOLE_GUARANTEE, coprime).get("b")).contains("too many to check");
    assertThat(refusals(1, WHOLE_GUARANTEE, many)).containsOnlyKeys("r200");
  }

  @Test
  void itAgreesWithLookingAtEveryHour() {
    int refused = 0;
    int all = 0;
    for (int seed = 0; seed < 600; seed++) {
      Random dice = new Random(seed);
      List<ReservationSpec> specs =
          IntStream.range(0, 2 + dice.nextInt(6)).mapToObj(i -> random("r" + i, dice)).toList();
      Resources guarantee = Resources.of(Map.of(GPU, 4L + dice.nextInt(12), CPU, 10L));
      ReservationLimits limits =
          limits(60 + dice.nextInt(41), dice.nextBoolean() ? 100 : 10 + dice.nextInt(50));
      int now = dice.nextInt(150);

      Set<String> expected = refusedByEveryHour(specs, guarantee, limits, now);

      assertThat(inOneLeaf(specs, guarantee, limits, hour(now)).keySet())
          .as("seed %d", seed)
          .isEqualTo(expected);
      refused += expected.size();
      all += specs.size();
    }
    assertThat(refused).isBetween(all / 10, all * 6 / 10);
  }

  private static Set<String> refusedByEveryHour(
      List<ReservationSpec> specs, Resources guarantee, ReservationLimits limits, int now) {
    List<ReservationSpec> kept = new ArrayList<>();
    Set<String> refused = new TreeSet<>();
    for (ReservationSpec spec :
        specs.stream().sorted(Comparator.comparing(it -> !it.accepted())).toList()) {
      kept.add(spec);
      if (!fits(kept, GPU, guarantee, limits, now) || !fits(kept, CPU, guarantee, limits, now)) {
        kept.remove(spec);
        refused.add(spec.name());
      }
    }
    return refused;
  }

  private static boolean fits(
      List<ReservationSpec> specs,
      String resource,
      Resources guarantee,
      ReservationLimits limits,
      int now) {
    long[] booked = new long[HOURS];
    for (ReservationSpec spec : specs) {
      Repeat repeat = spec.repeat();
      long step = repeat == null ? HOURS : repeat.every().toHours();
      long last = repeat == null || repeat.until() == null ? HOURS : hourOf(repeat.until());
      for (long opens = hourOf(spec.start()); opens <= last; opens += step) {
        long closes = Math.min(HOURS, opens + spec.duration().toHours());
        for (int at = (int) Math.max(now, opens); at < closes; at++) {
          booked[at] += spec.resources().get(resource);
        }
      }
    }
    long most = guarantee.get(resource) * limits.maxPercent().longValue() / 100;
    long average = guarantee.get(resource) * limits.averagePercent().longValue() / 100;
    long day = 0;
    for (int at = 0; at < HOURS; at++) {
      day += booked[at] - (at < 24 ? 0 : booked[at - 24]);
      if (day > 24 * average) {
        return false;
      }
    }
    return Arrays.stream(booked).allMatch(amount -> amount <= most);
  }

  private static ReservationSpec random(String name, Random dice) {
    int start = dice.nextInt(dice.nextBoolean() ? 100 : 600);
    int period = PERIODS.get(dice.nextInt(PERIODS.size()));
    Instant until = dice.nextBoolean() ? null : hour(start + dice.nextInt(500));
    Repeat repeat = dice.nextInt(3) == 0 ? null : new Repeat(Duration.ofHours(period), until);
    return new ReservationSpec(
        name,
        ZERO,
        "q",
        PartitionSpec.DEFAULT,
        Resources.of(Map.of(GPU, 1L + dice.nextInt(4), CPU, (long) dice.nextInt(4))),
        null,
        hour(start),
        Duration.ofHours(1 + dice.nextInt(repeat == null ? 300 : period)),
        repeat,
        dice.nextBoolean());
  }

  private static Map<String, String> refusals(
      int gpus, ReservationLimits limits, ReservationSpec... specs) {
    return inOneLeaf(List.of(specs), Resources.of(GPU, gpus), limits, ZERO);
  }

  private static Map<String, String> inOneLeaf(
      List<ReservationSpec> specs, Resources guarantee, ReservationLimits limits, Instant now) {
    BookingCalendar.Terms terms = new BookingCalendar.Terms(guarantee, limits);
    return BookingCalendar.refusals(specs, Map.of(specs.get(0).queue(), terms), guarantee, now);
  }

  /** Its age follows its name. */
  private static ReservationSpec booking(
      String name, int gpus, int start, int hours, @Nullable Repeat repeat, boolean accepted) {
    return new ReservationSpec(
        name,
        ZERO.plusSeconds(name.charAt(0)),
        "q",
        PartitionSpec.DEFAULT,
        Resources.of(GPU, gpus),
        null,
        hour(start),
        Duration.ofHours(hours),
        repeat,
        accepted);
  }

  private static Repeat every(int hours) {
    return new Repeat(Duration.ofHours(hours), null);
  }

  private static ReservationLimits limits(int max, int average) {
    return new ReservationLimits(BigDecimal.valueOf(max), BigDecimal.valueOf(average));
  }

  private static Instant hour(int hour) {
    return ZERO.plus(Duration.ofHours(hour));
  }

  private static long hourOf(Instant time) {
    return Duration.between(ZERO, time).toHours();
  }
}
