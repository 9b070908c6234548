package dev.berth.cluster.scale;

import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Resources;
import dev.berth.sandbox.SchedulerConfig;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** How many GPUs of Alibaba's cluster get a pod, when pods ask for all of them and none leaves. */
@RealCluster
@EnabledIfSystemProperty(
    named = AlibabaTrace.DIRECTORY,
    matches = ".+",
    disabledReason = "-Dberth.traces must name the directory that has the openb_*.csv files")
class PackingMeasurement {
  private static final Duration QUIET = Duration.ofMinutes(2);
  private static final SchedulerConfig MOST_ALLOCATED =
      new SchedulerConfig(
          """
          apiVersion: kubescheduler.config.k8s.io/v1
          kind: KubeSchedulerConfiguration
          percentageOfNodesToScore: 100
          profiles:
            - schedulerName: default-scheduler
              pluginConfig:
                - name: NodeResourcesFit
                  args:
                    scoringStrategy:
                      type: MostAllocated
                      resources:
                        - {name: cpu, weight: 1}
                        - {name: memory, weight: 1}
                        - {name: nvidia.com/gpu, weight: 5}
          """);

  @Test
  void throughTheRealScheduler(Cluster cluster) throws IOException {
    PackingOffer offer = PackingOffer.shuffled(0);
    cluster.createNodes(AlibabaTrace.nodes());

    double berth = run(cluster, "berth", offer, workload -> workload);
    assertThat(cluster.history().of(TERMINATING)).isEmpty();

    cluster.scheduler().kill();
    cluster.berth().kill();
    var first = cluster.client().pods().inNamespace("berth");
    await("an empty cluster")
        .atMost(Duration.ofMinutes(10))
        .ignoreException(KubernetesClientException.class)
        .until(() -> first.withGracePeriod(0).delete().isEmpty());
    cluster
        .sandbox()
        .startScheduler(
            "default-scheduler", MOST_ALLOCATED.connectedTo(cluster.sandbox().kubeconfig()));
    double stock = run(cluster, "most-allocated", offer, Workload::unmanaged);

    assertThat(berth)
        .isGreaterThanOrEqualTo(PackingOffer.TARGET_PERCENT)
        .isGreaterThanOrEqualTo(stock);
  }

  private static double run(
      Cluster cluster, String namespace, PackingOffer offer, UnaryOperator<Workload> as) {
    cluster.createAll(
        offer.pods().entrySet().stream()
            .map(pod -> as.apply(AlibabaTrace.workload(namespace, pod.getKey(), pod.getValue())))
            .map(Workload::pod)
            .toList());
    List<Entry> bindings =
        await("the last binding in " + namespace)
            .atMost(Duration.ofMinutes(30))
            .pollInterval(Duration.ofSeconds(3))
            .until(
                () ->
                    cluster.history().of(BOUND).stream()
                        .filter(it -> it.pod().getMetadata().getNamespace().equals(namespace))
                        .toList(),
                bound -> isOver(offer, bound));
    return offer.report(namespace, bindings.stream().map(Entry::name).toList());
  }

  /** No pod that waits fits anywhere, or the scheduler has long stopped binding those that do. */
  private static boolean isOver(PackingOffer offer, List<Entry> bindings) {
    Map<String, Resources> free = new HashMap<>(offer.nodes());
    Map<String, CSVRecord> waiting = new HashMap<>(offer.pods());
    for (Entry binding : bindings) {
      free.merge(
          binding.node(), PackingOffer.requestOf(waiting.remove(binding.name())), Resources::minus);
    }
    return (!bindings.isEmpty()
            && Collections.max(bindings).at().plus(QUIET).isBefore(Instant.now()))
        || waiting.values().stream()
            .map(PackingOffer::requestOf)
            .noneMatch(request -> free.values().stream().anyMatch(request::fitsIn));
  }
}
