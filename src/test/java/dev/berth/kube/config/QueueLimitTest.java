package dev.berth.kube.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.spec.QueueSpec;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class QueueLimitTest {
  private static final int MOST = 3;

  @Test
  void theOldestAreInForceWhateverCameAndWent() {
    Random random = new Random(1);
    QueueLimit limit = new QueueLimit(MOST);
    Map<String, QueueSpec> declared = new HashMap<>();
    Map<String, QueueSpec> inForce = new HashMap<>();
    for (int step = 0; step < 5_000; step++) {
      String name = "q" + random.nextInt(7);
      QueueSpec queue = random.nextInt(3) == 0 ? null : queue(name, random.nextInt(4), step);
      declared.compute(name, (unused, old) -> queue);

      limit.set(name, queue, (changed, spec) -> inForce.compute(changed, (unused, old) -> spec));

      assertThat(inForce.values())
          .containsExactlyInAnyOrderElementsOf(
              declared.values().stream()
                  .sorted(Comparator.comparing(QueueSpec::createdAt).thenComparing(QueueSpec::name))
                  .limit(MOST)
                  .toList());
      assertThat(limit.excludes(name)).isEqualTo(queue != null && !inForce.containsKey(name));
    }
  }

  private static QueueSpec queue(String name, int createdAt, int version) {
    return new QueueSpec(
        name,
        Instant.ofEpochSecond(createdAt),
        List.of(),
        List.of(),
        Map.of(),
        Map.of(),
        version,
        EvictionTimes.Overrides.NONE);
  }
}
