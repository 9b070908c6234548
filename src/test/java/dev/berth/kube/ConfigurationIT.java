package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.records.ClusterRecordStore;
import dev.berth.kube.records.RecordName;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreContract;
import dev.berth.kube.records.StoreException;
import dev.berth.metrics.Metrics;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queues and the policy, as an operator handles them. */
@RealCluster
class ConfigurationIT {
  private static final String AT_MAXIMUM = "berth: its queue is at its maximum";

  private final Workload work = Workload.named("lab", "work").cpu("1");
  private Cluster cluster;
  private Kubectl kubectl;

  @BeforeEach
  void addANode(Cluster cluster) {
    this.cluster = cluster;
    kubectl = new Kubectl(cluster);
    cluster.create(FakeNode.named("n1").gpus(4).build());
  }

  @Test
  void aChangedQueueAppliesAtOnceAndKubectlShowsItsFigures() {
    BerthResource lab = BerthResource.queue("lab").guarantee("cpu", "25%").max("cpu", 3);
    cluster.declare(lab);
    cluster.createAll(work.pods(5));
    cluster.awaitRunning(work, 3);
    cluster.awaitRefused(work, 2, AT_MAXIMUM);

    await()
        .untilAsserted(
            () ->
                assertThat(kubectl.run("get", "queues"))
                    .isEqualToNormalizingWhitespace(
                        "NAME READY GUARANTEE MAX USAGE WAITING lab True cpu=2 cpu=3 cpu=3 2"));
    assertThat(kubectl.run("get", "berth")).contains("lab");
    assertThat(kubectl.run("get", "bq", "lab", "-o", "jsonpath={.status.demand.cpu}"))
        .isEqualTo("2");

    cluster.declare(lab.max("cpu", 4));
    cluster.awaitRunning(work, 4);
    cluster.client().resource(lab.build()).delete();
    cluster.awaitRunning(work, 5);
  }

  @Test
  void aChangedPolicyAppliesAtOnceAndOnlyTheDefaultOneIsRead() {
    cluster.create(FakeNode.named("n2").label("example.com/cabinet", "c1").build());
    work.annotation("berth.dev/within", "rack");
    assertThat(
            kubectl
                .apply("SchedulingPolicy", "other", "topology: {rack: [example.com/cabinet]}")
                .exitCode())
        .isZero();
    awaitCondition(
        "bsp/other", "Ready", "False Ignored only the SchedulingPolicy named default is read");
    cluster.create(work.pod());
    cluster.awaitRefused(work, 1, "berth: ");

    cluster.declare(
        BerthResource.policy()
            .with("topology", "rack", List.of("example.com/cabinet"))
            .eviction("mode", "Observe"));

    assertThat(cluster.awaitRunning(work, 1).get(0).getSpec().getNodeName()).isEqualTo("n2");
    assertThat(kubectl.run("get", "bsp", "default"))
        .isEqualToNormalizingWhitespace(
            "NAME EVICTION ORDER PLACEMENT READY default Observe Guarantee Auto True");
  }

  @Test
  void conflictsBetweenQueuesGetConditionsThatClear() {
    BerthResource first = BerthResource.queue("first").namespaces("lab").guarantee(FakeNode.GPU, 3);
    cluster.declare(first);
    cluster.declare(BerthResource.queue("second").namespaces("lab").guarantee(FakeNode.GPU, 3));

    awaitCondition(
        "bq/second",
        "NamespaceConflict",
        "True KeptByOlderQueue namespace lab is kept by the older Queue first");
    awaitCondition("bq/first", "NamespaceConflict", "False");
    awaitCondition("bq/first", "Oversubscribed", "True GuaranteesAboveCapacity");

    cluster.client().resource(first.build()).delete();
    awaitCondition("bq/second", "NamespaceConflict", "False");
    awaitCondition("bq/second", "Oversubscribed", "False");
  }

  @Test
  void amountsAndDurationsAreTakenAsPeopleTypeThem() {
    String spec =
        "guarantee: {cpu: 0.5, memory: 25%, nvidia.com/gpu: 2}, max: {cpu: '200', memory:"
            + " 68719476736, ephemeral-storage: 4Gi}, eviction: {minRuntime: 1h30m, notice: 0s}";

    assertThat(kubectl.apply("Queue", "lab", spec).output()).contains("created");

    await()
        .untilAsserted(
            () ->
                assertThat(kubectl.run("get", "bq", "lab"))
                    .contains(
                        "cpu=500m,memory=8Gi,nvidia.com/gpu=2",
                        "cpu=200,ephemeral-storage=4Gi,memory=64Gi"));
    assertThat(kubectl.run("explain", "queue.spec.guarantee"))
        .contains("What the queue can always get");
  }

  @Test
  void theSchemaRefusesWhatItCanAndNamesTheField() {
    Map<String, String> queues =
        Map.of(
            "guarantee: {memory: 4GB}", "spec.guarantee.memory",
            "guarantee: {cpu: '1,5'}", "spec.guarantee.cpu",
            "max: {cpu: -1}", "spec.max.cpu",
            "namespaces: [Lab_A]", "spec.namespaces[0]",
            "eviction: {notice: 5 minutes}", "spec.eviction.notice",
            "maxPriority: 9999999999", "spec.maxPriority",
            "guarantees: {cpu: 1}", "unknown field \"spec.guarantees\"");
    Map<String, String> policies =
        Map.of(
            "order: Fair",
                "supported values: \"Guarantee\", \"GuaranteeCpuMemory\", \"NewestFirst\"",
            "placement: pack", "spec.placement",
            "eviction: {mode: 'Off'}", "spec.eviction.mode",
            "gangTimeout: 300", "spec.gangTimeout",
            "topology: {rack: [not a key]}", "spec.topology.rack[0]");

    queues.forEach((spec, cause) -> assertRefused(kubectl.apply("Queue", "lab", spec), cause));
    policies.forEach(
        (spec, cause) -> assertRefused(kubectl.apply("SchedulingPolicy", "default", spec), cause));
  }

  @Test
  void theLastValidSpecStaysInForceAcrossARestartAndABrokenQueueBlocksNoOther() {
    BerthResource lab = BerthResource.queue("lab").max("cpu", 2);
    BerthResource policy = BerthResource.policy().eviction("mode", "Disabled");
    cluster.declare(lab, policy);
    cluster.declare(
        lab.max("cpu", "150%"),
        policy.with("gangTimeout", "0s"),
        BerthResource.queue("broken").max("cpu", Map.of("a", true)));

    cluster.berth().restart();
    cluster.createAll(work.pods(3));

    cluster.awaitRefused(work, 1, AT_MAXIMUM);
    cluster.awaitRunning(work, 2);
    await()
        .until(
            () ->
                kubectl
                    .run("get", "bq", "lab", "-o", "jsonpath={.status.waitingPods}")
                    .equals("1"));
    awaitCondition(
        "bq/lab",
        "Ready",
        "False Invalid max of cpu is \"150%\": a share must be between 0% and 100%, not 150%. The"
            + " last valid spec stays in force");
    awaitCondition("bq/broken", "Ready", "False Invalid max of cpu is {\"a\":true}");
    assertThat(kubectl.run("get", "bsp", "--no-headers"))
        .isEqualToNormalizingWhitespace("default Disabled Guarantee Auto False");

    cluster.declare(lab.max("cpu", 3));
    cluster.awaitRunning(work, 3);
    awaitCondition("bq/lab", "Ready", "True Applied");
  }

  @Test
  void aSettledStatusIsLeftAlone() {
    await().until(() -> cluster.metrics().value("berth_capacity", "resource", "cpu") == 8);
    double before = cluster.metrics().value("berth_api_writes_total", "kind", "status");

    cluster.declare(
        BerthResource.queue("lab").guarantee("cpu", 0.5).max("memory", 1L << 36),
        BerthResource.policy());

    await()
        .during(Duration.ofSeconds(3))
        .atMost(Duration.ofSeconds(10))
        .until(
            () ->
                cluster.metrics().value("berth_api_writes_total", "kind", "status") - before == 2);
  }

  @Test
  void berthWorksWithoutItsCrdsAndPicksThemUpOnceInstalled() {
    var definitions = cluster.client().apiextensions().v1().customResourceDefinitions();
    List<CustomResourceDefinition> installed = definitions.list().getItems();
    try {
      definitions.delete();
      await().until(() -> definitions.list().getItems().isEmpty());
      cluster.berth().restart();
      cluster.create(work.pod("work-0"));
      cluster.awaitRunning(work, 1);
      assertThat(Cli.run(cluster, "status").err())
          .contains("the CRD records.berth.dev is not installed");
      assertThat(cluster.metrics().value("berth_records_failing")).isPositive();
    } finally {
      for (CustomResourceDefinition crd : installed) {
        cluster.create(
            new CustomResourceDefinitionBuilder()
                .withNewMetadata()
                .withName(crd.getMetadata().getName())
                .endMetadata()
                .withSpec(crd.getSpec())
                .build());
      }
    }

    await()
        .ignoreException(KubernetesClientException.class)
        .pollInSameThread()
        .untilAsserted(
            () ->
                cluster.declare(BerthResource.queue("lab").max("cpu", 1), BerthResource.policy()));
    cluster.create(work.pod("work-1"));
    cluster.awaitRefused(work, 1, AT_MAXIMUM);
    await()
        .untilAsserted(
            () ->
                assertThat(Cli.run(cluster, "status").err()).doesNotContain("evictions", "memory"));
  }

  @Test
  void recordsAreWrittenByVersionOnlyByALeaderAndApartForEachInstallation() throws StoreException {
    RecordStore standby = storeOf("one", Authority.NONE);

    StoreContract.check(storeOf("one", Authority.SOLE));
    StoreContract.check(storeOf("two", Authority.SOLE));

    assertThatExceptionOfType(StoreException.class)
        .isThrownBy(() -> standby.write(new RecordName("trial", "c"), 1, new byte[1], null))
        .withMessage("this replica does not lead");
    assertThat(standby.list("trial")).hasSize(1);
    assertThat(kubectl.run("get", "records", "-l", "berth.dev/installation=two", "-oname").lines())
        .containsExactly("record.berth.dev/two.other.a", "record.berth.dev/two.trial.a");
  }

  private RecordStore storeOf(String installation, Authority authority) {
    return new ClusterRecordStore(
        cluster.client(), installation, authority, new Metrics(new SimpleMeterRegistry()));
  }

  private void awaitCondition(String object, String type, String start) {
    String fields =
        "jsonpath={range .status.conditions[?(@.type=='%s')]}{.status} {.reason} {.message}{end}"
            .formatted(type);
    await()
        .untilAsserted(
            () -> assertThat(kubectl.run("get", object, "-o", fields)).startsWith(start));
  }

  private static void assertRefused(Kubectl.Result result, String cause) {
    assertThat(result.output()).contains(cause);
    assertThat(result.exitCode()).isEqualTo(1);
  }
}
