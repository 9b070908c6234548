package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.GONE;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.cluster.faults.AdmissionGate;
import dev.berth.sandbox.FakeNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An eviction that waits for one of the actuator's writers is sent only if it is still wanted. */
@RealCluster
class QueuedEvictionsIT {
  private static final int WRITERS = 16;
  private static final int VICTIMS = WRITERS + 4;

  private final Workload borrower = Workload.named("guest", "borrower").gpus(1);
  private final Workload owner = Workload.named("owner", "asker").gpus(VICTIMS);

  @Test
  void notOnceItsAskerIsDeleted(Cluster cluster) throws IOException {
    assertTheQueuedAreSparedAfter(() -> cluster.client().resource(owner.pod()).delete(), cluster);
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"Observe", "Disabled"})
  void notOnceTheModeHasLeftEnforce(String mode, Cluster cluster) throws IOException {
    assertTheQueuedAreSparedAfter(() -> cluster.declare(policy().eviction("mode", mode)), cluster);
  }

  private void assertTheQueuedAreSparedAfter(Runnable change, Cluster cluster) throws IOException {
    cluster.create(FakeNode.named("n1").gpus(VICTIMS).build());
    cluster.declare(queue("owner").guarantee(GPU, VICTIMS));
    cluster.createAll(borrower.pods(VICTIMS));
    cluster.awaitRunning(borrower, VICTIMS);

    try (AdmissionGate gate = AdmissionGate.onAllEvictions(cluster, "guest")) {
      cluster.create(owner.pod());
      gate.awaitHeld(WRITERS);
      change.run();
      awaitThePlanner(cluster);
      gate.passHeldAndOpen();
      cluster.history().await(borrower, GONE, WRITERS);
      cluster.probe();
    }

    assertThat(cluster.history().of(borrower, TERMINATING).size())
        .as("pods evicted")
        .isEqualTo(WRITERS);
    await("the spared pods to lose their marks")
        .until(
            () ->
                cluster.running(borrower).stream()
                    .allMatch(
                        pod -> Cluster.conditionOf(pod, "berth.dev/EvictionNotice").isEmpty()));
  }

  /** A probe would need a writer, where an Event does not. */
  private static void awaitThePlanner(Cluster cluster) {
    Workload later = Workload.named("owner", "later").gpus(VICTIMS + 1);
    cluster.create(later.pod());
    cluster.awaitEvent(later, "TooBig");
  }
}
