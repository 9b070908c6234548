package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.sandbox.FakeNode;
import org.junit.jupiter.api.Test;

@RealCluster
class ExamplesIT {
  @Test
  void theExamplesRunAsWritten(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createAll(FakeNode.racks(3, 2, node -> node.gpus(4)));

    kubectl.run("apply", "-f", "deploy/examples/queues.yaml");
    kubectl.run("apply", "-f", "deploy/examples");

    kubectl.run(
        "wait",
        "--for=condition=Ready",
        "queue/research",
        "queue/vision",
        "schedulingpolicy/default");
    await()
        .untilAsserted(
            () -> {
              assertThat(runningIn("research", kubectl)).hasLineCount(4);
              assertThat(runningIn("vision", kubectl)).hasLineCount(3);
            });
    assertThat(kubectl.run("events", "-A")).doesNotContain("UnknownAnnotation");
  }

  @Test
  void theDevicesOfSlicesCountUnderTheMaximums(Cluster cluster) {
    assumeTrue(cluster.sandbox().hasDevices(), "this version has no Dynamic Resource Allocation");
    Kubectl kubectl = new Kubectl(cluster);

    kubectl.run("apply", "-f", "deploy/examples/devices/driver.yaml");
    kubectl.run("apply", "-f", "deploy/examples/devices/queue.yaml");
    kubectl.run("wait", "--for=condition=Ready", "queue/speech");
    kubectl.run("apply", "-f", "deploy/examples/devices");

    await()
        .untilAsserted(
            () -> {
              assertThat(runningIn("speech", kubectl).lines())
                  .hasSize(3)
                  .containsOnlyOnce("pod/notebook");
              assertThat(kubectl.run("events", "-n", "speech")).contains("AtMaximum");
              assertThat(kubectl.run("get", "queue/speech", "-o", "jsonpath={.status.usage}"))
                  .contains("\"nvidia.com/gpu\":\"2\"", "kubernetes.io/mig.nvidia.com\":\"1\"");
            });
    assertThat(kubectl.run("get", "queue/speech", "-o", "jsonpath={.status.conditions}"))
        .doesNotContain("NoNodeOffersIt");
    assertThat(
            kubectl.run(
                "get",
                "pod/notebook",
                "-n",
                "speech",
                "-o",
                "jsonpath={.status.resourceClaimStatuses}"))
        .as("once the kubelet has reported")
        .contains("notebook-");
  }

  private static String runningIn(String namespace, Kubectl kubectl) {
    return kubectl.run(
        "get", "pods", "-n", namespace, "--field-selector=status.phase=Running", "-o", "name");
  }
}
