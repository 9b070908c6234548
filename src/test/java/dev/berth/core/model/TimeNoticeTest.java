package dev.berth.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.disruption.TimeNotice;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeNoticeTest {
  private static final Instant START = Instant.parse("2027-01-04T09:00:00Z");
  private static final Duration LIMIT = Duration.ofHours(36);
  private static final TimeNotice WARNING =
      new TimeNotice("lab", "1d12h", START, START.plus(LIMIT), null);
  private static final TimeNotice END = WARNING.ended(WARNING.endsAt().plusSeconds(30));

  @Test
  void aNewLeaderReadsWhatWasWritten() {
    assertThat(END.message())
        .isEqualTo(
            "Berth ended this pod at 2027-01-05T21:00:00Z, because queue lab has limits.maxRuntime"
                + " 1d12h, counted from 2027-01-04T09:00:00Z; it has until 2027-01-05T21:00:30Z to"
                + " stop");
    assertThat(TimeNotice.read(END.message())).isEqualTo(END);
    assertThat(TimeNotice.read(WARNING.message())).isEqualTo(WARNING);
  }

  @ParameterizedTest
  @CsvSource({"Berth, Somebody", "2027-01-04, Monday", "2027-01-05, +999999999-01-05"})
  void otherTextIsNoNotice(String part, String replacement) {
    assertThat(TimeNotice.read(END.message().replace(part, replacement))).isNull();
  }

  @Test
  void onlyAPodThatIsEndedReadsAsTerminating() {
    PodStatus running = PodStatus.running("n", START);

    assertThat(running.with(WARNING).isLive()).isTrue();
    assertThat(running.with(END).deletionDeadline()).isEqualTo(END.goneBy());
    assertThat(running.deletedBy(START).with(END).deletionDeadline()).isEqualTo(START);
  }
}
