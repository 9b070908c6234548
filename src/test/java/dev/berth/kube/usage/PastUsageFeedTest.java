package dev.berth.kube.usage;

import static dev.berth.core.history.MadeUpTotals.borrowing;
import static dev.berth.core.history.MadeUpTotals.gpusOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.history.MadeUpTotals;
import dev.berth.core.history.PastUsage;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.usage.UsageSource;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PastUsageFeedTest {
  private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

  private final MadeUpTotals totals = new MadeUpTotals();
  private final List<PastUsage> handed = new ArrayList<>();
  private Instant now = NOON;
  private boolean down;
  private final PastUsageFeed feed =
      new PastUsageFeed(
          (period, reader) -> {
            if (down) {
              throw new UsageSource.Unavailable("the store is down", new IOException());
            }
            return totals.read(period, reader);
          },
          () -> now,
          handed::add);

  private void pollFor(int seconds) {
    for (int i = 0; i < seconds; i++) {
      feed.feedIfDue();
      now = now.plusSeconds(1);
    }
  }

  @Test
  void handsOverOneFigureAPeriodWithWhatWasCountedBackAfterTheFirst() {
    pollFor(1);
    totals.add(NOON.minus(Duration.ofHours(6)), 1, gpusOf("a"), borrowing(8));
    pollFor(600);

    assertThat(handed)
        .extracting(PastUsage::asOf)
        .containsExactly(NOON, NOON.plusSeconds(30), NOON.plusSeconds(300), NOON.plusSeconds(600));
    assertThat(handed).extracting(past -> past.slices().size()).containsExactly(0, 1, 1, 1);
  }

  @Test
  void onlyTheOrderHistoryWaitsForTheFirstReading() {
    assertThat(feed.readyFor(Policy.Order.GUARANTEE)).isDone();
    assertThat(feed.readyFor(Policy.Order.HISTORY)).isNotDone();

    pollFor(1);

    assertThat(feed.readyFor(Policy.Order.HISTORY)).isDone();
  }

  @Test
  void aStoreThatIsDownHoldsNothingUpAndIsAskedAgain() {
    down = true;
    pollFor(10);
    assertThat(feed.readyFor(Policy.Order.HISTORY)).isDone();
    assertThat(handed).isEmpty();

    down = false;
    pollFor(30);

    assertThat(handed).hasSize(1);
  }
}
