package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VolcanoImportTest {
  @TempDir Path directory;

  @Test
  void deservedAndCapabilityBecomeGuaranteeAndMaximum() {
    Imported imported = Imported.by("volcano", "deploy/examples/import/volcano.yaml");

    assertThat(imported.shares("nvidia.com/gpu", "24")).containsEntry("ml-prod", "6 to 8");
    assertThat(imported.queue("ml-prod", "/parent")).isEqualTo("'ml'");
    assertThat(imported.queue("ml-prod", "/priority")).isEqualTo("10");
    assertThat(imported.policy("/mappings/aliases"))
        .isEqualTo("[{'name':'ml.prod','queue':'ml-prod'}]");
  }

  @Test
  void withoutDeservedWeightsShareOutTheCluster() throws IOException {
    String file =
        file(
            queue("root", ""),
            queue("default", "parent: root"),
            queue("a", "weight: 3, reclaimable: false, capability: {cpu: 0, pods: 5}")
                + "status: {state: Closed}\n");
    Imported imported = Imported.by("volcano", file, "--resource=nvidia.com/gpu");

    assertThat(imported.queueNames()).containsExactly("a", "default");
    assertThat(imported.shares("nvidia.com/gpu", "8"))
        .containsEntry("a", "6")
        .containsEntry("default", "2");
    assertThat(imported.queue("a", "/max")).isEmpty();
    assertThat(imported.queue("a", "/evictable")).isEqualTo("false");
    assertThat(imported.queue("a", "/state")).isEqualTo("'Stopped'");
    assertThat(imported.report()).contains("Queue a: spec.capability.pods");
  }

  @Test
  void aDeviceClassGetsTheNameThatBerthCountsItUnder() throws IOException {
    Imported imported =
        Imported.by(
            "volcano",
            file(
                queue(
                    "a",
                    "deserved: {deviceclass/fpga.example.com: 1}, capability: {nvidia.com/gpu: 4,"
                        + " deviceclass/gpu.nvidia.com: 8, memory.deviceclass/gpu.nvidia.com:"
                        + " 1Gi}")));

    assertThat(imported.queue("a", "/max")).isEqualTo("{'nvidia.com/gpu':'12'}");
    assertThat(imported.queue("a", "/guarantee"))
        .isEqualTo("{'deviceclass.resource.kubernetes.io/fpga.example.com':'1'}");
    assertThat(imported.report()).contains("not their capacities", "memory.deviceclass");
  }

  @Test
  void aParentThatIsNotReclaimableLeavesItsChildrenFreeToBorrow() throws IOException {
    Imported imported =
        Imported.by(
            "volcano",
            file(
                queue("org", "reclaimable: false"),
                queue("a", "parent: org"),
                queue("b", "parent: org, reclaimable: false")));

    assertThat(Stream.of("org", "a", "b").map(name -> imported.queue(name, "/evictable")))
        .containsExactly("", "", "false");
  }

  @Test
  void theHierarchyInAnnotationsBecomesParents() throws IOException {
    Imported imported =
        Imported.by(
            "volcano",
            file(
                placed("prod", "eng/prod", "1/3"),
                placed("dev", "eng/dev", "1/1"),
                placed("sci", "sci", "4")));

    assertThat(imported.shares("cpu", "100"))
        .containsEntry("eng", "20")
        .containsEntry("prod", "15")
        .containsEntry("sci", "80");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          allocate                   | proportion | Disabled | 2w
          allocate, reclaim          | capacity   | Observe  | 4
          allocate, preempt, reclaim | capacity   | Enforce  | 4
          """)
  void theSchedulersConfigurationDecides(String actions, String plugin, String mode, String cpu)
      throws IOException {
    String config =
        """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: scheduler}
        data:
          volcano-scheduler.conf: |
            actions: "%s"
            tiers: [{plugins: [{name: %s}, {name: sla}]}]
        """
            .formatted(actions, plugin);
    Imported imported =
        Imported.by("volcano", file(config, queue("a", "weight: 2, deserved: {cpu: 4}")));

    assertThat(imported.policy("/eviction/mode")).isEqualTo("'" + mode + "'");
    assertThat(imported.queue("a", "/guarantee/cpu")).isEqualTo("'" + cpu + "'");
    assertThat(imported.report()).contains("volcano-scheduler.conf: sla");
  }

  @ParameterizedTest
  @CsvSource({
    "parent: gone, which is not in the input",
    "weight: much, must be a whole number",
    "parent: a, cycle"
  })
  void badInputIsRefusedWithItsCause(String spec, String cause) throws IOException {
    Cli run = Cli.run("import", "volcano", file(queue("a", spec)));

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).contains(cause);
  }

  private static String placed(String name, String path, String weights) {
    return queue(
        "%s, annotations: {volcano.sh/hierarchy: root/%s, volcano.sh/hierarchy-weights: 1/%s}"
            .formatted(name, path, weights),
        "");
  }

  private static String queue(String name, String spec) {
    return "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: %s}\nspec: {%s}\n"
        .formatted(name, spec);
  }

  private String file(String... objects) throws IOException {
    return Files.writeString(directory.resolve("volcano.yaml"), String.join("---\n", objects))
        .toString();
  }
}
