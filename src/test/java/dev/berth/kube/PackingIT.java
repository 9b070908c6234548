package dev.berth.kube;

import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import java.util.List;
import org.junit.jupiter.api.Test;

@RealCluster
class PackingIT {
  @Test
  void theExamplesServersLeaveAWholeNodeForItsTrainer(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(1, 2, node -> node.gpus(4)));

    new Kubectl(cluster)
        .run("apply", "-ndefault", "-f", "deploy/examples/packing/servers-and-trainer.yaml");

    cluster.awaitRunning(Workload.named("default", "servers"), 3);
    cluster.awaitRunning(Workload.named("default", "trainer"), 1);
    await().until(() -> cluster.metrics().value("berth_fragmented_devices", "resource", GPU) == 1);
  }

  @Test
  void replicasOfOneGpuLeaveWholeNodesFree(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(4, 8, node -> node.gpus(8)));
    Workload servers = Workload.named("default", "replicas").gpus(1);
    cluster.create(servers.deployment(32));

    assertThat(
            cluster.awaitRunning(servers, 32).stream()
                .map(pod -> pod.getSpec().getNodeName())
                .distinct())
        .hasSize(4);
    cluster.run(Workload.named("default", "whole-node").gpus(8));
    assertThat(cluster.history().harmTo(servers)).isEmpty();
  }

  @Test
  void twoReplicasAreStillInTwoRacksAfterARollout(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(2, 1, node -> node.gpus(4)));
    Workload servers = Workload.named("default", "rolled").gpus(1);
    List<String> old =
        cluster.deploy(servers, 2).stream().map(pod -> pod.getMetadata().getName()).toList();

    new Kubectl(cluster).run("rollout", "restart", "-ndefault", "deployment/rolled");

    await()
        .untilAsserted(
            () ->
                assertThat(cluster.running(servers))
                    .hasSize(2)
                    .noneMatch(pod -> old.contains(pod.getMetadata().getName())));
    assertThat(cluster.racksOf(servers)).hasSize(2);
  }

  @Test
  void aPodPassesOverTheNodeWhereItWouldStrandAGpuAndWhySaysSo(Cluster cluster) {
    cluster.createNodes(
        List.of(
            FakeNode.named("small").cpu("8").gpus(2).build(),
            FakeNode.named("large").cpu("64").gpus(8).build()));
    Workload hungry = Workload.named("lab", "hungry").cpu("7").gpus(1);

    assertThat(cluster.run(hungry).getSpec().getNodeName()).isEqualTo("large");
    assertThat(Cli.run(cluster, "why", "-nlab", "hungry").output())
        .contains("keeps enough cpu and memory");

    cluster.run(Workload.named("lab", "pinned").cpu("7").gpus(1).onlyOn("small"));
    await().until(() -> cluster.metrics().value("berth_stranded_devices", "resource", GPU) == 1);
  }
}
