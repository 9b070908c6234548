package dev.berth.cli.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartTextTest {
  @ParameterizedTest
  @CsvSource({
    "-PT5S, now",
    "PT45S, 45s",
    "PT10M29S, 10m",
    "PT59M40S, 1h",
    "PT1H29M50S, 1h30m",
    "PT25H59M20S, 26h",
    "P6DT13H, 7d"
  })
  void aWaitIsRoundedToTheNearest(Duration wait, String text) {
    assertThat(StartText.rounded(wait)).isEqualTo(text);
  }
}
