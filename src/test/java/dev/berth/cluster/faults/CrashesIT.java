package dev.berth.cluster.faults;

import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.GONE;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A program is killed at the worst moment, and started again. */
class CrashesIT extends UnderLoad {
  @Test
  void berthBetweenTwoEvictionsOfOneGang() throws IOException {
    cluster.create(FakeNode.named("n1").gpus(3).build());
    Workload gang = Workload.named("guest", "gang").gpus(1).gang(3);
    // One member's room is enough for it, so only the marks can tell that the rest must go too.
    Workload asker = Workload.named(OWNER, "asker").gpus(1);
    cluster.deploy(gang, 3);

    try (AdmissionGate gate = AdmissionGate.onEvictions(cluster, "guest")) {
      cluster.create(asker.pod());
      gate.awaitHeld(2);
      cluster.berth().kill();
    }
    history.await(gang, GONE);
    history.await(gang, CREATED, 4);
    assertThat(cluster.running(gang)).hasSize(2);
    Instant restart = startBerth();

    assertResumes(restart, asker, 1);
    history.await(gang, GONE, 3);
    assertNoHarm();
    assertThat(history.of(gang, BOUND)).hasSize(3);
  }

  @Test
  void kubeSchedulerBetweenTwoBindingsOfOneGang() throws IOException {
    cluster.create(FakeNode.named("n1").gpus(3).build());
    Workload gang = Workload.named(OWNER, "gang").gpus(1).gang(3);
    Workload rival = Workload.named("guest", "rival").gpus(1);
    cluster.createNamespace(OWNER);

    try (AdmissionGate gate = AdmissionGate.onBindings(cluster, OWNER)) {
      cluster.createAll(gang.pods(3));
      gate.awaitHeld(2);
      history.await(gang, BOUND);
      cluster.scheduler().kill();
    }
    cluster.create(rival.pod());
    assertThat(cluster.waiting(gang)).hasSize(2);
    Instant restart = Instant.now();
    cluster.scheduler().start();

    assertResumes(restart, gang, 3);
    assertNoHarm();
    assertThat(history.harmTo(gang)).isEmpty();
    assertThat(history.of(rival, BOUND)).isEmpty();
  }

  @Test
  void theApiServerBetweenTwoEvictionsOfOneGang() throws IOException {
    startKubeSchedulerAfresh();
    cluster.create(FakeNode.named("n1").gpus(3).build());
    Workload gang = Workload.named("guest", "gang").gpus(1).gang(3);
    Workload asker = Workload.named(OWNER, "asker").gpus(3);
    cluster.createAll(gang.pods(3));
    cluster.awaitRunning(gang, 3);

    try (AdmissionGate gate = AdmissionGate.onEvictions(cluster, "guest")) {
      cluster.create(asker.pod());
      gate.awaitHeld(2);
      history.await(gang, TERMINATING);
      cluster.sandbox().apiServer().kill();
      gate.dropHeldAndOpen();
      Instant restart = Instant.now();
      cluster.sandbox().apiServer().start();
      assertResumes(restart, asker, 1);
    }

    history.await(gang, GONE, 3);
    assertNoHarm();
  }
}
