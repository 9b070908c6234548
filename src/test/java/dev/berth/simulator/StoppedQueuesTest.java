package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StoppedQueuesTest {
  @Test
  void everyPromiseHoldsWhileQueuesAreStoppedAndStarted() {
    List<View> runs =
        LongStream.range(0, 20)
            .mapToObj(seed -> RandomCluster.play(seed, Set.of(RandomCluster.Extra.STOPS)))
            .toList();

    assertThat(runs)
        .filteredOn(
            run -> run.decisions().stream().anyMatch(it -> it.reason() == Reason.QUEUE_STOPPED))
        .hasSizeGreaterThan(5);
  }
}
