package dev.berth.kube;

import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A slip in a manifest fails safe. */
@RealCluster
class SlipsIT {
  @Test
  void anInvalidQueueHoldsItsNewPodsAndARestartChangesNothing(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(16).build());
    Workload earlier = Workload.named("lab", "earlier").gpus(1);
    Workload large = Workload.named("lab", "large").gpus(8);
    Workload small = Workload.named("lab", "small").gpus(1);
    Workload annotated =
        Workload.named("lab", "annotated").gpus(1).annotation("berth.dev/queue", "open");
    cluster.run(earlier);
    cluster.declare(
        BerthResource.queue("lab").max(GPU, 2).guarantee("gpu", 8),
        BerthResource.queue("open").with("submitters", "namespaces", List.of("lab")));

    cluster.create(large.pod());
    cluster.run(annotated);

    assertThat(cluster.awaitEvent(large, "QueueInvalid"))
        .contains("Queue lab", "guarantee names \"gpu\"");
    await()
        .until(
            () ->
                cluster
                    .running(annotated)
                    .get(0)
                    .getMetadata()
                    .getAnnotations()
                    .containsKey("berth.dev/either-place"));

    cluster.berth().restart();
    cluster.create(small.pod());
    cluster.awaitRefused(small, 1, "its Queue is invalid");
    assertThat(Cli.run(cluster, "queues", "open", "-ojson").json().get("runningPods").asInt())
        .isOne();

    cluster.declare(BerthResource.queue("lab").max(GPU, 2).guarantee(GPU, 2));
    cluster.awaitRunning(small, 1);
    cluster.awaitEvent(large, "AboveMaximum");
    assertThat(cluster.running(earlier)).hasSize(1);
  }

  @Test
  void aResourceThatNoNodeOffersIsNamedWithTheNearest(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(8).build());
    String warning =
        "max names nvidia.com/gpus, which no node offers (the nearest that one does is nvidia.com/gpu)";

    cluster.declare(BerthResource.queue("lab").max("nvidia.com/gpus", 2));

    Kubectl kubectl = new Kubectl(cluster);
    kubectl.run("wait", "queue/lab", "--for=condition=UnknownResource");
    assertThat(kubectl.run("describe", "queue", "lab")).contains(warning);
    await().untilAsserted(() -> assertThat(Cli.run(cluster, "queues").err()).contains(warning));
  }

  @Test
  void aGangsSizeOnTheJobItselfStartsNoPodUntilItIsRemoved(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(1).build());
    Workload train = Workload.named("lab", "train").gpus(1);

    cluster.create(
        train
            .job(2)
            .edit()
            .editMetadata()
            .addToAnnotations("berth.dev/min-pods", "2")
            .endMetadata()
            .build());

    assertThat(cluster.awaitEvent(train, "InvalidAnnotation"))
        .contains("berth.dev/min-pods is on Job train itself, but belongs in its pod template");
    assertThat(cluster.running(train)).isEmpty();
    new Kubectl(cluster).run("annotate", "-n", "lab", "job", "train", "berth.dev/min-pods-");
    cluster.awaitRunning(train, 1);
  }

  @Test
  void aKeyWorksAsALabelAndANearMissWaits(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(3).build());
    Workload gang = Workload.named("lab", "gang").gpus(2).label("berth.dev/min-pods", "2");
    Workload camel = Workload.named("lab", "camel").annotation("berth.dev/minPods", "2");
    Workload domain = Workload.named("lab", "domain").annotation("berth.io/min-pods", "2");

    cluster.create(gang.job(2), camel.pod(), domain.pod());

    cluster.awaitEvent(gang, "TooBig");
    for (Workload slip : List.of(camel, domain)) {
      assertThat(cluster.awaitEvent(slip, "InvalidAnnotation"))
          .contains("is probably meant to be berth.dev/min-pods");
    }
    assertThat(cluster.running(gang)).isEmpty();
    cluster.create(FakeNode.named("n2").gpus(3).build());
    cluster.awaitRunning(gang, 2);
    new Kubectl(cluster).run("annotate", "-n", "lab", "pod", "camel", "berth.dev/minPods-");
    cluster.awaitRunning(camel, 1);
  }
}
