package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Metrics;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Change;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Kubelet;
import dev.berth.sandbox.SchedulerConfig;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Pods through the real kube-scheduler, and what their owners and operators see of it. */
@RealCluster
class ServiceIT {
  private Cluster cluster;

  @BeforeEach
  void addANode(Cluster cluster) {
    this.cluster = cluster;
    cluster.create(FakeNode.named("n1").rack("r1").gpus(2).build());
  }

  @Test
  void podsThatStartAtOnceCostAboutOneWriteEachAndNoEvent() {
    warmUp();
    Metrics before = cluster.metrics();
    Workload web = Workload.named("lab", "web").cpu("100m");

    web.pods(50).forEach(cluster::create);

    assertThat(cluster.awaitRunning(web, 50))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsOnly("n1");
    await().until(() -> growth(before, "berth_decisions_total", "outcome", "Placed") == 50);
    assertThat(growth(before, "berth_verb_duration_seconds_count", "verb", "filter"))
        .isGreaterThanOrEqualTo(50);
    assertThat(growth(before, "berth_api_writes_total")).isLessThanOrEqualTo(1.2 * 50);
    assertThat(growth(before, "berth_api_writes_total", "kind", "event")).isZero();
  }

  @Test
  void wholeNodesWorkInPlaceOfNames() {
    cluster.create(FakeNode.named("n2").build());
    cluster.scheduler().stop();
    String shipped =
        SchedulerConfig.shipped(cluster.berthLaunch().url())
            .connectedTo(cluster.sandbox().kubeconfig())
            .yaml();
    String wholeNodes = shipped.replace("nodeCacheCapable: true", "nodeCacheCapable: false");
    assertThat(wholeNodes).isNotEqualTo(shipped);
    cluster.sandbox().startScheduler("whole-nodes", new SchedulerConfig(wholeNodes));
    Workload picky = Workload.named("lab", "picky").cpu("1").annotation("berth.dev/excluded", "n1");
    Workload lost = Workload.named("lab", "lost").label("berth.dev/queue", "nowhere");

    cluster.create(picky.pod(), lost.pod());

    assertThat(cluster.awaitRunning(picky, 1).get(0).getSpec().getNodeName()).isEqualTo("n2");
    cluster.awaitRefused(lost, 1, "berth: its queue does not exist");
  }

  @Test
  void aMalformedRequestGetsItsCauseAndHarmsNothing() {
    URI verbs = cluster.berthLaunch().url().resolve("/extender/");

    for (String body :
        List.of("", "{\"Pod\": ", "{}", "{\"Pod\": 7}", "{\"x\": " + "[".repeat(100_000))) {
      for (String verb : List.of("filter", "prioritize", "preempt")) {
        var response = Http.post(verbs.resolve(verb), body);
        assertThat(response.statusCode()).isEqualTo(verb.equals("filter") ? 200 : 400);
        assertThat(response.body()).startsWith("{\"Error\":\"berth: malformed request: ");
      }
    }

    warmUp();
    assertThat(
            Http.post(cluster.berthLaunch().managementUrl().resolve("/extender/filter"), "{}")
                .statusCode())
        .isEqualTo(404);
  }

  @Test
  void aBadAnnotationOrAnUnknownQueueIsExplainedAndHarmsNoOtherPod() {
    Workload typo = Workload.named("lab", "typo").annotation("berth.dev/min-pods", "four");
    Workload lost = Workload.named("lab", "lost").label("berth.dev/queue", "nowhere");
    Workload sound = Workload.named("lab", "sound");

    cluster.create(typo.pod(), lost.pod(), sound.pod());

    cluster.awaitRunning(sound, 1);
    cluster.awaitRefused(typo, 1, "berth: an annotation or label is invalid");
    awaitDescription("lab", "typo", "InvalidAnnotation .* berth .*min-pods.*four");
    awaitDescription("lab", "lost", "UnknownQueue .* berth .*nowhere");

    cluster.declare(BerthResource.queue("nowhere").namespaces("lab"));
    cluster.awaitRunning(lost, 1);
  }

  @Test
  void aRefusedPodIsNotRetriedInALoop() {
    warmUp();
    Metrics before = cluster.metrics();
    Workload lost = Workload.named("lab", "lost").label("berth.dev/queue", "nowhere");

    cluster.create(lost.pod());
    cluster.awaitRefused(lost, 1, "berth: its queue does not exist");

    // A loop makes about a hundred calls a second.
    await()
        .during(Duration.ofSeconds(3))
        .atMost(Duration.ofSeconds(10))
        .until(() -> growth(before, "berth_verb_duration_seconds_count", "verb", "filter") <= 4);
    assertThat(cluster.history().of(lost, Change.REFUSED))
        .extracting(PodHistory.Entry::detail)
        .filteredOn(text -> text.contains("queue"))
        .hasSize(1);
  }

  @Test
  void anEvictionShowsOnBothPodsInTheLogAndInTheMetrics() throws IOException {
    cluster.declare(
        BerthResource.queue("owner").guarantee(FakeNode.GPU, 2),
        BerthResource.queue("guest").eviction("notice", "1s"));
    Workload borrower =
        Workload.named("guest", "borrower").gpus(2).stopAfter(Kubelet.NEVER).graceSeconds(300);
    Workload asker = Workload.named("owner", "asker").gpus(1);
    cluster.create(borrower.pod());
    cluster.awaitRunning(borrower, 1);

    cluster.create(asker.pod());

    Pod victim = cluster.history().await(borrower, Change.TERMINATING).pod();
    assertThat(Cluster.conditionOf(victim, "berth.dev/EvictionNotice").orElseThrow().getMessage())
        .contains("queue owner")
        .doesNotContain("owner/asker");
    awaitDescription("guest", "borrower", "Evicted .* berth .*queue owner");
    awaitDescription("owner", "asker", "Evicting .* berth ");
    String uid = victim.getMetadata().getUid();
    String line =
        cluster
            .berth()
            .logTail(50)
            .lines()
            .filter(it -> it.contains(uid))
            .findFirst()
            .orElseThrow();
    JsonNode audit = new ObjectMapper().readTree(line);
    Map.of(
            "/audit", "Evicted",
            "/rule", "Reclaim",
            "/victim/name", "borrower",
            "/victim/queue/name", "guest",
            "/victim/queue/usage/nvidia.com~1gpu", "2",
            "/asker/name", "asker",
            "/asker/queue/name", "owner",
            "/asker/queue/guarantee/nvidia.com~1gpu", "2")
        .forEach(
            (field, value) ->
                assertThat(audit.at(field).asText()).as("%s in %s", field, line).isEqualTo(value));
    assertThat(
            cluster.metrics().value("berth_evictions_total", "queue", "guest", "reason", "Reclaim"))
        .isEqualTo(1);
  }

  @Test
  void aQueuesMetricsComeAndGoWithItAndNameNoPod() {
    BerthResource queue = BerthResource.queue("metered").guarantee("cpu", "1500m").max("cpu", 2);
    cluster.declare(queue);
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.metrics().value("berth_evictions_total", "queue", "metered"))
                    .isZero());
    Workload trainer = Workload.named("metered", "trainer").cpu("1").memory("1Gi").gang(2);

    cluster.createAll(trainer.pods(3));

    await()
        .untilAsserted(
            () -> {
              Metrics metrics = cluster.metrics();
              assertThat(
                      metrics.value("berth_queue_guarantee", "queue", "metered", "resource", "cpu"))
                  .isEqualTo(1.5);
              assertThat(metrics.value("berth_queue_maximum", "queue", "metered")).isEqualTo(2);
              assertThat(
                      metrics.value("berth_queue_usage", "queue", "metered", "resource", "memory"))
                  .isEqualTo(2.0 * (1 << 30));
              assertThat(metrics.value("berth_queue_demand", "queue", "metered", "resource", "cpu"))
                  .isEqualTo(1);
              assertThat(metrics.value("berth_queue_waiting_pods", "queue", "metered"))
                  .isEqualTo(1);
              assertThat(metrics.value("berth_wait_duration_seconds_count", "queue", "metered"))
                  .isEqualTo(2);
              assertThat(metrics.value("berth_capacity", "resource", FakeNode.GPU)).isEqualTo(2);
            });
    cluster.declare(queue.max("cpu", 3));
    await()
        .until(
            () ->
                cluster
                        .metrics()
                        .value("berth_workload_racks_bucket", "queue", "metered", "le", "1.0")
                    >= 1);
    assertThat(cluster.metrics().samples())
        .noneMatch(sample -> sample.labels().toString().contains("trainer"));

    cluster.client().resource(queue.build()).delete();
    await()
        .until(
            () ->
                cluster.metrics().samples().stream()
                    .noneMatch(sample -> sample.labels().containsValue("metered")));
  }

  static Stream<Arguments> requests() {
    String main = "{name: main, image: i, resources: {requests: {cpu: 1}}}";
    String sidecar =
        "{name: side, image: i, restartPolicy: Always, resources: {requests: {cpu: 500m}}}";
    String init = "{name: init, image: i, resources: {requests: {cpu: 2}}}";
    return Stream.of(
        arguments(
            "a sidecar before an init container",
            "containers: [%s], initContainers: [%s, %s]".formatted(main, sidecar, init),
            2500),
        arguments(
            "a sidecar after one",
            "containers: [%s], initContainers: [%s, %s]".formatted(main, init, sidecar),
            2000),
        arguments(
            "a limit alone, and a fraction",
            "containers: [%s, {name: b, image: i, resources: {limits: {cpu: 100u}}}]"
                .formatted(main),
            1001),
        // API servers that do not have the field yet drop it, and then one core is right.
        arguments(
            "a request for the whole pod",
            "containers: [%s], resources: {requests: {cpu: 3}}".formatted(main),
            3000));
  }

  /** The stock scheduler judges: the node takes Berth's figure for what is left, and no more. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("requests")
  void aPodsRequestIsWhatKubeSchedulerCounts(String story, String spec, int millis) {
    cluster.sandbox().startStockScheduler();
    cluster.declare(BerthResource.queue("sized"));
    Pod pod =
        Manifests.read(
            "{metadata: {namespace: sized, name: p}, spec: {schedulerName: berth, nodeName: n1, %s}}"
                .formatted(spec),
            Pod.class);
    cluster.create(pod);
    boolean dropped =
        pod.getSpec().getResources() != null
            && cluster.client().resource(pod).get().getSpec().getResources() == null;
    int expected = dropped ? 1000 : millis;
    await()
        .until(
            () ->
                Math.round(
                        1000
                            * cluster
                                .metrics()
                                .series("berth_queue_usage", "queue", "sized", "resource", "cpu")
                                .stream()
                                .mapToDouble(Metrics.Sample::value)
                                .sum())
                    == expected);

    Workload tooMuch = Workload.named("sized", "too-much").unmanaged().cpu(8001 - expected + "m");
    cluster.create(tooMuch.pod());
    cluster.awaitRefused(tooMuch, 1, "Insufficient cpu");
    Workload theRest = Workload.named("sized", "the-rest").unmanaged().cpu(8000 - expected + "m");
    cluster.create(theRest.pod());
    cluster.awaitRunning(theRest, 1);
  }

  /** Afterwards both Berth and kube-scheduler know the node. */
  private void warmUp() {
    Metrics before = cluster.metrics();
    Workload first = Workload.named("lab", "first");
    cluster.create(first.pod());
    cluster.awaitRunning(first, 1);
    await().until(() -> growth(before, "berth_decisions_total", "outcome", "Placed") == 1);
  }

  private double growth(Metrics before, String name, String... labels) {
    return cluster.metrics().value(name, labels) - before.value(name, labels);
  }

  private void awaitDescription(String namespace, String pod, String pattern) {
    await()
        .untilAsserted(
            () ->
                assertThat(new Kubectl(cluster).run("describe", "pod", "-n", namespace, pod))
                    .containsPattern(pattern));
  }
}
