package dev.berth.core.explain;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Outcome;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueFiguresTest {
  private final Churn churn = new Churn(4);

  @Test
  void aPlacementHasTheFiguresOfItsOwnMoment() {
    assertThat(placeOne()).containsExactly("usage cpu=1", "guarantee cpu=16");

    churn.planner.putQueue(queue("owner", cpus(8), Resources.NONE));
    churn.deleteOldest(1);
    assertThat(placeOne()).containsExactly("usage cpu=1", "guarantee cpu=8");

    churn.planner.putQueue(queue("owner", cpus(8), cpus(9)));
    churn.deleteOldest(1);
    assertThat(placeOne()).containsExactly("usage cpu=1", "guarantee cpu=8", "maximum cpu=9");

    assertThat(placeOne()).containsExactly("usage cpu=2", "guarantee cpu=8", "maximum cpu=9");
  }

  private List<String> placeOne() {
    churn.submit("owner", 1, cpus(1), false);
    churn.runAfter(Duration.ofSeconds(1));
    return churn.planner.decisions().latest(Outcome.PLACED).orElseThrow().grounds().queue().stream()
        .map(Figure::toString)
        .toList();
  }
}
