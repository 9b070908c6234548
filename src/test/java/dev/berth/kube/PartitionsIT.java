package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Pools of nodes, from kubectl to running pods. */
@RealCluster
class PartitionsIT {
  private static final String GPU = FakeNode.GPU;

  @Test
  void guestsMakeWayAndARelabelledNodeTakesItsUsageAlong(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createNodes(
        List.of(
            FakeNode.named("plain").gpus(2).build(),
            FakeNode.named("fast").gpus(2).label("pool", "fast").build(),
            FakeNode.named("secure").gpus(2).label("pool", "secure").build()));
    kubectl.run("apply", "-f", "deploy/examples/partitions");
    kubectl.run(
        "wait", "--for=condition=Ready", "bpart/fast", "bpart/secure", "queues.berth.dev/research");
    Workload guest = Workload.named("guest", "sweep").gpus(1);
    cluster.create(guest.deployment(6));
    assertThat(cluster.awaitRunning(guest, 4))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsExactlyInAnyOrder("plain", "plain", "fast", "fast");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .metrics()
                            .value("berth_partition_lent", "partition", "fast", "resource", GPU))
                    .isEqualTo(2));

    Workload owner = Workload.named("research", "train").gpus(2);
    assertThat(cluster.run(owner).getSpec().getNodeName()).isEqualTo("fast");
    assertThat(cluster.awaitEvent(guest, "Evicted"))
        .contains("a partition takes back the room that it lent");
    assertThat(cluster.running(guest)).hasSize(2);

    kubectl.run("label", "node", "fast", "pool=secure", "--overwrite");
    await()
        .untilAsserted(
            () ->
                assertThat(kubectl.run("get", "bpart"))
                    .containsPattern("fast +Lendable +True +0 ")
                    .containsPattern("secure +Exclusive +True +2 .*gpu=4 +- +\\S*gpu=2"));
    await()
        .untilAsserted(
            () ->
                assertThat(
                        kubectl.run(
                            "get",
                            "queues.berth.dev",
                            "research",
                            "-o",
                            "jsonpath={.status.partitions[?(@.name=='secure')].usage}"))
                    .contains("gpu\":\"2"));
    assertThat(cluster.history().harmTo(owner)).isEmpty();
  }

  @Test
  void aLabelOpensNoPartition(Cluster cluster) {
    cluster.createNodes(List.of(FakeNode.named("plain").build()));
    cluster.declare(BerthResource.partition("secure", "Exclusive"), BerthResource.queue("web"));
    cluster.create(FakeNode.named("secure").label("pool", "secure").build());
    Workload intruder = Workload.named("web", "intruder").label(Keys.PARTITION, "secure");
    cluster.create(intruder.pod());
    assertThat(cluster.awaitEvent(intruder, "PartitionForbidden")).contains("secure");

    cluster.declare(
        BerthResource.queue("web").with("partitions", List.of(Map.of("name", "secure"))));
    assertThat(cluster.awaitRunning(intruder, 1).get(0).getSpec().getNodeName())
        .isEqualTo("secure");
  }

  @Test
  void aMaximumHoldsWhereAPodRunsWhateverBroughtItThere(Cluster cluster) {
    cluster.declare(
        BerthResource.partition("a100", "Lendable"),
        BerthResource.queue("lab")
            .with("partitions", List.of(Map.of("name", "a100", "max", Map.of(GPU, 8)))));
    cluster.createNodes(
        List.of(
            FakeNode.named("a100")
                .gpus(16)
                .label("pool", "a100")
                .label("product", "A100")
                .build()));
    Workload selecting =
        Workload.named("lab", "train")
            .gpus(4)
            .spec(spec -> spec.addToNodeSelector("product", "A100"));
    Workload guest = Workload.named("lab", "guest").gpus(4);

    cluster.create(selecting.deployment(4));
    cluster.awaitRunning(selecting, 2);
    cluster.awaitRefused(selecting, 2, "its queue is at its maximum");
    cluster.create(guest.pod());
    cluster.awaitEvent(guest, "NoRoom");

    assertThat(cluster.history().peakUsage("lab", GPU)).isEqualTo(8);
    assertThat(Cli.run(cluster, "queues").output())
        .containsPattern("lab +a100 +2 +2 +- +nvidia.com/gpu=8 +\\S*gpu=8");
  }

  @Test
  void aGangFallsBackWholeAndAnEntitledPodEvictsAtHome(Cluster cluster) {
    cluster.declare(
        BerthResource.partition("h100", "Exclusive"),
        BerthResource.partition("a100", "Lendable"),
        BerthResource.queue("web")
            .with("partitions", List.of(Map.of("name", "h100")))
            .with("defaultPartition", "h100"),
        BerthResource.queue("lab")
            .with(
                "partitions",
                List.of(
                    Map.of("name", "h100", "guarantee", Map.of(GPU, 1)), Map.of("name", "a100")))
            .with("defaultPartition", "h100")
            .with("fallbackPartitions", List.of("a100")));
    cluster.createNodes(
        List.of(
            FakeNode.named("h100").gpus(2).label("pool", "h100").build(),
            FakeNode.named("a100").gpus(3).label("pool", "a100").build()));
    Workload borrower = Workload.named("web", "sweep").gpus(1);
    Workload gang = Workload.named("lab", "train").gpus(1).gang(2);
    cluster.deploy(borrower, 2);

    cluster.create(gang.job(2));
    assertThat(cluster.awaitRunning(gang, 2))
        .extracting(pod -> pod.getSpec().getNodeName())
        .containsOnly("a100");
    assertThat(cluster.history().harmTo(borrower)).isEmpty();

    assertThat(cluster.run(Workload.named("lab", "owner").gpus(1)).getSpec().getNodeName())
        .isEqualTo("h100");

    Workload late = Workload.named("lab", "late").gpus(2);
    cluster.create(late.pod());
    cluster.awaitEvent(late, "NoRoom");
    assertThat(Cli.run(cluster, "why", "late", "-n=lab").output())
        .contains("In h100: ", "In a100: ");
  }

  @Test
  void aPodThatSelectsEitherTypeGetsItsGuaranteeInTheSecondPastABudget(Cluster cluster) {
    cluster.declare(
        BerthResource.policy().eviction("budgetDeadline", "2s").eviction("notice", "0s"),
        BerthResource.partition("h100", "Exclusive"),
        BerthResource.partition("a100", "Exclusive"),
        BerthResource.queue("web")
            .with("partitions", List.of(Map.of("name", "h100"), Map.of("name", "a100"))),
        BerthResource.queue("lab")
            .with(
                "partitions",
                List.of(
                    Map.of("name", "h100"), Map.of("name", "a100", "guarantee", Map.of(GPU, 1)))));
    cluster.createNodes(
        Stream.of("h100", "a100")
            .map(type -> FakeNode.named(type).gpus(1).label("pool", type).label("nvlink", "yes"))
            .map(FakeNode::build)
            .toList());
    Workload guarded =
        Workload.named("web", "guarded").gpus(1).spec(it -> it.addToNodeSelector("nvlink", "yes"));
    Workload owner =
        Workload.named("lab", "either").gpus(1).spec(it -> it.addToNodeSelector("nvlink", "yes"));
    cluster.create(guarded.budget(2));
    cluster.deploy(guarded, 2);

    assertThat(cluster.run(owner).getSpec().getNodeName()).isEqualTo("a100");
    assertThat(cluster.awaitEvent(guarded, "Evicted")).contains("(BudgetDeadline)");
  }

  @Test
  void aGuestKeepsItsPartOfTheMaximumWhenItIsRelabelled(Cluster cluster) {
    cluster.declare(
        BerthResource.partition("a100", "Lendable"),
        BerthResource.queue("lab")
            .with("partitions", List.of(Map.of("name", "a100", "max", Map.of(GPU, 8)))));
    cluster.create(FakeNode.named("a100").gpus(16).label("pool", "a100").build());
    Workload guests = Workload.named("lab", "sweep").gpus(4);
    cluster.create(guests.job(3));
    cluster.awaitRunning(guests, 2);

    new Kubectl(cluster).run("label", "pods", "--all", "-n=lab", Keys.PARTITION + "=a100");

    await()
        .untilAsserted(
            () ->
                assertThat(Cli.run(cluster, "why", "job/sweep", "-n=lab", "-o=json").output())
                    .contains("AtMaximum"));
    assertThat(cluster.history().peakUsage("lab", GPU)).isEqualTo(8);
  }

  @Test
  void aBookingClearsATaintedPartitionAndItsJobRunsThere(Cluster cluster) {
    cluster.declare(
        BerthResource.partition("a100", "Lendable"),
        BerthResource.queue("lab")
            .with("partitions", List.of(Map.of("name", "a100", "guarantee", Map.of(GPU, 2))))
            .with("reservations", "maxShare", "100%"));
    cluster.create(
        FakeNode.named("a100")
            .gpus(2)
            .label("pool", "a100")
            .taint("dedicated", "a100", "NoSchedule")
            .build());
    Workload guest = tolerant(Workload.named("web", "sweep").gpus(1));
    cluster.deploy(guest, 2);

    cluster.declare(
        BerthResource.reservation("soon")
            .with("queue", "lab")
            .with("partition", "a100")
            .with("resources", GPU, 2)
            .with("start", Instant.now().plusSeconds(10).toString())
            .with("duration", "1h"));

    cluster.awaitEvent(guest, "Evicted");
    Workload booked =
        tolerant(Workload.named("lab", "train").gpus(1).gang(2).label(Keys.RESERVATION, "soon"));
    cluster.create(booked.job(2));
    cluster.awaitRunning(booked, 2);
    assertThat(Cli.run(cluster, "reservations").output()).containsPattern("soon +lab +a100 +Open ");
  }

  private static Workload tolerant(Workload workload) {
    return workload.spec(
        spec ->
            spec.addNewToleration().withKey("dedicated").withOperator("Exists").endToleration());
  }
}
