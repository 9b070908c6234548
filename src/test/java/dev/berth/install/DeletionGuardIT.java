package dev.berth.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.junit.jupiter.api.Test;

@RealCluster
class DeletionGuardIT {
  @Test
  void aQueueWithRunningPodsIsDeletedOnlyOnPurpose(Cluster cluster) {
    Tools tools = new Tools(cluster.sandbox());
    cluster.create(FakeNode.named("n1").build());
    cluster.declare(
        BerthResource.queue("lab"), BerthResource.queue("idle"), BerthResource.queue("kept"));
    Workload work = Workload.named("lab", "work").cpu("1");
    cluster.createAll(work.pods(2));
    cluster.run(Workload.named("kept", "work").cpu("1"));

    try (Release release = Release.in(cluster)) {
      release.install();
      await().until(() -> tryDeleting("lab", cluster).contains("queue lab still has 2 running"));
      await().until(() -> tryDeleting("kept", cluster).contains("queue kept still has 1 running"));
      tools.kubectl("delete", "queue", "idle").succeeded();

      tools.kubectl("annotate", "queue", "lab", "berth.dev/allow-deletion=true").succeeded();
      tools.kubectl("delete", "queue", "lab").succeeded();

      assertThat(cluster.awaitEvent(work, "QueueLost")).contains("charged to queue default");
      assertThat(cluster.running(work)).hasSize(2);
    }
    await().until(() -> tryDeleting("kept", cluster).isEmpty());
  }

  /** The refusal, if there is one. */
  private static String tryDeleting(String queue, Cluster cluster) {
    try {
      cluster.client().resource(BerthResource.queue(queue).build()).dryRun().delete();
      return "";
    } catch (KubernetesClientException refusal) {
      return refusal.getMessage();
    }
  }
}
