package dev.berth.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.berth.kube.translate.PodTranslator;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodMutationTest {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final String NOW = "2030-01-01T00:00:00.000007Z";
  private static final String OF_A_JOB =
      "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, uid: j, controller: true}]";
  private static final String WITH_A_GPU =
      "spec: {schedulerName: berth, containers: [{resources: {requests: {nvidia.com/gpu: 1}}}]}";
  private static final String STAMP =
      "{op: add, path: /metadata/annotations/berth.dev~1admitted-at, value: '" + NOW + "'}";
  private static final String NAME = "{op: add, path: /spec/schedulerName, value: berth}";
  private static final String GATE =
      "{op: add, path: /spec/schedulingGates/-, value: {name: berth.dev/queue-limits}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "spec: {schedulerName: default-scheduler} | true | "
            + NAME
            + ", {op: add, path: /spec/schedulingGates, value: []}, "
            + GATE,
        "spec: {schedulerName: berth, schedulingGates: [{name: other}]} | true | " + GATE,
        "spec: {schedulerName: yunikorn, schedulingGates: [{name: other}]} | true | " + GATE,
        "spec: {} | false | " + NAME,
        WITH_A_GPU + ", metadata: {annotations: {a: b}, " + OF_A_JOB + "} | false | " + STAMP,
        WITH_A_GPU
            + ", metadata: {"
            + OF_A_JOB
            + "} | false | {op: add, path: /metadata/annotations, value: {}}, "
            + STAMP
      })
  void itAddsWhatIsMissing(String pod, boolean gates, String patch) throws IOException {
    assertThat(YAML.readTree(response("lab", pod, gates).get("patch").binaryValue()))
        .isEqualTo(YAML.readTree("[" + patch + "]"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "lab | spec: {schedulerName: berth, schedulingGates: [{name: berth.dev/queue-limits}]}",
        "lab | spec: {schedulerName: volcano}",
        "lab | spec: {nodeName: n1}",
        "lab | spec: {}, metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet}]}",
        "kube-system | spec: {}"
      })
  void itLeavesOtherPodsAlone(String namespace, String pod) throws IOException {
    assertThat(response(namespace, pod, true)).isEqualTo(YAML.readTree("{uid: u, allowed: true}"));
  }

  @Test
  void whatIsNoReviewIsRefused() {
    assertThatThrownBy(() -> mutation(true).answer(YAML.readTree("[]")))
        .hasMessage("request.uid is missing");
  }

  private static JsonNode response(String namespace, String pod, boolean gates) throws IOException {
    String review =
        "request: {uid: u, operation: CREATE, kind: {kind: Pod}, namespace: %s, object: {%s}}"
            .formatted(namespace, pod);
    return mutation(gates).answer(YAML.readTree(review)).join().get("response");
  }

  private static PodMutation mutation(boolean waits) {
    return new PodMutation(
        new PodTranslator(List.of("berth", "yunikorn"), List.of("kube-system")),
        (pod, dryRun) -> CompletableFuture.completedFuture(waits),
        InstantSource.fixed(Instant.parse(NOW)));
  }
}
