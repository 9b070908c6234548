package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory.Change;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.StandInAutoscaler;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What an autoscaler sees of waiting pods, and what becomes of the nodes that it adds. */
@RealCluster
class AutoscalersIT {
  private static final String CLUSTER_AUTOSCALER =
      "cluster-autoscaler.kubernetes.io/scale-down-disabled";
  private static final String KARPENTER = "karpenter.sh/do-not-disrupt";
  private static final String MARKER = "berth.dev/scale-down-marks";

  private final Workload gang = Workload.named("research", "solver");
  private final Workload small = Workload.named("research", "small").cpu("2");
  private final AtomicInteger smallPods = new AtomicInteger();

  /** The pool has just the nodes that the gang needs, so one small pod on any would stop it. */
  @Test
  void aGangStartsWholeOnAPoolThatGrowsFromZeroAlthoughSmallPodsKeepArriving(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    StandInAutoscaler autoscaler = new StandInAutoscaler(cluster, 8, 3);
    kubectl.run("apply", "-f", "deploy/examples/autoscalers/policy.yaml");
    // This one is older than the gang, and so outranks it.
    cluster.create(small.pod());
    kubectl.run("wait", "--for=condition=Ready", "schedulingpolicy/default");
    kubectl.run("apply", "-f", "deploy/examples/autoscalers/gang-job.yaml");
    awaitVisible(cluster, gang, 3, "NoMatchingNode");

    grow(cluster, autoscaler, () -> autoscaler.readyNodes() == 1);
    await().until(() -> annotationsOf(cluster, "pool-1").containsKey(MARKER));
    assertThat(annotationsOf(cluster, "pool-1"))
        .containsEntry(CLUSTER_AUTOSCALER, "true")
        .containsEntry(KARPENTER, "true");
    awaitVisible(cluster, gang, 3, "TooBig");
    assertThat(Cli.run(cluster, "why", "-nresearch", "small").output())
        .contains("NodesHeld", "solver");
    String member = cluster.waiting(gang).get(0).getMetadata().getName();
    assertThat(Cli.run(cluster, "why", "-nresearch", member).output())
        .contains("1 node is held for it");
    await().until(() -> cluster.metrics().value("berth_held_nodes", "cause", "arrival") == 1);

    cluster.berth().restart();
    grow(cluster, autoscaler, () -> cluster.running(gang).size() == 3);

    assertThat(cluster.history().of(small, Change.BOUND)).isEmpty();
    assertThat(cluster.history().harmTo(gang)).isEmpty();
    assertThat(smallPods).hasValueGreaterThan(5);
    await()
        .untilAsserted(
            () ->
                assertThat(List.of("pool-1", "pool-2", "pool-3"))
                    .allSatisfy(
                        node ->
                            assertThat(annotationsOf(cluster, node))
                                .doesNotContainKeys(CLUSTER_AUTOSCALER, KARPENTER, MARKER)));
  }

  @Test
  void podsThatLackOnlyRoomAreUnschedulableAndNotNominated(Cluster cluster) {
    cluster.createNodes(List.of(FakeNode.named("a").build(), FakeNode.named("b").build()));
    cluster.createPriorityClass("urgent", 1_000);
    cluster.run(Workload.named("default", "filler").cpu("8").priorityClass("urgent"));
    Workload halfFits = Workload.named("default", "half-fits").cpu("8").gang(2);
    Workload otherPool = Workload.named("default", "other-pool").onlyOn("absent");
    Workload gpu = Workload.named("default", "gpu").gpus(1);

    cluster.createAll(halfFits.pods(2));
    cluster.create(otherPool.pod(), gpu.pod());

    awaitVisible(cluster, halfFits, 2, "NoRoom");
    awaitVisible(cluster, otherPool, 1, "NoMatchingNode");
    awaitVisible(cluster, gpu, 1, "TooBig");
  }

  @Test
  void aNewLeaderRemovesOnlyTheMarksThatBerthAdded(Cluster cluster) {
    cluster.createNodes(List.of(FakeNode.named("left-over").build()));
    cluster.berth().kill();
    new Kubectl(cluster)
        .run(
            "annotate",
            "node/left-over",
            KARPENTER + "=true",
            CLUSTER_AUTOSCALER + "=true",
            "example.com/owner=ops",
            MARKER + "=" + CLUSTER_AUTOSCALER + ",example.com/owner");

    cluster.berth().start();

    await()
        .untilAsserted(
            () ->
                assertThat(annotationsOf(cluster, "left-over"))
                    .doesNotContainKeys(MARKER, CLUSTER_AUTOSCALER)
                    .containsKeys(KARPENTER, "example.com/owner"));
  }

  /** Creation times have whole seconds, and no real node comes in the second that it is ordered. */
  private void grow(Cluster cluster, StandInAutoscaler autoscaler, Callable<Boolean> done) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofSeconds(1))
        .until(
            () -> {
              cluster.create(small.pod("small-" + smallPods.incrementAndGet()));
              autoscaler.step();
              return done.call();
            });
  }

  private static void awaitVisible(Cluster cluster, Workload workload, int pods, String reason) {
    await()
        .untilAsserted(
            () -> {
              List<Pod> waiting = cluster.waiting(workload);
              assertThat(waiting).hasSize(pods).allMatch(StandInAutoscaler::isVisible);
              Pod pod = waiting.get(0);
              String namespace = "-n" + pod.getMetadata().getNamespace();
              assertThat(Cli.run(cluster, "why", namespace, pod.getMetadata().getName()).output())
                  .contains(reason);
            });
  }

  private static Map<String, String> annotationsOf(Cluster cluster, String name) {
    var node = cluster.client().nodes().withName(name).get();
    return node == null ? Map.of() : node.getMetadata().getAnnotations();
  }
}
