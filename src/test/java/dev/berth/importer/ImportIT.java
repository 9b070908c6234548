package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.Map;
import org.junit.jupiter.api.Test;

@RealCluster
class ImportIT {
  private static final String NAMESPACES = "--namespaces=deploy/examples/import/namespaces.yaml";

  @Test
  void theApiServerAcceptsWhatTheGuidesImport(Cluster cluster) {
    String site = "--site=deploy/examples/import/yarn-site.xml";
    Imported.by("yarn", "deploy/examples/import/capacity-scheduler.xml", site, NAMESPACES)
        .dryRunOn(cluster);
    Imported.by("storm", "deploy/examples/import/storm.yaml", NAMESPACES).dryRunOn(cluster);
  }

  @Test
  void aJobWithOnlyKueuesLabelRunsInItsQueueAndFallsBackToTheNextFlavor(Cluster cluster) {
    cluster.createNamespace("robotics");
    cluster.createNodes(FakeNode.racks(3, 2, node -> node.gpus(4)));
    Imported.by("kueue", "deploy/examples/import/kueue.yaml").applyTo(cluster);
    cluster.probe();
    Workload train = Workload.named("robotics", "train").gpus(4);
    Job job = train.job(4);
    job.getMetadata().setLabels(Map.of("kueue.x-k8s.io/queue-name", "batch"));

    cluster.create(job);

    cluster.awaitRunning(train, 3);
    awaitFigure(cluster, "robotics", "boundPods", 3);
    awaitFigure(cluster, "robotics", "waitingPods", 1);
    assertThat(cluster.running(train))
        .extracting(pod -> pod.getSpec().getNodeName().substring(0, "rack-1".length()))
        .containsExactlyInAnyOrder("rack-1", "rack-2", "rack-2");
  }

  @Test
  void aJobWithOnlyVolcanosAnnotationRunsInItsRenamedQueue(Cluster cluster) {
    cluster.createNamespace("lab");
    cluster.createNodes(FakeNode.racks(1, 3, node -> node.gpus(4)));
    Imported.by("volcano", "deploy/examples/import/volcano.yaml").applyTo(cluster);
    cluster.probe();
    Job job = Workload.named("lab", "train").gpus(4).job(3);
    job.getMetadata().setAnnotations(Map.of("scheduling.volcano.sh/queue-name", "ml.prod"));

    cluster.create(job);

    awaitFigure(cluster, "ml-prod", "boundPods", 2);
    awaitFigure(cluster, "ml-prod", "waitingPods", 1);
  }

  private static void awaitFigure(Cluster cluster, String queue, String field, int expected) {
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.get(BerthResource.queue(queue)).<Object>get("status", field))
                    .isEqualTo(expected));
  }
}
