package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A pod that its own user deletes keeps borrowed room no longer than a victim would. */
@RealCluster
class LongGraceIT {
  private static final Duration YEAR = Duration.ofDays(365);

  @Test
  void maxGraceCapsADeletedBorrowerButNotAPodWithinItsGuarantee(Cluster cluster) {
    Stream.of("n1", "n2", "n3").forEach(it -> cluster.create(FakeNode.named(it).gpus(1).build()));
    cluster.declare(
        policy().eviction("maxGrace", "2s"),
        queue("owner").guarantee(GPU, 2),
        queue("settled").guarantee(GPU, 1));
    Workload settled = slowToStop("settled", "n1");
    Workload borrower = slowToStop("guest", "n2");
    cluster.client().resourceList(cluster.run(settled), cluster.run(borrower)).delete();
    Workload behindSettled = Workload.named("owner", "first").gpus(1).onlyOn("n1");
    Workload behindBorrower = Workload.named("owner", "second").gpus(1).onlyOn("n2");

    cluster.create(behindSettled.pod(), behindBorrower.pod());

    cluster.awaitRunning(behindBorrower, 1);
    cluster.probe();
    assertThat(
            cluster
                .history()
                .await(borrower, EXITED)
                .pod()
                .getMetadata()
                .getDeletionGracePeriodSeconds())
        .isBetween(1L, 2L);
    assertThat(cluster.pods(settled))
        .map(pod -> pod.getMetadata().getDeletionGracePeriodSeconds())
        .containsExactly(YEAR.toSeconds());
  }

  private static Workload slowToStop(String namespace, String node) {
    return Workload.named(namespace, "slow")
        .gpus(1)
        .onlyOn(node)
        .graceSeconds(YEAR.toSeconds())
        .stopAfter(YEAR.toHours() + "h");
  }
}
