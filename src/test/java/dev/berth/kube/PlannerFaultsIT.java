package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.PodInfo;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The service runs in this process, under a scheduler name that no kube-scheduler serves. */
@RealCluster
class PlannerFaultsIT {
  private static final String SCHEDULER = "in-process";

  private final PodTranslator pods = new PodTranslator(List.of(SCHEDULER), List.of());

  @Test
  void itRebuildsAfterEachFaultAndSetsTheCulpritAside(Cluster cluster) throws IOException {
    Workload culprit = workload("culprit");
    Workload later = workload("later");
    cluster.create(FakeNode.named("n1").cpu("1").build(), culprit.pod());
    PodInfo pod = pods.translate(cluster.pods(culprit).get(0));

    try (Service service = start(cluster)) {
      for (int strike = 0; strike < 2; strike++) {
        PlannerLoop loop = await().until(service::loop, PlannerLoop::isReady);
        assertThat(loop.ask(loop.about(pod, (planner, it) -> Integer.parseInt("a defect"))).join())
            .isEmpty();
        await().until(loop::hasFailed);
        assertThat(service.isAlive()).isTrue();
      }
      cluster.create(later.pod());

      assertThat(cluster.awaitEvent(culprit, "Fault")).contains("Berth failed to plan it");
      await()
          .until(() -> "n1".equals(cluster.pods(later).get(0).getStatus().getNominatedNodeName()));
      assertThat(service.isReady()).isTrue();
    }
  }

  @Test
  void healthIsRedWhileFaultsRepeatWithNoGoodPass(Cluster cluster) throws IOException {
    try (Service service = start(cluster)) {
      // Each new loop is given the fault long before it has listed the cluster.
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                service.loop().submit(planner -> Integer.parseInt("a defect"));
                return !service.isAlive();
              });
      assertThat(service.isReady()).isFalse();

      await().until(service::isReady);
    }
  }

  private Service start(Cluster cluster) throws IOException {
    Config config = Config.fromKubeconfig(Files.readString(cluster.sandbox().kubeconfig()));
    Service service =
        new Service(
            Clients.connect(config),
            pods,
            "faults",
            () -> Authority.SOLE,
            new Metrics(new SimpleMeterRegistry()),
            planner -> {});
    service.start();
    return service;
  }

  private static Workload workload(String name) {
    return Workload.named("faults", name).cpu("1").spec(pod -> pod.withSchedulerName(SCHEDULER));
  }
}
