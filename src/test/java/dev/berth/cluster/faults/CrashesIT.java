package dev.berth.cluster.faults;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.GONE;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Workload;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageReport;
import dev.berth.core.usage.meter.Journal;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.records.ClusterRecordStore;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.resources.RecordResource;
import dev.berth.kube.usage.BusyQueues;
import dev.berth.kube.usage.UsageKeeper;
import dev.berth.metrics.Metrics;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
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

  /** With 3,600 GPUs, a pod's GPU-hours are its seconds. */
  @Test
  void berthWhileItCountsUsageAndThenACleanStop() {
    cluster.create(
        FakeNode.named("n1").gpus(3600).build(), FakeNode.named("n2").gpus(3600).build());
    cluster.declare(queue(OWNER).guarantee(GPU, 3600));
    Instant beforeStart = Instant.now();
    cluster.run(Workload.named("metered", "steady").gpus(3600).onlyOn("n1"));
    cluster.run(Workload.named("metered-victim", "victim").gpus(3600).onlyOn("n2"));
    cluster.probe();
    Instant afterStart = Instant.now();
    cluster.run(Workload.named(OWNER, "asker").gpus(3600).onlyOn("n2"));
    Hours evicted =
        await("the stored loss")
            .until(() -> gpusOf("metered-victim", storedUsage(beforeStart)), it -> it.lost() > 0);

    cluster.berth().kill();
    Instant down = Instant.now();
    cluster.berth().start();
    cluster.probe();
    Instant beforeStop = Instant.now();
    cluster.berth().stop();
    Instant afterStop = Instant.now();

    UsageReport report = storedUsage(beforeStart);
    assertThat(gpusOf("metered", report).borrowed())
        .isBetween(seconds(afterStart, beforeStop), seconds(beforeStart, afterStop));
    assertThat(gpusOf("metered-victim", report).lost()).isCloseTo(evicted.lost(), within(0.01));
    assertThat(report.gaps()).anyMatch(gap -> gap.from().isBefore(down) && gap.to().isAfter(down));
    assertThat(report.period().to()).isAfter(beforeStop);
    assertThat(report.problems()).isEmpty();
    KubernetesClient client = cluster.client();
    assertThat(
            client
                .resources(RecordResource.class)
                .withLabel("berth.dev/topic", "usage")
                .list()
                .getItems())
        .isNotEmpty()
        .allSatisfy(
            it ->
                assertThat(
                        client.getKubernetesSerialization().asJson(it).length()
                            - it.getSpec().data().length())
                    .isLessThan(BusyQueues.BYTES_AROUND));
    cluster.berth().start();
  }

  /** As a standby reads it: from the API server alone. */
  private UsageReport storedUsage(Instant since) {
    RecordStore store =
        new ClusterRecordStore(
            cluster.client(), "berth", Authority.NONE, new Metrics(new SimpleMeterRegistry()));
    return new UsageKeeper(
            new Journal(),
            store,
            new RecordHealth("berth"),
            InstantSource.system(),
            Authority.NONE,
            totals -> {})
        .source()
        .report(new UsageQuery(new Span(since, Instant.MAX), UsageQuery.By.NAMESPACE));
  }

  private static Hours gpusOf(String namespace, UsageReport report) {
    return report.rows().stream()
        .filter(row -> row.name().equals(namespace) && row.resource().equals(GPU))
        .map(UsageReport.Row::hours)
        .reduce(Hours.NONE, Hours::plus);
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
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
