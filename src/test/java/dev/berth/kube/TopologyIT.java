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
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;
import org.junit.jupiter.api.Test;

@RealCluster
class TopologyIT {
  /** Hall a has the roomiest rack and the youngest borrower, but only hall b can hold the gang. */
  @Test
  void theExampleGangClearsOneDomainOfThePolicysOwnLevel(Cluster cluster) {
    cluster.createNodes(List.of(inHall("a1", 3), inHall("b1", 2), inHall("b2", 2)));
    cluster.createNamespace("halls");
    cluster.declare(BerthResource.queue("halls").guarantee(GPU, 4));
    Workload inTheWay = Workload.named("guest", "in-the-way").gpus(2).onlyOn("b1");
    Workload elsewhere = Workload.named("guest", "elsewhere").gpus(2).onlyOn("a1");
    cluster.run(inTheWay);
    cluster.run(elsewhere);
    Kubectl kubectl = new Kubectl(cluster);

    kubectl.run("apply", "-n", "halls", "-f", "deploy/examples/topology/halls.yaml");

    await()
        .untilAsserted(
            () ->
                assertThat(cluster.client().pods().inNamespace("halls").list().getItems())
                    .extracting(pod -> pod.getSpec().getNodeName())
                    .containsExactlyInAnyOrder("b1", "b1", "b2", "b2"));
    assertThat(cluster.history().harmTo(inTheWay)).isNotEmpty();
    assertThat(cluster.history().harmTo(elsewhere)).isEmpty();
    await()
        .untilAsserted(
            () -> {
              assertThat(cluster.metrics().value("berth_topology_domains", "level", "hall"))
                  .isEqualTo(2);
              assertThat(Cli.run(cluster, "nodes", "-owide").output())
                  .contains("LEVELS", "hall=a", "hall=b");
            });
  }

  @Test
  void theLowestOfAwsFourLayersIsTheRack(Cluster cluster) {
    cluster.createNodes(List.of(onLeaf("a", "1"), onLeaf("b", "2"), onLeaf("c", "2")));
    Workload gang = Workload.named("guest", "gang").gpus(1).gang(2);

    cluster.createAll(gang.pods(2));

    assertThat(cluster.awaitRunning(gang, 2))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsExactlyInAnyOrder("b", "c");
  }

  private static Node onLeaf(String name, String leaf) {
    String layer = "topology.k8s.aws/network-node-layer-";
    return FakeNode.named(name)
        .label(layer + 1, "nn-top")
        .label(layer + 2, "nn-middle")
        .label(layer + 3, "nn-low")
        .label(layer + 4, "nn-" + leaf)
        .gpus(1)
        .build();
  }

  private static Node inHall(String name, int gpus) {
    return FakeNode.named(name)
        .rack(name)
        .label("example.com/hall", name.substring(0, 1))
        .gpus(gpus)
        .build();
  }
}
