package dev.berth.web.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.berth.core.usage.Span;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeriodsTest {
  private final Periods periods = new Periods(Instant.parse("2027-01-04T14:30:00Z"), "--");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          | | | 2026-12-28T14:30 | 2027-01-04T14:30
          1d12h | now | | 2027-01-03T02:30 | 2027-01-04T14:30
          30d | 7d | | 2026-12-05T14:30 | 2026-12-28T14:30
          2026-12-01 | 2026-12-15 | | 2026-12-01T00:00 | 2026-12-15T00:00
          2026-01 | 2027-01 | | 2026-01-01T00:00 | 2027-01-01T00:00
          | 2026-12-15 | | 2026-12-08T00:00 | 2026-12-15T00:00
          | 2028-01-01 | | 2026-12-28T14:30 | 2028-01-01T00:00
          2026-12-01 09:15 | 2026-12-01t10:00:00.000z | | 2026-12-01T09:15 | 2026-12-01T10:00
          2026-12-01T00:00+01:00 | | | 2026-11-30T23:00 | 2027-01-04T14:30
          | | last | 2026-12-01T00:00 | 2027-01-01T00:00
          | | This | 2027-01-01T00:00 | 2027-02-01T00:00
          | | 2024-02 | 2024-02-01T00:00 | 2024-03-01T00:00
          """)
  void readsAPeriodAsPeopleTypeIt(
      String since, String until, String month, String from, String to) {
    assertThat(periods.read(since, until, month))
        .isEqualTo(new Span(Instant.parse(from + ":00Z"), Instant.parse(to + ":00Z")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7 | | | --since must be a time ago such as 12h or 7d
          -7d | | | not "-7d"
          1d | 12/01/2026 | | --until must be a time ago
          %s | | | not "%s"
          2026-02-30 | | | there is no such date
          2026-12-01T25:00 | | | there is no such date
          999999d | | | --since is 999999d, which is more than
          7d | 30d | | --until (2026-12-05T14:30:00Z) is before --since (2026-12-28T14:30:00Z)
          2026-12-01 | 2026-12-01 | | give the next day as --until
          2027-02-01 | | | 2027-02-01T00:00:00Z, which is in the future
          | | 2027-02 | in the future
          | | 2026-13 | --month must be this, last or a month such as 2026-12
          7d | | last | --month goes with neither --since nor --until
          """)
  void saysWhatIsWrongWithOne(String since, String until, String month, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> periods.read(since, until, month))
        .withMessageContaining(cause);
  }
}
