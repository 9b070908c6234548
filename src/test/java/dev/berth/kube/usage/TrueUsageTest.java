package dev.berth.kube.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.usage.UsageQuery;
import org.junit.jupiter.api.Test;

/** UsageMeasurement plays whole weeks. */
class TrueUsageTest {
  @Test
  void aTroubledDayIsWithinAThousandthOfTheTruth() {
    TroubledDays days = new TroubledDays(1).play(1);

    assertThat(days.evictions()).isGreaterThan(20);
    assertThat(days.worstErrors())
        .hasSize(6)
        .allSatisfy((measure, percent) -> assertThat(percent).as(measure).isLessThan(0.1));
    assertThat(days.report(UsageQuery.By.QUEUE).gaps()).hasSize(days.stops());
    assertThat(days.writesASecond()).isLessThan(0.1);
  }
}
