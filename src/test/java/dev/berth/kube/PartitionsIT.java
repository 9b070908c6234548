package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Pools of nodes, from kubectl to running pods. */
@RealCluster
class PartitionsIT {
  private static final String GPU = FakeNode.GPU;

  @Test
  void guestsMakeWayAndARelabelledNodeTakesItsUsageAlong(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createNodes(
        List.of(
            FakeNode.named("plain").gpus(2).build(),
            FakeNode.named("fast").gpus(2).label("pool", "fast").build(),
            FakeNode.named("secure").gpus(2).label("pool", "secure").build()));
    kubectl.run("apply", "-f", "deploy/examples/partitions");
    kubectl.run(
        "wait", "--for=condition=Ready", "bpart/fast", "bpart/secure", "queues.berth.dev/research");
    Workload guest = Workload.named("guest", "sweep").gpus(1);
    cluster.create(guest.deployment(6));
    assertThat(cluster.awaitRunning(guest, 4))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsExactlyInAnyOrder("plain", "plain", "fast", "fast");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .metrics()
                            .value("berth_partition_lent", "partition", "fast", "resource", GPU))
                    .isEqualTo(2));

    Workload owner = Workload.named("research", "train").gpus(2);
    assertThat(cluster.run(owner).getSpec().getNodeName()).isEqualTo("fast");
    assertThat(cluster.awaitEvent(guest, "Evicted"))
        .contains("a partition takes back the room that it lent");
    assertThat(cluster.running(guest)).hasSize(2);

    kubectl.run("label", "node", "fast", "pool=secure", "--overwrite");
    await()
        .untilAsserted(
            () ->
                assertThat(kubectl.run("get", "bpart"))
                    .containsPattern("fast +Lendable +True +0 ")
                    .containsPattern("secure +Exclusive +True +2 .*gpu=4 +- +\\S*gpu=2"));
    await()
        .untilAsserted(
            () ->
                assertThat(
                        kubectl.run(
                            "get",
                            "queues.berth.dev",
                            "research",
                            "-o",
                            "jsonpath={.status.partitions[?(@.name=='secure')].usage}"))
                    .contains("gpu\":\"2"));
    assertThat(cluster.history().harmTo(owner)).isEmpty();
  }

  @Test
  void aLabelOpensNoPartition(Cluster cluster) {
    cluster.createNodes(List.of(FakeNode.named("plain").build()));
    cluster.declare(BerthResource.partition("secure", "Exclusive"), BerthResource.queue("web"));
    cluster.create(FakeNode.named("secure").label("pool", "secure").build());
    Workload intruder = Workload.named("web", "intruder").label(Keys.PARTITION, "secure");
    cluster.create(intruder.pod());
    assertThat(cluster.awaitEvent(intruder, "PartitionForbidden")).contains("secure");

    cluster.declare(
        BerthResource.queue("web").with("partitions", List.of(Map.of("name", "secure"))));
    assertThat(cluster.awaitRunning(intruder, 1).get(0).getSpec().getNodeName())
        .isEqualTo("secure");
  }
}
