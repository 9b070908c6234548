package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pod that is past its grace period on a dead node is charged to nobody. */
@RealCluster
class DeadNodeIT {
  @ParameterizedTest(name = "the node is deleted too: {0}")
  @ValueSource(booleans = {false, true})
  void aGangAtItsMaximumReplacesTheMemberThatItLost(boolean deleted, Cluster cluster) {
    PodHistory history = cluster.history();
    Stream.of("n1", "n2", "n3").forEach(it -> cluster.create(FakeNode.named(it).gpus(4).build()));
    cluster.declare(queue("lab").max(GPU, 8));
    Workload gang = Workload.named("lab", "train").gpus(4).gang(2).graceSeconds(2);
    Pod lost = cluster.deploy(gang, 2).get(0);
    String node = lost.getSpec().getNodeName();

    cluster.kubelet().disconnect(node);
    cluster.client().resource(lost).delete();
    if (deleted) {
      cluster.client().nodes().withName(node).delete();
    }

    assertThat(history.await(gang, BOUND, 3).get(2).node()).isNotEqualTo(node);
    // The pod garbage collector clears a deleted node after 40 s, which must not be what helped.
    assertThat(history.of(gang, EXITED)).isEmpty();
    cluster.awaitRunning(gang, 2);
    cluster.probe();
    assertThat(history.harmTo(gang))
        .extracting(Entry::uid)
        .containsOnly(lost.getMetadata().getUid());
  }
}
