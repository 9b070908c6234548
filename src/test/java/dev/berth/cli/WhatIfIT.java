package dev.berth.cli;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.Admission;
import dev.berth.kube.proposal.Essentials;
import dev.berth.kube.proposal.ProposalReader;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@RealCluster
class WhatIfIT {
  private static final String GPU = "nvidia.com/gpu";

  @TempDir Path directory;

  /** The Job gives only limits, and can evict in its own queue only through its PriorityClass. */
  @Test
  void theAnswerIsWhatThenHappensAndAskingChangesNothing(Cluster cluster) throws IOException {
    cluster.createNodes(FakeNode.racks(2, 2, node -> node.gpus(4)));
    cluster.declare(queue("lab").guarantee(GPU, 16));
    cluster.createPriorityClass("urgent", 100);
    Workload serving = Workload.named("lab", "serving").gpus(2);
    Workload training = Workload.named("lab", "training").gpus(4).gang(2).priorityClass("urgent");
    cluster.deploy(serving, 7);
    cluster.probe();
    Job job = training.job(2);
    job.getSpec().getTemplate().getSpec().getContainers().get(0).getResources().setRequests(null);
    job.getSpec().getTemplate().getMetadata().getLabels().put("berth.dev/colour", "red");
    String file = save(cluster, job);

    JsonNode answer = Cli.run(cluster, "what-if", "-f", file, "-o", "json").json();
    String text = Cli.run(cluster, "what-if", "-f", file).output();

    assertThat(text)
        .startsWith("Job lab/training would run 2 pods in queue lab within")
        .contains("3 pods would be evicted.", "Priority")
        .contains("Warning: lab/training: Berth does not know, and ignores, berth.dev/colour");
    cluster.probe();
    assertThat(cluster.history().harmTo(serving)).isEmpty();

    cluster.create(job);
    assertThat(cluster.awaitEvent(training, "UnknownAnnotation"))
        .isEqualTo(answer.at("/warnings/0/message").asText());

    assertThat(cluster.awaitRunning(training, 2))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsExactlyInAnyOrderElementsOf(
            answer.at("/workloads/0/nodes").findValuesAsText("node"));
    cluster.probe();
    assertThat(cluster.history().of(serving, TERMINATING))
        .extracting(PodHistory.Entry::name)
        .containsExactlyInAnyOrderElementsOf(answer.at("/evictions").findValuesAsText("pod"));
    assertThat(Cli.run(cluster, "what-if", "-f", save(cluster, serving.deployment(4))).output())
        .contains("It exists: 4 pods would stay, and 3 would be deleted.");
  }

  /** A time in a pod's condition would have kube-scheduler try the pod whenever it changed. */
  @Test
  void theFirstWhyGivesTheExpectedStartWhichNoPodOrEventHas(Cluster cluster) throws IOException {
    cluster.createNodes(List.of(FakeNode.named("only").gpus(4).build()));
    Workload second =
        Workload.named("lab", "second").gpus(4).annotation(Keys.EXPECTED_RUNTIME, "1d");
    Workload third = Workload.named("lab", "third").gpus(4);
    Pod first =
        cluster.run(Workload.named("lab", "first").gpus(4).annotation(Keys.EXPECTED_RUNTIME, "2h"));
    cluster.create(second.job(1), third.job(1));
    cluster.awaitEvent(second, "NoRoom");
    cluster.awaitEvent(third, "NoRoom");

    String why = Cli.run(cluster, "why", "job/third", "-n=lab").output();

    Instant expected = Instant.parse(first.getStatus().getStartTime()).plus(Duration.ofHours(26));
    assertThat(why)
        .contains("Expected start: in 26h, at " + expected + ". It waits for pod lab/second-");
    assertThat(
            Cli.run(cluster, "workloads", "-n=lab", "-o=json")
                .json()
                .findValuesAsText("expectedStart"))
        .containsExactly(expected.minus(Duration.ofDays(1)).toString(), expected.toString());
    Job fourth = Workload.named("lab", "fourth").gpus(4).job(1);
    assertThat(Cli.run(cluster, "what-if", "-f", save(cluster, fourth)).output())
        .containsPattern("Expected start: unknown. .* lab/third-.*, which declares no end.");
    cluster.probe();
    Pod waiting = cluster.waiting(third).get(0);
    assertThat(
            cluster
                .client()
                .getKubernetesSerialization()
                .asJson(List.of(waiting, cluster.eventsAbout(waiting))))
        .contains("NoRoom")
        .doesNotContain(
            expected.toString().substring(0, "2030-01-01T00".length()), "xpected start", "26h");
  }

  @Test
  void aFieldIsRefusedUnlessTheApiServerHasIt(Cluster cluster) {
    Admission real = Admission.of(cluster.client(), Admission.withoutCluster().pods());
    Admission newer =
        new Admission(
            real.pods(),
            real.priorityClasses(),
            version -> {
              JsonNode document = real.openApi().apply(version);
              document
                  .withObject("/components/schemas/io.k8s.api.core.v1.EnvVar/properties")
                  .putObject("novel");
              return document;
            });
    String spec = "spec: {containers: [{name: c, env: [{name: A, novel: x}]}]}";

    for (String yaml :
        List.of(
            "{apiVersion: v1, kind: Pod, metadata: {name: p}, %s}".formatted(spec),
            "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {%s}}}"
                .formatted(spec))) {
      String sent =
          Essentials.toSend(ManifestReader.read("app.yaml", ("--- " + yaml).getBytes(UTF_8)));
      List<Manifest> manifests = ManifestReader.read("body", sent.getBytes(UTF_8));

      assertThatThrownBy(() -> ProposalReader.read(manifests, "lab", real, any -> {}))
          .hasMessageContainingAll("there is no field", "containers[0].env[0].novel");
      assertThat(ProposalReader.read(manifests, "lab", newer, any -> {}).notes())
          .anyMatch(note -> note.contains("containers[0].env[0].novel is ignored"));
    }
  }

  /** As an editor on Windows would. */
  private String save(Cluster cluster, HasMetadata object) throws IOException {
    String yaml = cluster.client().getKubernetesSerialization().asYaml(object);
    return Files.writeString(directory.resolve("app.yaml"), "\uFEFF" + yaml.replace("\n", "\r\n"))
        .toString();
  }
}
