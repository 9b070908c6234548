package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.Gpus.exactly;
import static dev.berth.cluster.Gpus.where;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Gpus;
import dev.berth.cluster.Metrics;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The promises hold for GPUs that pods claim, under Kubernetes' default feature gates. */
@RealCluster
class DevicesIT {
  private static final String ATTRIBUTES = "device.attributes['gpu.nvidia.com']";
  private static final String H100 = where(ATTRIBUTES + ".productName == 'H100'");

  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void installTheDriversClass(Cluster cluster) {
    assumeTrue(cluster.sandbox().hasDevices(), "this version has no resource.k8s.io/v1");
    this.cluster = cluster;
    history = cluster.history();
    cluster.create(Gpus.deviceClass());
  }

  @Test
  void threeOfSixRunUnderAMaximumOfThreeAndEveryViewSaysSoAfterARestartToo() {
    node("n1", 8);
    cluster.declare(queue("lab").max(GPU, 3));
    Workload trainer = claiming("lab", "trainer", exactly("count: 1"));

    cluster.create(trainer.job(6));

    cluster.awaitRunning(trainer, 3);
    awaitThreeOfEightInUse(trainer);
    cluster.berth().kill();
    cluster.berth().start();
    awaitThreeOfEightInUse(trainer);
    assertThat(history.of(trainer, BOUND)).hasSize(3);
    cluster.kubelet().finish(cluster.running(trainer).get(0));
    history.await(trainer, BOUND, 4);
  }

  private void awaitThreeOfEightInUse(Workload trainer) {
    cluster.probe();
    await()
        .untilAsserted(
            () -> {
              Metrics metrics = cluster.metrics();
              assertThat(metrics.value("berth_capacity", "resource", GPU)).isEqualTo(8);
              assertThat(metrics.value("berth_queue_usage", "queue", "lab", "resource", GPU))
                  .isEqualTo(3);
              assertThat(metrics.value("berth_queue_demand", "queue", "lab", "resource", GPU))
                  .isEqualTo(3);
              assertThat(item("queues", "lab").path("usage").path(GPU).asText()).isEqualTo("3");
              JsonNode node = item("nodes", "n1");
              assertThat(node.path("allocatable").path(GPU).asText()).isEqualTo("8");
              assertThat(node.path("used").path(GPU).asText()).isEqualTo("3");
            });
    awaitWhy(
        trainer, "AtMaximum", "queue lab may use 3 nvidia.com/gpu, uses 3, and this asks for 1");
  }

  @Test
  void theOwnerOfTwoEvictsTwoOfFourBorrowers() {
    node("n1", 4);
    cluster.declare(queue("owner").guarantee(GPU, 2), queue("guest"));
    Workload borrower = claiming("guest", "inference", exactly("count: 1"));
    Workload owner = claiming("owner", "training", exactly("count: 2"));
    cluster.deploy(borrower, 4);

    cluster.create(owner.job(1));

    cluster.awaitRunning(owner, 1);
    cluster.probe();
    assertThat(history.of(borrower, TERMINATING)).hasSize(2);
    assertThat(history.of(borrower, BOUND)).hasSize(4);
  }

  @Test
  void oneQueueCountsTheGpusOfADevicePluginAndOfSlices() {
    cluster.create(FakeNode.named("plugin").gpus(2).build());
    node("sliced", 4);
    cluster.declare(queue("lab").max(GPU, 3));
    Workload plain = Workload.named("lab", "plain").gpus(1);
    Workload claimer = claiming("lab", "claimer", exactly("count: 1"));
    cluster.create(plain.job(3));
    assertThat(cluster.awaitRunning(plain, 2))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsOnly("plugin");

    cluster.create(claimer.job(2));

    cluster.awaitRunning(claimer, 1);
    awaitWhy(claimer, "AtMaximum", "uses 3");
    await().until(() -> cluster.metrics().value("berth_capacity", "resource", GPU) == 6);
  }

  @Test
  void reclaimFreesADeviceThatTheClaimCanUseAndKeepsItUntilItIsDeallocated() {
    cluster.create(FakeNode.named("n1").build(), Gpus.slice("n1", List.of("L4", "H100", "L4")));
    cluster.createPriorityClass("dear", 1000);
    cluster.declare(queue("owner").guarantee(GPU, 1), queue("guest"));
    Workload dear =
        claiming("guest", "dear", exactly(H100))
            .priorityClass("dear")
            .stopAfter("1h")
            .graceSeconds(600);
    Workload cheap = claiming("guest", "cheap", exactly("count: 1"));
    Workload owner = claiming("owner", "training", exactly(H100));
    cluster.deploy(dear, 1);
    cluster.deploy(cheap, 2);

    cluster.create(owner.job(1));
    Entry victim = history.await(dear, TERMINATING);
    cluster.awaitEvent(dear, "NoRoom");
    Component controllers =
        cluster.sandbox().components().stream()
            .filter(it -> it.name().equals("kube-controller-manager"))
            .findFirst()
            .orElseThrow();
    controllers.pause();
    cluster.kubelet().fail(victim.pod());
    history.await(dear, EXITED);
    cluster.probe();

    awaitWhy(owner, "RoomOnItsWay");
    assertThat(history.of(owner, BOUND)).isEmpty();
    controllers.resume();
    cluster.awaitRunning(owner, 1);
    cluster.probe();
    assertThat(history.of(dear, CREATED)).hasSize(2);
    assertThat(history.of(dear, BOUND)).hasSize(1);
    assertThat(history.harmTo(cheap)).isEmpty();
  }

  /** Four GPUs are free all along, but only three of them match. */
  @Test
  void aGangStartsOnlyOnceEachMemberHasADevice() {
    node("n1", 2);
    cluster.create(FakeNode.named("n2").build(), Gpus.slice("n2", List.of("H100", "H100", "L4")));
    Workload first = claiming("lab", "first", exactly(H100));
    Workload gang = claiming("lab", "ring", exactly(H100)).gang(4);
    Pod running = cluster.run(first);

    cluster.create(gang.job(4));

    cluster.awaitEvent(gang, "NoRoom");
    cluster.probe();
    assertThat(history.of(gang, BOUND)).isEmpty();
    cluster.kubelet().finish(running);
    cluster.awaitRunning(gang, 4);
  }

  @Test
  void aSharedClaimIsChargedOnceAndReclaimTakesAllItsPods() {
    node("n1", 2);
    cluster.declare(queue("owner").guarantee(GPU, 1), queue("guest").max(GPU, 2));
    cluster.create(Gpus.claim("guest", "pair", exactly("count: 2")));
    Workload sharers = Workload.named("guest", "server").sharing("pair");
    Workload owner = claiming("owner", "training", exactly("count: 1"));
    cluster.deploy(sharers, 3);
    awaitUsage("guest", 2);

    cluster.create(owner.job(1));

    cluster.awaitRunning(owner, 1);
    cluster.probe();
    assertThat(history.of(sharers, TERMINATING)).hasSize(3);
    assertThat(history.of(sharers, BOUND)).hasSize(3);
  }

  @Test
  void noFormOfClaimGetsRoundAMaximumAndAdminAccessIsFree() {
    node("n1", 4);
    cluster.createNamespace("ops");
    cluster
        .client()
        .namespaces()
        .withName("ops")
        .patch("{\"metadata\": {\"labels\": {\"resource.kubernetes.io/admin-access\": \"true\"}}}");
    cluster.create(
        Gpus.read(
            """
            kind: DeviceClass
            metadata: {name: large}
            spec: {%s}
            """
                .formatted(
                    where(
                        "device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('40Gi'))"))));
    cluster.declare(queue("ops").max(GPU, 2));
    List<Workload> greedy =
        List.of(
            claiming("ops", "all", exactly("allocationMode: All")),
            claiming("ops", "overlap", "exactly: {deviceClassName: large, count: 3}"),
            claiming(
                "ops",
                "fallback",
                "firstAvailable: [{name: many, deviceClassName: gpu.nvidia.com, count: 3}, {name: one, deviceClassName: gpu.nvidia.com}]"));
    Workload monitor =
        claiming("ops", "monitor", exactly("allocationMode: All, adminAccess: true"));
    Workload modest = claiming("ops", "modest", "exactly: {deviceClassName: large, count: 2}");

    greedy.forEach(it -> cluster.create(it.job(1)));

    greedy.forEach(it -> awaitWhy(it, "AboveMaximum", "may use 2 nvidia.com/gpu"));
    cluster.run(monitor);
    cluster.run(modest);
    awaitUsage("ops", 2);
    assertThat(greedy).allSatisfy(it -> assertThat(history.of(it, BOUND)).isEmpty());
  }

  @Test
  void aFaultyClaimKeepsOnlyItsOwnPodWaiting() {
    node("n1", 2);
    cluster.create(FakeNode.named("n2").build(), Gpus.slice("n2", List.of("L4")));
    Workload misspelt =
        claiming("lab", "misspelt", exactly(where(ATTRIBUTES + ".product == 'H100'")));
    Workload early = Workload.named("lab", "early").claiming("late");
    // kube-scheduler alone would give up on this pod at the L4.
    Workload partly =
        claiming(
            "lab",
            "partly",
            exactly(where(ATTRIBUTES + ".productName == 'H100' || " + ATTRIBUTES + ".nvlink")));

    cluster.create(misspelt.job(1), early.job(1), partly.job(1));

    awaitWhy(misspelt, "NoMatchingNode", "a selector for claim gpus fails", "product");
    awaitWhy(early, "DeviceClaim", "ResourceClaimTemplate late does not exist");
    cluster.awaitRunning(partly, 1);
    cluster.create(Gpus.template("lab", "late", exactly("count: 1")));
    cluster.awaitRunning(early, 1);
  }

  private void node(String name, int gpus) {
    cluster.create(FakeNode.named(name).build(), Gpus.slice(name, gpus));
  }

  /** Creates the template, which has the workload's name. */
  private Workload claiming(String namespace, String name, String request) {
    cluster.create(Gpus.template(namespace, name, request));
    return Workload.named(namespace, name).claiming(name);
  }

  private void awaitUsage(String queue, int gpus) {
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .metrics()
                            .value("berth_queue_usage", "queue", queue, "resource", GPU))
                    .isEqualTo(gpus));
  }

  private void awaitWhy(Workload workload, String reason, String... words) {
    var pod =
        await()
            .until(() -> cluster.waiting(workload), pods -> !pods.isEmpty())
            .get(0)
            .getMetadata();
    await()
        .untilAsserted(
            () ->
                assertThat(
                        Cli.run(cluster, "why", pod.getName(), "-n=" + pod.getNamespace()).output())
                    .contains(
                        Stream.concat(Stream.of("(" + reason + ")"), Stream.of(words)).toList()));
  }

  private JsonNode item(String kind, String name) {
    return Cli.run(cluster, kind, "-o=json")
        .json()
        .path("items")
        .valueStream()
        .filter(it -> it.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " is not among the " + kind));
  }
}
