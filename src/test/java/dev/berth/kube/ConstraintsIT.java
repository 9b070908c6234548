package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.sandbox.FakeNode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of cardinality and isolation. */
@RealCluster
class ConstraintsIT {
  @Test
  void aGangKeepsItsRuleAndWaitsForTheNodeThatAnIsolatedPodHas(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createNodes(FakeNode.racks(2, 2, node -> node.cpu("8")));
    cluster.createNamespace("research");
    cluster.createNamespace("vision");
    kubectl.run("apply", "-f", "deploy/examples/queues.yaml");
    kubectl.run("apply", "-f", "deploy/examples/nodes/isolated.yaml");
    await().until(() -> nodesInUse(kubectl).size() == 1);
    await().until(() -> cluster.metrics().value("berth_isolated_nodes") == 1);

    kubectl.run("apply", "-f", "deploy/examples/nodes/two-per-rack.yaml");
    await().until(() -> kubectl.run("events", "-nresearch").contains("PodConstraints"));
    String member =
        kubectl.run(
            "get",
            "pods",
            "-nresearch",
            "-ljob-name=pairs",
            "-ojsonpath={.items[0].metadata.name}");
    assertThat(Cli.run(cluster, "why", "-nresearch", member.strip()).output())
        .contains("rack = 2 and node <= 1", "kept to another workload by berth.dev/isolated");
    assertThat(nodesInUse(kubectl)).hasSize(1);

    kubectl.run("delete", "pod", "-nresearch", "benchmark", "--grace-period=1");
    await().untilAsserted(() -> assertThat(nodesInUse(kubectl)).hasSize(4).doesNotHaveDuplicates());
  }

  private static List<String> nodesInUse(Kubectl kubectl) {
    return kubectl
        .run(
            "get", "pods", "-nresearch", "-ojsonpath={range .items[*]}{.spec.nodeName}{'\\n'}{end}")
        .lines()
        .filter(name -> !name.isBlank())
        .toList();
  }
}
