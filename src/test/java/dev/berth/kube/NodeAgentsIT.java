package dev.berth.kube;

import static dev.berth.cluster.BerthResource.partition;
import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.DaemonSetBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import org.junit.jupiter.api.Test;

@RealCluster
class NodeAgentsIT {
  private final Workload agent =
      Workload.named("agents", "logs").cpu("1").priorityClass("system-node-critical");

  @Test
  void anAgentStaysWhileATenantsDaemonSetGivesItsGpuBack(Cluster cluster) {
    cluster.createNodes(List.of(FakeNode.named("n1").cpu("8").gpus(1).build()));
    cluster.declare(queue("owner").guarantee("cpu", 8).guarantee(FakeNode.GPU, 1));
    Workload squatter =
        Workload.named("tenant", "squat").gpus(1).priorityClass("system-node-critical");
    cluster.create(daemonSetOf(agent), daemonSetOf(squatter));
    cluster.awaitRunning(agent, 1);
    cluster.awaitRunning(squatter, 1);

    cluster.run(Workload.named("owner", "train").gpus(1));
    Workload whole = Workload.named("owner", "whole").cpu("8");
    cluster.create(whole.pod());

    cluster.awaitEvent(whole, "NoRoom");
    assertThat(Cli.run(cluster, "why", "-nowner", "whole").output())
        .contains("agents of their nodes");
    assertThat(cluster.history().harmTo(agent)).isEmpty();
  }

  @Test
  void anAgentStartsOnANodeOfAnExclusivePartition(Cluster cluster) {
    cluster.createNodes(
        List.of(
            FakeNode.named("plain").cpu("8").build(),
            FakeNode.named("apart").cpu("8").label("pool", "secure").build()));
    cluster.declare(partition("secure", "Exclusive"));

    cluster.create(daemonSetOf(agent));

    cluster.awaitRunning(agent, 2);
  }

  private static DaemonSet daemonSetOf(Workload workload) {
    Deployment like = workload.deployment(1);
    return new DaemonSetBuilder()
        .withMetadata(like.getMetadata())
        .withNewSpec()
        .withSelector(like.getSpec().getSelector())
        .withTemplate(like.getSpec().getTemplate())
        .endSpec()
        .build();
  }
}
