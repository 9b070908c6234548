package dev.berth.kube.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.specs.Specs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LevelsInPolicyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          []                                                    | zone rack host
          [{name: hall, labels: [h]}, {name: block}]            | zone hall block rack host
          [{name: region}, {name: zone}, {name: host}]          | region zone rack host
          [{name: rack}, {name: shelf, labels: [s, t]}]         | zone rack shelf host
          """)
  void zoneRackAndHostAreFilledInAndTheListSurvivesTheStatus(String levels, String names) {
    Policy policy = withLevels(levels).value();

    assertThat(policy.topology().levels())
        .extracting(TopologyKeys.Level::name)
        .containsExactly(names.split(" "));
    assertThat(Specs.policy(Specs.spelledOut(policy))).isEqualTo(policy);
  }

  @Test
  void aDefaultLevelKeepsItsLabelsUnlessItIsGivenOthers() {
    TopologyKeys keys = withLevels("[{name: row, labels: [r]}, {name: block}]").value().topology();

    assertThat(keys.labelsOf("row")).containsExactly("r");
    assertThat(keys.labelsOf("block")).contains("cloud.google.com/gce-topology-block");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [{name: hall}]                  | gives no labels for hall
          [{name: block, labels: []}]     | gives no labels for block
          [{name: block}, {name: block}]  | lists block twice
          [{name: rack}, {name: zone}]    | zone before rack
          [{name: host}, {name: clique}]  | host last
          [{name: rack, labels: [r]}]     | belong in topology.rack
          [{labels: [r]}]                 | a name
          [{name: a.b/c, labels: [r]}]    | a name
          [null]                          | a name
          """)
  void aFaultyListSaysWhy(String levels, String problem) {
    assertThat(withLevels(levels).problem()).startsWith("topology.levels").contains(problem);
  }

  private static Declared<PolicyResource.Spec, Policy> withLevels(String levels) {
    String yaml =
        """
        apiVersion: berth.dev/v1alpha1
        kind: SchedulingPolicy
        metadata: {name: default, creationTimestamp: "2030-01-01T00:00:00Z"}
        spec: {topology: {levels: %s}}
        """
            .formatted(levels);
    return new PolicyKind()
        .read(new KubernetesSerialization().unmarshal(yaml, GenericKubernetesResource.class));
  }
}
