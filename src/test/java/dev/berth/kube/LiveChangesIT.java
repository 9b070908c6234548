package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import org.junit.jupiter.api.Test;

@RealCluster
class LiveChangesIT {
  private Kubectl kubectl;

  @Test
  void aRunningJobMovesOutOfAStoppedQueueAndARefusedMoveOutlastsARestart(Cluster cluster) {
    kubectl = new Kubectl(cluster);
    cluster.create(FakeNode.named("n1").build());
    kubectl.apply("Queue", "old", "namespaces: [lab]");
    kubectl.apply("Queue", "new", "submitters: {namespaces: [lab]}");
    kubectl.apply("Queue", "small", "submitters: {namespaces: [lab]}, max: {cpu: 1}");
    Workload train = Workload.named("lab", "train").cpu("1");
    cluster.create(train.job(2));
    var uids =
        cluster.awaitRunning(train, 2).stream().map(it -> it.getMetadata().getUid()).toList();

    kubectl.apply("Queue", "old", "namespaces: [lab], state: Stopped");
    awaitStatus("old", "conditions[?(@.type=='Drained')].reason", "Draining");
    Workload late = Workload.named("lab", "late").cpu("1");
    cluster.create(late.pod());
    cluster.awaitRefused(late, 1, "berth: its queue is stopped");

    moveTo("new");
    awaitStatus("new", "boundPods", "2");
    awaitStatus("old", "conditions[?(@.type=='Drained')].status", "True");

    moveTo("small");
    assertThat(cluster.awaitEvent(train, "MoveRefused"))
        .contains("stays in queue new", "may use 1");
    await()
        .until(
            () ->
                cluster.pods(train).stream()
                    .allMatch(it -> it.getMetadata().getAnnotations().containsValue("new>small")));
    cluster.berth().restart();
    kubectl.apply("Queue", "new", "submitters: {namespaces: [lab]}, maxPriority: 1");
    awaitStatus("new", "appliedSpec.maxPriority", "1");
    awaitStatus("new", "boundPods", "2");
    assertThat(cluster.running(train))
        .extracting(it -> it.getMetadata().getUid())
        .containsExactlyInAnyOrderElementsOf(uids);
  }

  private void moveTo(String queue) {
    kubectl.run(
        "label",
        "pods",
        "-n",
        "lab",
        "-l",
        "job-name=train",
        "--overwrite",
        "berth.dev/queue=" + queue);
  }

  private void awaitStatus(String queue, String field, String value) {
    await()
        .untilAsserted(
            () ->
                assertThat(
                        kubectl.run("get", "bq", queue, "-o", "jsonpath={.status." + field + "}"))
                    .isEqualTo(value));
  }
}
