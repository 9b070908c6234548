package dev.berth.kube;

import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import org.junit.jupiter.api.Test;

/** Reclaims across the manual's example tree. */
@RealCluster
class TreeIT {
  /**
   *
   *
   * <pre>
   * ml 8, at most 9          science 4
   *   training 4, serving 4    genomics 4
   * </pre>
   */
  @Test
  void aChildReclaimsFromItsSiblingUnderAParentAtItsMaximumAndFromACousin(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createAll(FakeNode.racks(1, 3, node -> node.gpus(4)));
    kubectl.run("apply", "-f", "deploy/examples/tree");
    await()
        .untilAsserted(
            () ->
                assertThat(kubectl.run("get", "queues", "-o", "jsonpath={..summary.guarantee}"))
                    .isEqualToIgnoringWhitespace(
                        "%1$s=4 %1$s=8 %1$s=4 %1$s=4 %1$s=4".formatted(GPU)));
    Workload training = Workload.named("training", "sweep").gpus(1);
    Workload serving = Workload.named("serving", "model").gpus(1);
    Workload genomics = Workload.named("genomics", "align").gpus(1);

    cluster.create(training.deployment(10));
    cluster.awaitRunning(training, 9);
    assertThat(cluster.awaitEvent(training, "AtMaximum")).contains("queue ml may use 9");
    cluster.create(serving.job(2));

    // Three GPUs are free all along, but not under ml.
    cluster.awaitRunning(serving, 2);
    assertThat(cluster.history().of(training, TERMINATING)).hasSize(2);

    cluster.create(genomics.job(4));

    cluster.awaitRunning(genomics, 4);
    cluster.probe();
    assertThat(cluster.history().of(training, TERMINATING)).hasSize(3);
    assertThat(cluster.history().harmTo(serving)).isEmpty();
  }
}
