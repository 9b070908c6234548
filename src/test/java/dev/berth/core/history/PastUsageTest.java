package dev.berth.core.history;

import static dev.berth.core.history.MadeUpTotals.borrowing;
import static dev.berth.core.history.MadeUpTotals.gpusOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PastUsageTest {
  private static final Instant NOW = Instant.parse("2030-06-01T21:10:00Z");

  private final MadeUpTotals totals =
      new MadeUpTotals().add(NOW, 400 * 24, gpusOf("a"), borrowing(1));

  @Test
  void aYearOfTotalsBecomesAboutAHundredSlicesThatLoseNoHourInReach() {
    PastUsage past = PastUsage.NONE.advancedTo(NOW, totals);

    assertThat(past.slices()).hasSizeBetween(90, 115);
    assertThat(
            past.slices().stream()
                .flatMap(slice -> slice.uses().values().stream())
                .flatMap(uses -> uses.values().stream())
                .mapToDouble(PastUsage.Use::borrowed)
                .sum())
        .isEqualTo(120 * 24 + 22);
  }

  @Test
  void aNewLeaderReadsWhatTheOldOneHadGathered() {
    PastUsage gathered = PastUsage.NONE.advancedTo(NOW, totals);

    while (gathered.asOf().isBefore(NOW.plus(Duration.ofHours(5)))) {
      Instant next = gathered.nextAt().plus(Duration.ofMinutes(20));
      totals.add(next, 1, gpusOf("b"), borrowing(2));
      gathered = gathered.advancedTo(next, totals);

      assertThat(gathered).isEqualTo(PastUsage.NONE.advancedTo(next, totals));
    }
  }
}
