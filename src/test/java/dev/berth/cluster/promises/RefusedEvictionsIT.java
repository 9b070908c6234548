package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Denial;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Nobody is evicted for an asker that admission will keep from its room. */
@RealCluster
class RefusedEvictionsIT {
  private final Workload plain = Workload.named("guest", "plain").gpus(1);
  private final Workload guarded = Workload.named("guest", "guarded").gpus(1);
  private final Workload owner = Workload.named("owner", "asker").gpus(2);
  private Cluster cluster;
  private PodHistory history;
  private Pod guardedPod;

  @BeforeEach
  void lendBothGpus(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.create(FakeNode.named("n1").gpus(2).build());
    cluster.declare(queue("owner").guarantee(GPU, 2));
    guardedPod = cluster.deploy(guarded, 1).get(0);
    cluster.deploy(plain, 1);
  }

  @Test
  void aForeseeableRefusalCostsNobodyAndTheAskerStartsOnceItIsLifted() {
    Denial.ofEviction(cluster, guardedPod)
        .during(
            () -> {
              cluster.create(owner.pod());

              cluster.awaitEvent(owner, "EvictionRefused");
              cluster.probe();
              assertThat(history.of(DISRUPTED)).isEmpty();
            });

    cluster.awaitRunning(owner, 1);
    assertThat(history.await(plain, TERMINATING, 1)).hasSize(1);
  }

  @Test
  void anUnforeseenRefusalCostsOneRoundAndWhyNamesIt() {
    // It outlasts the 10 s after which Berth asks again.
    Workload clock = Workload.named("probes", "clock").runFor("13s");
    Denial.ofRealEviction(cluster, guardedPod)
        .during(
            () -> {
              cluster.create(owner.pod());

              cluster.awaitEvent(owner, "EvictionRefused");
              assertThat(Cli.run(cluster, "why", "-nowner", "asker").output())
                  .contains("EvictionRefused", guardedPod.getMetadata().getName());

              cluster.create(clock.pod());
              history.await(clock, EXITED);
              cluster.awaitRunning(plain, 1);
              assertThat(history.of(plain, TERMINATING)).hasSizeLessThanOrEqualTo(1);
              assertThat(history.of(guarded, TERMINATING)).isEmpty();
            });
  }
}
