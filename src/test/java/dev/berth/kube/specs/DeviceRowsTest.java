package dev.berth.kube.specs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.policy.Policy;
import dev.berth.kube.config.Declared;
import dev.berth.kube.config.PolicyKind;
import dev.berth.kube.resources.PolicyResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceRowsTest {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  @Test
  void theRowsSurviveTheStatus() {
    String own = "deviceclass.resource.kubernetes.io/gpu.amd.com";
    Policy policy =
        withDevices(
                "[{class: mig, countsAs: example.com/mig}, {class: gpu.amd.com, countsAs: "
                    + own
                    + "}]")
            .value();

    assertThat(policy.devices()).isEqualTo(Map.of("mig", "example.com/mig", "gpu.amd.com", own));
    assertThat(Specs.policy(Specs.spelledOut(policy))).isEqualTo(policy);
    assertThat(YAML.asJson(Specs.spelledOut(policy))).contains("\"class\":\"mig\"");
    assertThat(withDevices("[]").value()).isEqualTo(Policy.DEFAULT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [null]                                                    | [0].class is missing
          [{countsAs: a.b/c}]                                       | [0].class is missing
          [{class: a}]                                              | [0].countsAs is missing
          [{class: nvidia.com/gpu, countsAs: a.b/c}]                | cannot be the name of a DeviceClass
          [{class: a, countsAs: a.b/c}, {class: a, countsAs: a.b/d}] | [1].class is a, which is listed twice
          [{class: a, countsAs: gpu}]                               | extended resource
          [{class: a, countsAs: cpu}]                               | extended resource
          [{class: a, countsAs: a/b/c}]                             | extended resource
          [{class: a, countsAs: kubernetes.io/gpu}]                 | extended resource
          [{class: a, countsAs: requests.nvidia.com/gpu}]           | extended resource
          """)
  void aFaultyListSaysWhy(String rows, String problem) {
    assertThat(withDevices(rows).problem()).startsWith("devices[").contains(problem);
  }

  @Test
  void theListHasABound() {
    String rows =
        IntStream.range(0, 257)
            .mapToObj("{class: c%d, countsAs: a.b/c}"::formatted)
            .toList()
            .toString();

    assertThat(withDevices(rows).problem()).isEqualTo("devices has 257 rows, and may have 256");
  }

  private static Declared<PolicyResource.Spec, Policy> withDevices(String rows) {
    String yaml =
        """
        apiVersion: berth.dev/v1alpha1
        kind: SchedulingPolicy
        metadata: {name: default, creationTimestamp: "2030-01-01T00:00:00Z"}
        spec: {devices: %s}
        """
            .formatted(rows);
    return new PolicyKind().read(YAML.unmarshal(yaml, GenericKubernetesResource.class));
  }
}
