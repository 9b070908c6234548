package dev.berth.kube.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.kube.actuator.PodGroupPhases.Group;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodGroupPhasesTest {
  private final List<Request> sent = new ArrayList<>();
  private Instant now = Instant.EPOCH;
  private final PodGroupPhases phases =
      new PodGroupPhases(
          request -> {
            sent.add(request);
            return new Answer(200, "");
          },
          () -> now,
          Set.of("kube-system"));

  @ParameterizedTest
  @CsvSource({
    "lab, kubeflow.org/v1, , 1",
    "lab, kubeflow.org/v1, Pending, 1",
    "lab, kubeflow.org/v1, Inqueue, 0",
    "lab, kubeflow.org/v1, Running, 0",
    "lab, batch.volcano.sh/v1alpha1, Pending, 0",
    "kube-system, kubeflow.org/v1, Pending, 0"
  })
  void onlyAGroupThatTheTrainingOperatorWaitsForIsWritten(
      String namespace, String owner, String phase, int writes) {
    phases.changed(null, group(namespace, "x", owner, phase));

    phases.write();

    assertThat(sent).hasSize(writes);
  }

  @Test
  void aWriteNamesItsVersionAndIsRepeatedUntilTheWatchShowsAnother() {
    Group pending = group("lab", "x", "kubeflow.org/v1", null);
    phases.changed(null, pending);
    phases.write();
    phases.write();
    assertThat(sent)
        .extracting(Request::body)
        .containsExactly(
            Map.of(
                "metadata", Map.of("uid", "u", "resourceVersion", "7"),
                "status", Map.of("phase", "Inqueue")));

    now = now.plusSeconds(30);
    phases.write();
    assertThat(sent).hasSize(2);

    phases.changed(pending, group("lab", "x", "kubeflow.org/v1", "Inqueue"));
    now = now.plusSeconds(30);
    phases.write();
    assertThat(sent).hasSize(2);
  }

  @Test
  void aBurstInOneNamespaceHoldsUpNoOther() {
    for (int i = 0; i < 20; i++) {
      phases.changed(null, group("busy", "x" + i, "kubeflow.org/v1", "Pending"));
    }
    phases.changed(null, group("lab", "x", "kubeflow.org/v1", "Pending"));

    phases.write();
    assertThat(sent).hasSize(17).anyMatch(request -> request.path().contains("/lab/"));

    phases.write();
    assertThat(sent).hasSize(21);
  }

  private Group group(String namespace, String name, String owner, String phase) {
    String yaml =
        """
        metadata: {namespace: %s, name: %s, uid: u, resourceVersion: "7", ownerReferences: [{apiVersion: %s}]}
        %s
        """
            .formatted(
                namespace, name, owner, phase == null ? "" : "status: {phase: " + phase + "}");
    return phases.read(Manifests.read(yaml, GenericKubernetesResource.class));
  }
}
