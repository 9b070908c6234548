package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.cluster.PodHistory.Change.UNMARKED;
import static dev.berth.sandbox.FakeNode.GPU;
import static java.time.temporal.ChronoUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Marks in the wording of release 0.1.0, which named the asker, outlive an upgrade. */
@RealCluster
class ReleasedMarksIT {
  private static final String MARK =
      """
      {"status": {"conditions": [{
        "type": "berth.dev/EvictionNotice", "status": "True", "reason": "ChosenAsVictim",
        "message": "Berth will evict this pod at %s for pod owner/%s of queue owner"}]}}
      """;

  @Test
  void oneIsFinishedAtItsDeadlineAndOneThatLostItsAskerIsCancelled(Cluster cluster) {
    PodHistory history = cluster.history();
    Stream.of("n1", "n2").forEach(it -> cluster.create(FakeNode.named(it).gpus(1).build()));
    // A notice that began afresh would outlast the test.
    cluster.declare(queue("owner").guarantee(GPU, 2), queue("guest").eviction("notice", "1h"));
    Workload warned = Workload.named("guest", "warned").gpus(1).onlyOn("n1");
    Workload reprieved = Workload.named("guest", "reprieved").gpus(1).onlyOn("n2");
    Workload asker = Workload.named("owner", "steady").gpus(1).onlyOn("n1");
    cluster.run(warned);
    cluster.run(reprieved);

    cluster.berth().kill();
    Instant deadline = Instant.now().plusSeconds(10).truncatedTo(SECONDS);
    cluster.create(asker.pod());
    mark(cluster, warned, MARK.formatted(deadline, "steady"));
    mark(cluster, reprieved, MARK.formatted(deadline, "fickle"));
    cluster.berth().start();

    assertThat(history.await(warned, DISRUPTED).at()).isAfter(deadline);
    cluster.awaitRunning(asker, 1);
    history.await(reprieved, UNMARKED);
    cluster.probe();
    assertThat(history.of(reprieved, TERMINATING)).isEmpty();
  }

  private static void mark(Cluster cluster, Workload victim, String patch) {
    cluster
        .client()
        .pods()
        .inNamespace("guest")
        .withName(victim.pod().getMetadata().getName())
        .subresource("status")
        .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), patch);
  }
}
