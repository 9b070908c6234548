package dev.berth.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class MaintenanceTimeTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2030-01-31T06:00:00Z",
        "2030-01-31t06:00:00z",
        "2030-01-31T06:00Z",
        "2030-1-31T6:00Z",
        "2030-01-31T06:00:00.999999999Z",
        "2030-01-31T06:00:00,123456789+00:00",
        "2030-01-31T06:00:00-00:00",
        "2030-01-31T07:00:00+01:00",
        "2030-01-31T11:30:00+0530",
        "2030-01-30T22:00:00-08",
        "2030-01-31 07:00:00+01:00",
        "2030-01-31 06:00 UTC",
        "2030-01-31 07:00:00 +0100 CET",
        " 2030-01-31T06:00:00Z\r\n",
        "'2030-01-31T06:00:00Z'",
        "\"2030-01-31T06:00:00Z\"",
        "\uFEFF2030-01-31\u00A006:00:00Z"
      })
  void readsATimeAsPeopleAndProgramsWriteIt(String text) {
    assertThat(MaintenanceTime.parse(text))
        .isEqualTo(MaintenanceTime.of(Instant.parse("2030-01-31T06:00:00Z")));
  }

  @ParameterizedTest
  @CsvSource({
    "2030-01-31T06:00:00, has no time zone",
    "2030-01-31, is not a time such as",
    "2030-01-31 06:00 CST, is not a time such as",
    "2030-01-31 06:00 UTC+2, is not a time such as",
    "31/01/2030 06:00Z, is not a time such as",
    "20300-01-31T06:00:00Z, is not a time such as",
    "1896069600, is not a time such as",
    "30m, is not a time such as",
    "2030-02-30T06:00:00Z, is no real time",
    "2030-31-01T06:00:00Z, is no real time",
    "2030-01-31T24:00:00Z, is no real time",
    "2030-01-31T06:00:00+25:00, is no real time"
  })
  void guessesAtNothing(String text, String fault) {
    MaintenanceTime time = MaintenanceTime.parse(text);

    assertThat(time.at()).isNull();
    assertThat(time.problem()).contains(MaintenanceTime.KEY, text, fault);
  }

  @ParameterizedTest
  @NullAndEmptySource
  @ValueSource(strings = {" ", "''"})
  void aBlankValueIsNoMaintenance(String text) {
    assertThat(MaintenanceTime.parse(text)).isNull();
  }

  @Test
  void aLongTextIsNotRepeatedInFull() {
    assertThat(MaintenanceTime.parse("9".repeat(200_000)).problem()).hasSizeLessThan(200);
  }
}
