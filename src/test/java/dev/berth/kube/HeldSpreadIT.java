package dev.berth.kube;

import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import java.util.List;
import org.junit.jupiter.api.Test;

@RealCluster
class HeldSpreadIT {
  @Test
  void aVictimsReplacementLeavesTheAskerItsPlaceInTheSpread(Cluster cluster) {
    cluster.createNodes(
        List.of(
            FakeNode.named("small").zone("a").cpu("2").build(),
            FakeNode.named("large").zone("a").cpu("4").build(),
            FakeNode.named("tiny").zone("b").cpu("1").build()));
    cluster.declare(queue("spread").guarantee("cpu", 7));
    cluster.createPriorityClass("urgent", 100);
    Workload victim =
        Workload.named("spread", "victim")
            .label("tier", "web")
            .cpu("1")
            .onlyOn("small")
            .stopAfter("3s");
    Workload asker =
        Workload.named("spread", "asker")
            .label("tier", "web")
            .cpu("4")
            .priorityClass("urgent")
            .spec(
                pod ->
                    pod.addNewTopologySpreadConstraint()
                        .withMaxSkew(1)
                        .withTopologyKey("topology.kubernetes.io/zone")
                        .withWhenUnsatisfiable("DoNotSchedule")
                        .withNewLabelSelector()
                        .addToMatchLabels("tier", "web")
                        .endLabelSelector()
                        .endTopologySpreadConstraint());
    String first = cluster.deploy(victim, 1).get(0).getMetadata().getName();

    assertThat(cluster.run(asker).getSpec().getNodeName()).isEqualTo("large");

    cluster.awaitRunning(victim, 1);
    assertThat(cluster.history().harmTo(victim)).extracting(it -> it.name()).containsOnly(first);
  }
}
