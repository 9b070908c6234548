package dev.berth.kube.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EventRemediesTest {
  private static final WaitNotice FULL = new WaitNotice(Reason.NO_ROOM, "full", "a hint", false);

  private long nanos;
  private int searches;

  /** Each search takes 300 ms. */
  private final EventRemedies remedies =
      new EventRemedies(
          () -> {
            searches++;
            nanos += Duration.ofMillis(300).toNanos();
            return Optional.empty();
          },
          () -> nanos);

  @Test
  void aBacklogGetsAFortiethOfTheTimeAndLeavesAnotherNamespaceItsTurn() throws Exception {
    for (int second = 0; second < 1_200; second++) {
      nanos = Math.max(nanos, Duration.ofSeconds(second).toNanos());
      remedies.check(new PodRef("backlog", "p", "p"), FULL);
    }
    int ofTheBacklog = searches;
    remedies.check(new PodRef("other", "p", "p"), FULL);

    assertThat(ofTheBacklog).isBetween(100, 105);
    assertThat(searches).isEqualTo(ofTheBacklog + 1);
  }

  @Test
  void manyNamespacesTogetherGetATwentieth() throws Exception {
    for (int second = 0; second < 1_200; second++) {
      nanos = Math.max(nanos, Duration.ofSeconds(second).toNanos());
      remedies.check(new PodRef("team-" + second, "p", "p"), FULL);
    }

    assertThat(searches).isBetween(200, 210);
  }
}
