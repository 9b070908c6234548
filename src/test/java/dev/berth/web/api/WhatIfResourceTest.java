package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.plan.Planner;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import dev.berth.web.api.ApiRig.Answer;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Two nodes of four GPUs. The guest uses six, and the owner is guaranteed four. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@QuarkusTest
class WhatIfResourceTest implements PlannerSource {
  private static final String JOB =
      """
      apiVersion: batch/v1
      kind: Job
      metadata: {name: train}
      spec:
        parallelism: 2
        template:
          metadata:
            annotations: {berth.dev/min-pods: "2"}
          spec:
            schedulerName: berth
            containers:
            - name: main
              env: [{name: TOKEN, value: hunter2}]
              resources:
                limits: {nvidia.com/gpu: 2}
      """;
  private static final String QUEUE =
      """
      apiVersion: berth.dev/v1alpha1
      kind: Queue
      metadata: {name: owner}
      spec:
        namespaces: [owner]
        guarantee:
          nvidia.com/gpu: 2
      """;
  private static final String NAMESPACE =
      "apiVersion: v1\nkind: Namespace\nmetadata: {name: owner, labels: {team: lab}}\n";
  private static final String SET =
      JOB.replace("batch/v1", "apps/v1")
          .replace("Job", "StatefulSet")
          .replace("parallelism", "replicas");
  private static final String SERVING =
      SET.replace("StatefulSet", "Deployment")
          .replace("{name: train}", "{name: serving, namespace: guest}")
          .replace("{berth.dev/min-pods: \"2\"}", "{}");

  private final Simulation simulation =
      Simulation.seeded(1)
          .add(Nodes.named("n", 2).cpu(8).gpus(4).inRacksOf(2))
          .labelNamespace("default", Map.of("tier", "free"))
          .labelNamespace("guest", Map.of("tier", "free"))
          .labelNamespace("owner", Map.of("tier", "paid"))
          .apply(Queue.named("owner").guarantee(GPU, 4))
          .submit(Workload.deployment("guest", "serving", 3).gpus(2))
          .runUntilQuiet();
  private ApiRig api;
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
  private volatile CompletableFuture<Void> reached = new CompletableFuture<>();

  @Override
  public <T> CompletableFuture<T> read(Function<Planner, T> query) {
    reached.complete(null);
    return gate.thenApply(open -> query.apply(simulation.view().planner()));
  }

  @BeforeAll
  void serve() {
    api = new ApiRig(this);
  }

  @AfterAll
  void close() {
    api.close();
  }

  private CompletableFuture<Answer> send(String manifests, String... headers) {
    return api.send(HttpMethod.POST, "/what-if?namespace=owner", manifests, headers);
  }

  @Test
  void aRequestThatIsLeftEmptyIsNoRequest() {
    assertThat(ask(JOB + "          requests:\n            cpu:\n").get("workloads"))
        .isEqualTo(ask(JOB).get("workloads"));
  }

  private JsonNode ask(String manifests, String... headers) {
    Answer answer = send(manifests, headers).join();
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.json();
  }

  private static List<String> values(JsonNode object, String... fields) {
    return Stream.of(fields).map(field -> object.path(field).asText()).toList();
  }

  @Test
  void aJobStartsByEvictingOneBorrower() {
    JsonNode answer = ask(JOB);

    assertThat(values(answer.at("/workloads/0"), "outcome", "queue", "runningPods", "afterSeconds"))
        .containsExactly("Starts", "owner", "2", "30");
    assertThat(answer.at("/evictions")).hasSize(1);
    assertThat(values(answer.at("/evictions/0"), "namespace", "workload", "reason", "asker"))
        .containsExactly("guest", "serving", "Reclaim", "owner/train");
    assertThat(values(answer.at("/affected/0"), "name", "runningPodsChange"))
        .containsExactly("serving", "-1");
    assertThat(answer.at("/notes")).isEmpty();
    assertThat(answer.required("warnings")).isEmpty();
    assertThat(answer.toString()).doesNotContain("hunter2");
  }

  @Test
  void aNodeNameIsSaidToBeUnchecked() {
    JsonNode answer =
        ask(JOB.replace("schedulerName: berth", "schedulerName: berth\n      nodeName: nope"));

    assertThat(answer.at("/notes").toString()).contains("whether that node exists");
  }

  @Test
  void aTenantLearnsNoNameOfAnotherNamespaceAndMayNotAskInIt() {
    JsonNode answer = ask(JOB, ApiRig.TENANT, "owner");

    assertThat(answer.at("/evictions/0/pod").asText()).isEqualTo(Viewer.HIDDEN);
    assertThat(answer.toString()).doesNotContain("guest", "serving");
    assertThat(send(SERVING, ApiRig.TENANT, "owner").join().status()).isEqualTo(403);
  }

  static Stream<Arguments> workloads() {
    String single = JOB.replace("{berth.dev/min-pods: \"2\"}", "{}");
    String claims = "  volumeClaimTemplates: [{metadata: {name: data}}]\n";
    String urgent =
        "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: polite}\nvalue: 9\npreemptionPolicy: Never\n---\n";
    return Stream.of(
        arguments(JOB.replace("gpu: 2", "gpu: 5"), "Waits 0/2 TooBig"),
        arguments(single.replace("parallelism: 2", "parallelism: 4"), "PartlyStarts 3/4 NoRoom"),
        arguments(
            single.replace("parallelism: 2", "parallelism: 3\n  completions: 1"), "Starts 1/1 "),
        arguments(JOB + "  suspend: true", "NoPods 0/0 "),
        arguments(JOB.replace("schedulerName: berth", "hostname: x"), "Unmanaged 0/2 "),
        arguments(QUEUE + "  max: {nvidia.com/gpu: 2}\n---\n" + JOB, "Waits 0/2 AboveMaximum"),
        arguments(urgent + JOB + "      priorityClassName: polite", "Waits 0/2 NeverEvicts"),
        arguments(
            JOB + "      volumes: [{name: v, persistentVolumeClaim: {claimName: absent}}]",
            "Waits 0/2 VolumeClaim"),
        arguments(SET + claims, "Waits 0/2 GangIncomplete"),
        arguments(SET + claims + "  podManagementPolicy: Parallel", "Starts 2/2 "),
        arguments(SET.replace("{berth.dev/min-pods: \"2\"}", "{}"), "Starts 2/2 "),
        arguments(SERVING.replace("replicas: 2", "replicas: 3"), "Unchanged 3/3 "),
        arguments(SERVING.replace("replicas: 2", "replicas: 5"), "PartlyStarts 4/5 NoRoom"),
        arguments(SERVING.replace("gpu: 2", "gpu: 4"), "Starts 2/2 "));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("workloads")
  void podsAreMadeAsTheirControllerWouldMakeThem(String manifests, String expected) {
    List<String> told =
        values(ask(manifests).at("/workloads/0"), "outcome", "runningPods", "pods", "reason");

    assertThat("%s %s/%s %s".formatted(told.toArray())).isEqualTo(expected);
  }

  @Test
  void aChangedQueueShowsItsFiguresBothWays() {
    JsonNode queue = ask(QUEUE).at("/queues/0");

    assertThat(queue.at("/without/guarantee").path(GPU).asText()).isEqualTo("4");
    assertThat(queue.at("/with/guarantee").path(GPU).asText()).isEqualTo("2");
  }

  @Test
  void aNamespaceInTheFileAddsItsLabelsToThoseThatItHas() {
    String queue =
        """
        apiVersion: berth.dev/v1alpha1
        kind: Queue
        metadata: {name: lab}
        spec:
          guarantee: {nvidia.com/gpu: 4}
          submitters: {namespaceSelector: {matchLabels: {team: lab, tier: paid}}}
        ---
        """;
    String both =
        queue
            + JOB.replace(
                "    metadata:\n", "    metadata:\n      labels: {berth.dev/queue: lab}\n");

    assertThat(ask(both).at("/workloads/0/reason").asText()).isEqualTo("QueueForbidden");
    assertThat(values(ask(both + "---\n" + NAMESPACE).at("/workloads/0"), "outcome", "queue"))
        .containsExactly("Starts", "lab");
    assertThat(send(NAMESPACE, ApiRig.TENANT, "guest").join().status()).isEqualTo(403);
  }

  static Stream<Arguments> warnings() {
    String berth = "apiVersion: berth.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n";
    String elsewhere =
        JOB.replace("{name: train}", "{name: train, namespace: fresh}").replace("gpu: 2", "gpu: 1");
    return Stream.of(
        arguments(JOB + "      terminationGracePeriodSeconds: 86400", "Workload train GraceCapped"),
        arguments(JOB.replace("min-pods", "colour"), "Workload train UnknownAnnotation"),
        arguments(elsewhere, "Namespace fresh NotFound"),
        arguments(elsewhere + "---\n" + NAMESPACE.replace("owner", "fresh"), ""),
        arguments(
            berth.formatted("SchedulingPolicy", "default", "{mappings: {defaultQueue: nope}}"),
            "SchedulingPolicy default MappingsIgnored"),
        arguments(
            berth.formatted("Partition", "big", "{nodeSelector: {matchLabels: {size: big}}}"),
            "Partition big Empty"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("warnings")
  void itWarnsOnceOfWhatApplyingWouldWarnOf(String manifests, String expected) {
    assertThat(
            ask(manifests)
                .get("warnings")
                .valueStream()
                .map(it -> String.join(" ", values(it, "kind", "name", "reason")))
                .collect(Collectors.joining("; ")))
        .isEqualTo(expected);
  }

  @Test
  void aQueueIsWarnedOfAResourceThatNoNodeOffers() {
    assertThat(
            ask(QUEUE.replace("gpu: 2", "gpus: 2")).at("/queues").findValues("warnings").toString())
        .contains("nvidia.com/gpus");
  }

  @Test
  void whatIsLeftOutIsNoted() {
    String policy =
        "apiVersion: berth.dev/v1alpha1\nkind: SchedulingPolicy\nmetadata: {name: default}\nspec: {eviction: {mode: Observe}}\n";
    String service = "apiVersion: v1\nkind: Service\nmetadata: {name: s}\n";

    JsonNode answer = ask(String.join("---\n", JOB, service, policy));

    assertThat(answer.at("/workloads/0/reason").asText()).isEqualTo("EvictionOff");
    assertThat(answer.at("/notes").valueStream().map(JsonNode::asText))
        .satisfiesExactly(
            note -> assertThat(note).startsWith("body:17: Service s: left out"),
            note -> assertThat(note).contains("kube-scheduler"));
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(
            JOB.replace("gpu: 2", "gpu: lots"),
            "15: Job train: spec.template.spec.containers[0].resources.limits.nvidia.com/gpu is \"lots\""),
        arguments(
            JOB.replace("\"2\"", "2"),
            "8: Job train: spec.template.metadata.annotations.berth.dev/min-pods must be text"),
        arguments(
            JOB.replace("parallelism: 2", "parallelism: two"),
            "5: Job train: spec.parallelism must be a whole number"),
        arguments(
            JOB.replace("parallelism: 2", "parallelism: -1"),
            "5: Job train: spec.parallelism must not be negative"),
        arguments(
            JOB.replace("parallelism: 2", "parallelism: 2000000000"),
            "4: Job train: what-if takes at most 10000 pods"),
        arguments(
            JOB.replace("  template:", "  tamplate:"),
            "6: Job train: there is no field spec.tamplate. Did you mean template?"),
        arguments(
            JOB.substring(0, JOB.indexOf("  template:")),
            "4: Job train: spec.template.spec is missing"),
        arguments(
            JOB.replace("limits:", "limit:"),
            "15: Job train: there is no field spec.template.spec.containers[0].resources.limit. Did you mean limits?"),
        arguments(
            JOB.replace("value:", "valeu:"),
            "13: Job train: there is no field spec.template.spec.containers[0].env[0].valeu. Did you mean value?"),
        arguments(
            JOB + "      nodeSelecter: {a: b}",
            "16: Job train: there is no field spec.template.spec.nodeSelecter. Did you mean nodeSelector?"),
        arguments(
            JOB + "        nodeSelector: {a: b}",
            "16: Job train: there is no field spec.template.spec.containers[0].nodeSelector. Did you mean spec.template.spec.nodeSelector?"),
        arguments(
            JOB + "        limits: {cpu: 1}",
            "16: Job train: there is no field spec.template.spec.containers[0].limits. Did you mean spec.template.spec.containers[0].resources.limits?"),
        arguments(
            NAMESPACE.replace("labels", "lables"),
            "3: Namespace owner: there is no field metadata.lables. Did you mean labels?"),
        arguments(
            JOB + "      priorityClassName: gold",
            "16: Job train: there is no PriorityClass \"gold\""),
        arguments(
            JOB + "      tolerations:\n      -",
            "17: Job train: spec.template.spec.tolerations[0] is empty"),
        arguments(
            JOB + "      topologySpreadConstraints: [{}]",
            "4: Job train: a required field is missing"),
        arguments(JOB.replace("{name: train}", "{}"), "3: Job: metadata.name is missing"),
        arguments(JOB + "---\n" + JOB, "17: Job train: it is given twice, first at body:1"),
        arguments(
            QUEUE.replace("gpu: 2", "gpu: many"),
            "7: Queue owner: guarantee of nvidia.com/gpu is \"many\""),
        arguments(
            QUEUE + "  parent: owner", "4: Queue owner: the parents form a cycle: owner > owner"),
        arguments(
            QUEUE.replace("guarantee", "guaranty"),
            "6: Queue owner: there is no field spec.guaranty. Did you mean guarantee?"),
        arguments(
            QUEUE + "  eviction:\n    notise: 1s",
            "9: Queue owner: there is no field spec.eviction.notise. Did you mean notice?"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("mistakes")
  void anErrorNamesTheLineAndTheField(String manifests, String start) {
    Answer answer = send(manifests).join();

    assertThat(answer.json().path("error").asText()).startsWith("body:" + start);
    assertThat(answer.status()).isEqualTo(400);
  }

  @Test
  void aSecondQuestionIsRefusedWhileOneIsOpen() {
    gate = new CompletableFuture<>();
    reached = new CompletableFuture<>();
    CompletableFuture<Answer> first = send(JOB);
    reached.join();

    int second = send(JOB).join().status();
    gate.complete(null);

    assertThat(second).isEqualTo(429);
    assertThat(first.join().status()).isEqualTo(200);
  }
}
