package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AccessPromisesTest {
  @Test
  void everyPromiseHoldsWhileAccessAndMappingsChange() {
    List<View> runs =
        LongStream.range(0, 20)
            .mapToObj(
                seed ->
                    RandomCluster.play(
                        seed,
                        Set.of(RandomCluster.Extra.ACCESS),
                        RandomCluster.Feature.GUARANTEES,
                        RandomCluster.Feature.QUEUE_CHANGES))
            .toList();

    assertThat(runs.stream().filter(run -> !run.evictions().isEmpty())).hasSizeGreaterThan(5);
  }
}
