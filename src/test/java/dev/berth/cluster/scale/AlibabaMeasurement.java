package dev.berth.cluster.scale;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.REFUSED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Alibaba's GPU cluster of 2023 is offered its whole pod list, none leaving. The trace has no
 * tenants, so its pods are dealt in turn to three queues that each ask for more than their maximum.
 */
@RealCluster
@EnabledIfSystemProperty(
    named = AlibabaTrace.DIRECTORY,
    matches = ".+",
    disabledReason = "-Dberth.traces must name the directory that has the openb_*.csv files")
class AlibabaMeasurement {
  private static final List<Tenant> TENANTS =
      List.of(new Tenant("small", 1000), new Tenant("medium", 1500), new Tenant("large", 2000));

  private record Tenant(String name, int maxGpus) {
    boolean owns(Pod pod) {
      return pod.getMetadata().getNamespace().equals(name);
    }
  }

  @Test
  void eachMaximumIsReachedAndNoneIsEverExceeded(Cluster cluster) throws IOException {
    List<Node> nodes = AlibabaTrace.nodes();
    List<Pod> pods =
        AlibabaTrace.read("openb_pod_list_default.csv").stream()
            .map(AlibabaMeasurement::pod)
            .toList();
    cluster.createNodes(nodes);
    TENANTS.forEach(tenant -> cluster.declare(queue(tenant.name()).max(GPU, tenant.maxGpus())));
    PodHistory history = cluster.history();

    cluster.createAll(pods);
    await()
        .atMost(Duration.ofMinutes(30))
        .pollInterval(Duration.ofSeconds(2))
        .untilAsserted(() -> TENANTS.forEach(tenant -> assertFull(tenant, pods, history)));
    await("kube-scheduler's verdict on every pod")
        .atMost(Duration.ofMinutes(30))
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> triedPods(history) == pods.size());

    report(nodes, pods, history);
    for (Tenant tenant : TENANTS) {
      assertThat(history.peakUsage(tenant.name(), GPU))
          .as("the peak of %s", tenant)
          .isLessThanOrEqualTo(tenant.maxGpus());
    }
    assertThat(history.of(TERMINATING)).isEmpty();
  }

  /** No pod that still waits would fit under the maximum. */
  private static void assertFull(Tenant tenant, List<Pod> pods, PodHistory history) {
    Set<String> bound = history.of(BOUND).stream().map(Entry::name).collect(toSet());
    long smallestWaiting =
        pods.stream()
            .filter(pod -> tenant.owns(pod) && !bound.contains(pod.getMetadata().getName()))
            .mapToLong(pod -> Workload.requestOf(pod, GPU))
            .min()
            .orElseThrow();
    assertThat(history.peakUsage(tenant.name(), GPU) + smallestWaiting)
        .as("the usage of %s with its smallest waiting pod", tenant)
        .isGreaterThan(tenant.maxGpus());
  }

  private static long triedPods(PodHistory history) {
    return Stream.concat(history.of(BOUND).stream(), history.of(REFUSED).stream())
        .map(Entry::uid)
        .distinct()
        .count();
  }

  private static void report(List<Node> nodes, List<Pod> pods, PodHistory history) {
    List<Entry> bindings = history.of(BOUND);
    System.out.printf(
        "%d nodes, %d pods; %d bound, the last %d s after the first was created%n",
        nodes.size(),
        pods.size(),
        bindings.size(),
        Duration.between(history.of(CREATED).get(0).at(), Collections.max(bindings).at())
            .toSeconds());
    for (Tenant tenant : TENANTS) {
      List<Pod> own = pods.stream().filter(tenant::owns).toList();
      System.out.printf(
          "%s: %d pods ask for %d GPUs; %d bound; maximum %d, peak %d%n",
          tenant.name(),
          own.size(),
          own.stream().mapToLong(pod -> Workload.requestOf(pod, GPU)).sum(),
          bindings.stream().map(Entry::pod).filter(tenant::owns).count(),
          tenant.maxGpus(),
          history.peakUsage(tenant.name(), GPU));
    }
  }

  private static Pod pod(CSVRecord row) {
    Tenant tenant = TENANTS.get((int) (row.getRecordNumber() % TENANTS.size()));
    return AlibabaTrace.workload(tenant.name(), row.get("name"), row).pod();
  }
}
