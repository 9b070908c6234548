package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStrategy;
import io.fabric8.kubernetes.api.model.apps.RollingUpdateDeployment;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The real controllers replace pods in a queue that uses its whole guarantee. */
@RealCluster
class RollingUpdateIT {
  @Test
  void aRollingUpdateGoesThroughInAQueueAtItsGuaranteeBesideAJobAndAStatefulSet(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(1, 5, node -> node.gpus(1)));
    cluster.declare(queue("lab").guarantee(GPU, 4));
    List<Workload> all =
        List.of(named("batch").gpus(1), named("store").gpus(1), named("web").gpus(1));
    cluster.create(all.get(0).job(1), all.get(1).statefulSet(1));
    cluster.deploy(all.get(2), 2);
    cluster.awaitRunning(all.get(0), 1);
    cluster.awaitRunning(all.get(1), 1);

    cluster.client().resource(named("web").gpus(1).label("version", "2").deployment(2)).update();

    awaitVersions(cluster, all.get(2), "2", "2");
    cluster.awaitRunning(all.get(0), 1);
    cluster.awaitRunning(all.get(1), 1);
    all.forEach(workload -> assertThat(cluster.history().of(workload, DISRUPTED)).isEmpty());
  }

  /** There is no room for a surge, and a borrower waits for whatever an old pod gives up. */
  @Test
  void rollingUpdatesAtTheGuaranteeGoThroughInAFullClusterToo(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(1, 4, node -> node.gpus(1)));
    cluster.declare(queue("lab").guarantee(GPU, 4));
    Workload batch = named("batch").gpus(1);
    Workload store = named("store").gpus(1);
    Workload web = named("web").gpus(1);
    cluster.create(batch.job(1), store.statefulSet(1));
    cluster.deploy(web, 2);
    cluster.awaitRunning(batch, 1);
    cluster.awaitRunning(store, 1);
    Workload guest = Workload.named("guest", "eager").gpus(1);
    cluster.create(guest.deployment(2));
    cluster.awaitEvent(guest, "NoRoom");
    Deployment next = web.label("version", "2").deployment(2);
    next.getSpec()
        .setStrategy(
            new DeploymentStrategy(
                new RollingUpdateDeployment(new IntOrString(1), new IntOrString(1)),
                "RollingUpdate"));

    cluster.client().resource(next).update();
    cluster.client().resource(store.label("version", "2").statefulSet(1)).update();

    awaitVersions(cluster, web, "2", "2");
    awaitVersions(cluster, store, "2");
    cluster.awaitRunning(batch, 1);
    for (Workload own : List.of(batch, store, web)) {
      assertThat(cluster.history().of(own, DISRUPTED)).isEmpty();
    }
  }

  private static void awaitVersions(Cluster cluster, Workload workload, String... versions) {
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.running(workload))
                    .extracting((Pod pod) -> pod.getMetadata().getLabels().get("version"))
                    .containsExactly(versions));
  }

  private static Workload named(String name) {
    return Workload.named("lab", name);
  }
}
