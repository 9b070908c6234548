package dev.berth.kube.translate;

import static dev.berth.core.Facts.cpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.model.workload.PodOptions;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerAnnotationsTest {
  private static final ExpectedPods THREE =
      new ExpectedPods(3, cpus(2).plus(Resources.of(Resources.MEMORY, 1536L << 20)));
  private static final String TASK_GROUPS = "yunikorn.apache.org/task-groups";

  private static PodOptions read(Map<String, String> annotations) {
    PodBuilder pod =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace("lab")
            .withName("driver")
            .withUid("driver")
            .withCreationTimestamp("2030-01-01T00:00:00Z")
            .withAnnotations(annotations)
            .endMetadata()
            .withNewSpec()
            .endSpec();
    return PodOptions.parse(
        new PodTranslator(List.of("berth"), List.of()).translate(pod.build()).annotations());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cpu=2,memory=1.5Gi",
        " memory = 1536Mi, cpu=2000m,",
        "cpu: 2\r\nmemory: 1.5Gi\r\n"
      })
  void requestsMayBeTypedInSeveralWays(String text) {
    assertThat(read(Map.of(Keys.WORKERS, "3", Keys.WORKER_REQUESTS, text)).workers())
        .isEqualTo(THREE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2",
        "cpu=two",
        "cpu=-1",
        "cpu=1,cpu=2",
        "cpu=1m,cpu=2m",
        "memory=4GB",
        "cpu=1e999999"
      })
  void requestsThatCannotBeReadAreQuoted(String text) {
    PodOptions options = read(Map.of(Keys.WORKERS, "3", Keys.WORKER_REQUESTS, text));

    assertThat(options.workers()).isNull();
    assertThat(options.problem().detail()).contains(Keys.WORKER_REQUESTS + " is \"" + text + "\"");
  }

  @Test
  void oneKeyNeedsTheOther() {
    assertThat(read(Map.of(Keys.WORKERS, "3")).problem().detail()).contains(Keys.WORKER_REQUESTS);
    assertThat(read(Map.of(Keys.WORKER_REQUESTS, "cpu=1")).problem().detail())
        .contains(Keys.WORKERS);
  }

  @Test
  void theOtherTaskGroupIsTheWorkers() {
    String groups =
        """
        [{"name": "spark-driver", "minMember": 1, "minResource": {"cpu": "1"}},
         {"name": "spark-executor", "minMember": 3, "minResource": {"cpu": 2, "memory": "1536Mi"}}]
        """;

    assertThat(
            read(Map.of(TASK_GROUPS, groups, "yunikorn.apache.org/task-group-name", "spark-driver"))
                .workers())
        .isEqualTo(THREE);
    assertThat(read(Map.of(TASK_GROUPS, groups)).workers()).isNull();
    assertThat(read(Map.of(TASK_GROUPS, "[{")).problem()).isNull();
  }

  @Test
  void palantirsKeysGiveTheLeastNumberOfExecutors() {
    Map<String, String> keys =
        new HashMap<>(
            Map.of(
                "spark-executor-count",
                "3",
                "spark-executor-cpu",
                "2",
                "spark-executor-mem",
                "1536Mi"));
    assertThat(read(keys).workers()).isEqualTo(THREE);

    keys.put("spark-dynamic-allocation-enabled", "true");
    keys.put("spark-dynamic-allocation-min-executor-count", "1");
    assertThat(read(keys).workers()).isEqualTo(new ExpectedPods(1, THREE.requests()));
  }
}
