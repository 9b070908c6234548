package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Smaller pods that keep coming do not starve the one that ranks first. */
@RealCluster
class FirstInRankIT {
  private final AtomicInteger submitted = new AtomicInteger();
  private Cluster cluster;

  @BeforeEach
  void holdRoomAfterOneSecond(Cluster cluster) {
    this.cluster = cluster;
    cluster.declare(policy().with("starvation", "after", "1s"));
  }

  @Test
  void roomUnderAMaximumIsHeldForAnOlderLargerPod() {
    cluster.create(FakeNode.named("n1").cpu("32").build());
    cluster.declare(queue("lab").max("cpu", 10));
    Workload small = Workload.named("lab", "small").cpu("3");
    Workload large = Workload.named("lab", "large").cpu("5");
    cluster.create(next(small), next(small), next(small));
    cluster.awaitRunning(small, 3);
    cluster.create(large.pod());
    cluster.awaitEvent(large, "AtMaximum");

    await("a small pod to wait with LimitHeld").until(() -> replaceOneUntilHeld(small));
    cluster.kubelet().finish(cluster.awaitRunning(small, 2).get(0));

    cluster.history().await(large, BOUND);
    assertThat(cluster.history().peakUsage("lab", "cpu")).isLessThanOrEqualTo(10);
  }

  @Test
  void aGangThatNeedsThreeOfFourNodesGetsThemAsTheyDrain() {
    cluster.createNodes(FakeNode.racks(1, 4, node -> node.gpus(8)));
    Workload blocker = Workload.named("lab", "blocker").gpus(5);
    Workload gang = Workload.named("lab", "pretrain").gpus(8).gang(3);
    Workload rival = Workload.named("lab", "rival").gpus(5);
    cluster.createAll(blocker.pods(4));
    List<Pod> blocking = cluster.awaitRunning(blocker, 4);
    cluster.create(gang.job(3));
    cluster.awaitEvent(gang, "NoRoom");
    Pod overtaker = cluster.run(Workload.named("lab", "sweep").gpus(1));
    await("three held nodes")
        .until(() -> cluster.metrics().value("berth_held_nodes", "cause", "starvation") == 3);

    cluster.createAll(rival.pods(4));
    cluster.kubelet().finish(overtaker);
    for (Pod pod : blocking) {
      cluster.kubelet().finish(pod);
      cluster.probe();
    }

    cluster.awaitRunning(gang, 3);
    cluster.awaitRunning(rival, 1);
    assertThat(cluster.history().of(DISRUPTED)).isEmpty();
  }

  /** While none of them waits, ends one pod and submits another. */
  private boolean replaceOneUntilHeld(Workload small) {
    List<Pod> waiting = cluster.waiting(small);
    List<Pod> running = cluster.running(small);
    if (waiting.isEmpty() && running.size() == 3) {
      cluster.kubelet().finish(running.get(0));
      cluster.create(next(small));
    }
    return waiting.stream()
        .flatMap(pod -> cluster.eventsAbout(pod).stream())
        .anyMatch(event -> event.getReason().equals("LimitHeld"));
  }

  private Pod next(Workload small) {
    return small.pod("small-" + submitted.incrementAndGet());
  }
}
