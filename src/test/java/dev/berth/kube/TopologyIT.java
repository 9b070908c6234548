package dev.berth.kube;

import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.workload.Index;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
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

  /** Racks a and b would hold six pods, but not three pairs. */
  @Test
  void theExampleJobsSegmentsEachShareARackInTheFewestBlocks(Cluster cluster) {
    cluster.createNodes(
        List.of(
            inBlock("a", "x", 3),
            inBlock("b", "x", 3),
            inBlock("c", "y", 2),
            inBlock("d", "y", 4)));
    cluster.createNamespace("lab");

    String example = "deploy/examples/topology/segments.yaml";
    await()
        .untilAsserted(
            () ->
                assertThat(
                        Cli.run(cluster, "what-if", "-n", "lab", "-f", example, "-ojson").output())
                    .contains("\"c\"", "\"d\"")
                    .doesNotContain("\"a\"", "\"b\""));

    new Kubectl(cluster).run("apply", "-n", "lab", "-f", example);

    await().untilAsserted(() -> assertThat(nodesByIndex(cluster)).isIn("ccdddd", "ddddcc"));
    assertThat(Cli.run(cluster, "workloads", "-n", "lab", "-ojson").output())
        .contains("segmentSize", "segmentWithin");
  }

  @Test
  void kueuesSlicesAreSegments(Cluster cluster) {
    cluster.createNodes(List.of(inBlock("a", "x", 3), inBlock("b", "x", 3)));
    Workload sliced =
        Workload.named("lab", "sliced")
            .gpus(1)
            .gang(4)
            .annotation("kueue.x-k8s.io/podset-slice-size", "2")
            .annotation("kueue.x-k8s.io/podset-slice-required-topology", "kubernetes.io/hostname");

    cluster.create(sliced.indexedJob(4));

    await().untilAsserted(() -> assertThat(nodesByIndex(cluster)).isIn("aabb", "bbaa"));
  }

  @Test
  void aJobKeepsToTheDomainThatItRequiresOfKueue(Cluster cluster) {
    cluster.createNodes(List.of(inBlock("a", "x", 2), inBlock("b", "x", 2)));
    Workload job =
        Workload.named("lab", "required")
            .gpus(1)
            .annotation("kueue.x-k8s.io/podset-required-topology", "kubernetes.io/hostname");

    cluster.create(job.job(3));

    cluster.awaitRunning(job, 2);
    cluster.probe();
    assertThat(cluster.running(job))
        .extracting(pod -> pod.getSpec().getNodeName())
        .isIn(List.of("a", "a"), List.of("b", "b"));
  }

  /** By name, index 10 comes before index 2. */
  @Test
  void neighbouringIndexesOfAnyGangGetNeighbouringNodes(Cluster cluster) {
    cluster.createNodes(List.of(inBlock("a", "x", 4), inBlock("b", "y", 4), inBlock("c", "x", 4)));

    cluster.create(Workload.named("lab", "ring").gpus(1).gang(12).indexedJob(12));

    await()
        .untilAsserted(
            () ->
                assertThat(nodesByIndex(cluster))
                    .matches("(a{4}c{4}|c{4}a{4})b{4}|b{4}(a{4}c{4}|c{4}a{4})"));
  }

  private static String nodesByIndex(Cluster cluster) {
    return cluster.client().pods().inNamespace("lab").list().getItems().stream()
        .sorted(
            Comparator.comparing(
                pod -> Integer.valueOf(pod.getMetadata().getLabels().get(Index.OF_A_JOB))))
        .map(pod -> pod.getSpec().getNodeName())
        .collect(Collectors.joining());
  }

  private static Node inBlock(String name, String block, int gpus) {
    return FakeNode.named(name).rack(name).label("berth.dev/block", block).gpus(gpus).build();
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
