package dev.berth.kube.proposal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.core.model.keys.Frameworks;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.manifest.UnknownFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EssentialsTest {
  private static final String FILE =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: keys}
      stringData: {SECRET: SECRET}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: p
        annotations: {kubectl.kubernetes.io/last-applied-configuration: SECRET, berth.dev/within: rack}
      spec:
        initContainers: {env: SECRET}
        containers:
        - name: main
          image: SECRET
          command: [SECRET]
          args: [SECRET]
          env: [{name: SECRET, value: SECRET}]
          livenessProbe: {exec: {command: [SECRET]}}
          resources: {requests: {cpu: 0.5}}
        volumes: [{name: v, secret: {secretName: SECRET}}]
      status: {message: SECRET}
      """;

  private final String sent =
      Essentials.toSend(ManifestReader.read("app.yaml", FILE.getBytes(UTF_8)));

  @Test
  void onlyWhatSchedulingNeedsIsSent() {
    assertThat(sent).doesNotContain("SECRET").contains("berth.dev/within", "0.5");
  }

  @Test
  void aGangsSizeForAnotherSchedulerIsSent() {
    byte[] forKueue = FILE.replace("berth.dev/within", Frameworks.KUEUE_SIZE).getBytes(UTF_8);

    assertThat(Essentials.toSend(ManifestReader.read("app.yaml", forKueue)))
        .contains(Frameworks.KUEUE_SIZE);
  }

  @Test
  void anUnknownFieldIsSentWithoutItsValueAndThenRefused() {
    byte[] slipped =
        FILE.replace("{exec:", "{exce:").replace("{env: SECRET}", "[]").getBytes(UTF_8);

    String body = Essentials.toSend(ManifestReader.read("app.yaml", slipped));

    assertThat(body).doesNotContain("SECRET");
    assertThatThrownBy(
            () ->
                ProposalReader.read(
                    ManifestReader.read("body", body.getBytes(UTF_8)),
                    "default",
                    Admission.withoutCluster(),
                    any -> {}))
        .hasMessage(
            "app.yaml:19: Pod p: there is no field spec.containers[0].livenessProbe.exce. Did you mean exec?");
  }

  @Test
  void aValueThatYamlSplitsAtACommaIsRefusedBeforeSending() {
    byte[] split = FILE.replace("value: SECRET", "value: a,SECRET").getBytes(UTF_8);

    assertThatThrownBy(() -> Essentials.toSend(ManifestReader.read("app.yaml", split)))
        .hasMessageContaining("there is no field spec.containers[0].env[0].SECRET");
  }

  @Test
  void noShippedExampleHasAFieldThatIsTakenForUnknown() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("deploy"))) {
      List<Manifest> manifests =
          files
              .filter(
                  file -> file.toString().matches("deploy/(berth|examples/(?!import).*)\\.yaml"))
              .flatMap(file -> ManifestReader.read(file).stream())
              .toList();

      assertThat(manifests)
          .extracting(Manifest::kind)
          .contains("Deployment", "Reservation", "Partition");
      assertThat(manifests)
          .flatMap(Kind::unknownFieldsOf)
          .extracting(UnknownFields.Field::pointer)
          .isEmpty();
    }
  }

  @Test
  void whatIsReceivedStillKnowsItsFileAndLines() {
    List<Manifest> received = ManifestReader.read("body", sent.getBytes(UTF_8));

    assertThat(Essentials.inItsFile(received.get(1)).remark("/spec/containers/0/resources", "here"))
        .isEqualTo("app.yaml:20: Pod p: here");
  }
}
