package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Nodes that a pod must not use, and nodes that it uses last. */
@RealCluster
class AvoidedNodesIT {
  private static final String FLAKY = "rack-1-node-1";

  /** Strikes are kept by the node's name, and other tests use the same names. */
  @BeforeEach
  @AfterEach
  void forgetStrikes(Cluster cluster) {
    cluster.restartWithNoPast();
  }

  @Test
  void theExampleKeepsToItsLimitsAndTakesTheFlakyNodeLast(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createNodes(FakeNode.racks(2, 2, node -> node.cpu("8")));
    kubectl.run("apply", "-f", "deploy/examples/nodes/flaky-policy.yaml");
    kubectl.run("wait", "--for=condition=Ready", "schedulingpolicy/default");
    for (String ready : List.of("False", "True", "Unknown", "True")) {
      setReady(kubectl, ready);
    }
    await().until(() -> cluster.metrics().value("berth_flaky_nodes") == 1);
    assertThat(cluster.metrics().value("berth_node_dropouts_total")).isGreaterThanOrEqualTo(2);
    assertThat(Cli.run(cluster, "nodes").output()).contains("FLAKY-UNTIL");
    // The node controller's taint is gone once a pod can start there.
    cluster.run(Workload.named("lab", "pinned").onlyOn(FLAKY));
    assertThat(Cli.run(cluster, "why", "-nlab", "pinned").output()).contains("flaky node " + FLAKY);

    // kube-scheduler's own scores choose for this pod, so only filter can keep it away.
    Pod wishful = cluster.run(Workload.named("lab", "wishful").preferring(FLAKY));
    assertThat(wishful.getSpec().getNodeName()).isNotEqualTo(FLAKY);

    cluster.createNamespace("research");
    kubectl.run("apply", "-f", "deploy/examples/nodes/one-per-node.yaml");
    await()
        .untilAsserted(
            () ->
                assertThat(kubectl.run("events", "-nresearch"))
                    .contains("TooBig", "berth.dev/max-per-node", "berth.dev/excluded"));
    await().until(() -> kubectl.run("get", "pods", "-nresearch", "-oname").lines().count() == 3);
    kubectl.run(
        "annotate",
        "pods",
        "-nresearch",
        "-ljob-name=shards",
        "--overwrite",
        "berth.dev/excluded=rack-2-node-2");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        kubectl
                            .run(
                                "get", "pods", "-nresearch", "-ojsonpath={.items[*].spec.nodeName}")
                            .strip()
                            .split(" "))
                    .containsExactlyInAnyOrder(FLAKY, "rack-1-node-2", "rack-2-node-1"));
  }

  private static void setReady(Kubectl kubectl, String status) {
    kubectl.run(
        "patch",
        "node",
        FLAKY,
        "--subresource=status",
        "-p",
        "{\"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"" + status + "\"}]}}");
  }
}
