package dev.berth.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.core.FakeOutbox;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import dev.berth.kube.translate.Budgets;
import dev.berth.kube.translate.Controllers;
import dev.berth.kube.translate.Nodes;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.sandbox.BerthLaunch;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A new planner, fed with plain lists from the API server, against which a running Berth is
 * compared. They agree when:
 *
 * <ul>
 *   <li>the new planner would write nothing: no nomination, mark or eviction is missing or stale;
 *   <li>the capacity and each queue's figures are equal, and usage counts holds;
 *   <li>filter gives each waiting pod the new planner's reason.
 * </ul>
 *
 * <p>It reads no volumes and no labels of namespaces.
 */
public final class ColdRebuild {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Map<String, Function<QueueReport, Resources>> AMOUNTS =
      Map.of(
          "berth_queue_guarantee",
          queue -> Resources.of(queue.guarantee()),
          "berth_queue_maximum",
          queue -> Resources.of(queue.max()),
          "berth_queue_usage",
          QueueReport::usage,
          "berth_queue_demand",
          QueueReport::waiting);

  private final Cluster cluster;
  private final List<Action> writes = new ArrayList<>();
  private final Planner planner = new Planner(InstantSource.system(), new FakeOutbox(writes::add));
  private final List<Pod> pods;
  private final PlanSnapshot plan;

  private ColdRebuild(Cluster cluster, List<String> schedulerNames) {
    this.cluster = cluster;
    KubernetesClient client = cluster.client();
    PodTranslator translator = new PodTranslator(schedulerNames, List.of("kube-system"));
    pods = client.pods().inAnyNamespace().list().getItems();
    pods.stream().map(translator::translate).forEach(planner::putPod);
    client.nodes().list().getItems().stream().map(Nodes::translate).forEach(planner::putNode);
    readControllers(client);
    readConfiguration(client);
    planner.plan(() -> {});
    plan = planner.snapshot();
  }

  /** Waits until the shared Berth agrees. The cluster must be coming to rest. */
  public static void assertMatches(Cluster cluster) {
    assertMatches(cluster, cluster.berthLaunch());
  }

  /** The same for another Berth, which must be the one that acts. */
  public static void assertMatches(Cluster cluster, BerthLaunch berth) {
    await()
        .atMost(SteadyLoad.RECOVERY)
        .untilAsserted(
            () ->
                assertThat(differences(cluster, berth, "berth"))
                    .as("differences from a cold rebuild")
                    .isEmpty());
  }

  /** How it differs just now from a new Berth that serves these schedulers. */
  public static List<String> differences(
      Cluster cluster, BerthLaunch berth, String... schedulerNames) {
    ColdRebuild cold = new ColdRebuild(cluster, List.of(schedulerNames));
    List<String> differences = new ArrayList<>();
    cold.writes.forEach(write -> differences.add("a new Berth would write " + write));
    differences.addAll(cold.compareFigures(berth.managementUrl().resolve("/metrics")));
    // Last, since a call of filter could repair what the figures are meant to show.
    return differences.isEmpty()
        ? cold.compareReasons(berth.url().resolve("/extender/filter"))
        : differences;
  }

  private List<String> compareFigures(URI metricsUrl) {
    Map<String, Double> expected = new TreeMap<>();
    putAmounts(expected, "berth_capacity", null, planner.capacity());
    for (QueueReport queue : plan.queues()) {
      AMOUNTS.forEach((name, of) -> putAmounts(expected, name, queue.name(), of.apply(queue)));
      expected.put(key("berth_queue_bound_pods", queue.name(), null), 1.0 * queue.boundPods());
      expected.put(key("berth_queue_waiting_pods", queue.name(), null), 1.0 * queue.waitingPods());
    }
    Map<String, Double> actual = new TreeMap<>();
    for (Metrics.Sample it : Metrics.parse(cluster.sandbox().get(metricsUrl)).samples()) {
      if (AMOUNTS.containsKey(it.name())
          || it.name().matches("berth_capacity|berth_queue_(bound|waiting)_pods")) {
        String key = key(it.name(), it.labels().get("queue"), it.labels().get("resource"));
        actual.put(key, it.value());
        expected.putIfAbsent(key, 0.0);
      }
    }
    return expected.entrySet().stream()
        .filter(it -> !it.getValue().equals(actual.get(it.getKey())))
        .map(
            it -> "%s is %s, not %s".formatted(it.getKey(), actual.get(it.getKey()), it.getValue()))
        .toList();
  }

  private List<String> compareReasons(URI filter) {
    List<String> nodes = List.copyOf(plan.nodeUsage().keySet());
    List<String> differences = new ArrayList<>();
    for (Pod pod : pods) {
      Refusal refusal = plan.waits().get(pod.getMetadata().getUid());
      if (refusal != null) {
        String answer = post(filter, Map.of("Pod", pod, "NodeNames", nodes));
        if (!answer.contains(refusal.reason().summary())) {
          differences.add(
              "%s gets %s, not %s".formatted(pod.getMetadata().getName(), answer, refusal));
        }
      }
    }
    return differences;
  }

  private String post(URI url, Object body) {
    String json = cluster.client().getKubernetesSerialization().asJson(body);
    HttpRequest request =
        HttpRequest.newBuilder(url)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json))
            .build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body();
  }

  private void readControllers(KubernetesClient client) {
    client.apps().deployments().inAnyNamespace().list().getItems().stream()
        .map(Controllers::deployment)
        .forEach(planner::putController);
    client.apps().statefulSets().inAnyNamespace().list().getItems().stream()
        .map(Controllers::statefulSet)
        .forEach(planner::putController);
    client.batch().v1().jobs().inAnyNamespace().list().getItems().stream()
        .map(Controllers::job)
        .forEach(planner::putController);
    client.policy().v1().podDisruptionBudget().inAnyNamespace().list().getItems().stream()
        .map(Budgets::translate)
        .forEach(planner::putBudget);
  }

  private void readConfiguration(KubernetesClient client) {
    for (QueueResource queue : client.resources(QueueResource.class).list().getItems()) {
      Instant createdAt = Instant.parse(queue.getMetadata().getCreationTimestamp());
      planner.putQueue(Specs.queue(queue.getMetadata().getName(), createdAt, queue.getSpec()));
    }
    PolicyResource policy =
        client.resources(PolicyResource.class).withName(PolicyResource.NAME).get();
    if (policy != null) {
      planner.setPolicy(Specs.policy(policy.getSpec()));
    }
  }

  private static void putAmounts(
      Map<String, Double> figures, String metric, String queue, Resources amounts) {
    for (String resource : amounts.names()) {
      if (!resource.equals(Resources.PODS)) {
        double unit = resource.equals(Resources.CPU) ? 1000 : 1;
        figures.put(key(metric, queue, resource), amounts.get(resource) / unit);
      }
    }
  }

  private static String key(String metric, String queue, String resource) {
    return "%s{queue=%s,resource=%s}".formatted(metric, queue, resource);
  }
}
