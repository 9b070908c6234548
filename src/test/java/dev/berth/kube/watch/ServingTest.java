package dev.berth.kube.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ServingTest {
  private final Serving serving = new Serving(() -> true, served -> {});

  @Test
  void atTheStartOneRefusalIsEnoughAndNoOtherFailureIs() {
    assertThat(IntStream.of(0, 401, 403, 404, 429, 503).filter(serving::isRefusedFor))
        .containsExactly(403, 404);
  }

  @Test
  void aKindThatWasListedOutlastsTheRefusalsOfAnApiServerThatRestarts() {
    serving.set(true);

    assertThat(
            IntStream.of(403, 403, 403, 403, 403, 0, 403, 403, 403).filter(serving::isRefusedFor))
        .isEmpty();
    assertThat(IntStream.range(0, 6).mapToObj(i -> serving.isRefusedFor(403)))
        .containsExactly(false, false, false, false, true, true);
  }

  @Test
  void aForbiddenKindIsAbsentIfDiscoveryLacksIt() {
    assertThat(serving.isAbsent(404)).isTrue();
    assertThat(serving.isAbsent(403)).isFalse();
    assertThat(new Serving(() -> false, served -> {}).isAbsent(403)).isTrue();
  }
}
