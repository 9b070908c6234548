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
import org.junit.jupiter.api.Test;

/** A gang of four whole nodes, among small jobs that take each GPU that comes free. */
@RealCluster
class StarvationIT {
  private static final String EXAMPLES = "deploy/examples/starvation/";

  @Test
  void nodesAreHeldAsTheyDrainAndBackfillThatOverrunsIsEvicted(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createNodes(FakeNode.racks(2, 4, node -> node.cpu("8").gpus(8)));
    kubectl.run("apply", "-f", EXAMPLES + "policy.yaml");
    kubectl.run("wait", "--for=condition=Ready", "schedulingpolicy/default");
    cluster.deploy(Workload.named("research", "service").gpus(8), 4);
    Workload blockers =
        Workload.named("research", "blocker")
            .gpus(5)
            .spec(spec -> spec.withActiveDeadlineSeconds(600L));
    cluster.createAll(blockers.pods(4));
    List<Pod> blocking = cluster.awaitRunning(blockers, 4);
    kubectl.run("apply", "-f", EXAMPLES + "gang.yaml");
    await().until(() -> podsOf("pretrain", "Pending", kubectl).size() == 4);

    Pod overtaker = overtakeUntilNodesAreHeld(cluster);
    assertThat(
            Cli.run(cluster, "why", "-nresearch", podsOf("pretrain", "Pending", kubectl).get(0))
                .output())
        .contains("4 nodes are held for it");
    Workload small = Workload.named("research", "small").gpus(1);
    cluster.createAll(small.pods(2));
    cluster.awaitRefused(small, 2, "held for a unit that waits ahead of it");

    kubectl.run("apply", "-f", EXAMPLES + "backfill.yaml");
    Workload late =
        Workload.named("research", "late").gpus(1).annotation("berth.dev/expected-runtime", "1s");
    cluster.run(late);
    for (String job : List.of("evaluate", "convert")) {
      await().until(() -> podsOf(job, "Running", kubectl).size() == 1);
    }

    kubectl.run("delete", "-f", EXAMPLES + "backfill.yaml");
    cluster.client().resourceList(blocking).delete();
    cluster.client().resource(overtaker).delete();
    await().until(() -> podsOf("pretrain", "Running", kubectl).size() == 4);
    assertThat(kubectl.run("events", "-nresearch")).contains("backfill has outlived");
    assertThat(cluster.running(late)).isEmpty();
    assertThat(cluster.waiting(small)).hasSize(2);
    await().until(() -> cluster.metrics().value("berth_held_nodes", "cause", "starvation") == 0);
  }

  /** Should it be created in the same second as the gang, its name ranks it lower. */
  private static Pod overtakeUntilNodesAreHeld(Cluster cluster) {
    Workload overtaker =
        Workload.named("research", "sweep")
            .gpus(1)
            .spec(spec -> spec.withActiveDeadlineSeconds(300L));
    Pod pod = cluster.run(overtaker);
    await().until(() -> cluster.metrics().value("berth_held_nodes", "cause", "starvation") == 4);
    return pod;
  }

  private static List<String> podsOf(String job, String phase, Kubectl kubectl) {
    return kubectl
        .run(
            "get",
            "pods",
            "-nresearch",
            "-ljob-name=" + job,
            "--field-selector=status.phase=" + phase,
            "-oname")
        .lines()
        .map(name -> name.substring("pod/".length()))
        .toList();
  }
}
