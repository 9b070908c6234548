package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Gangs start whole and are evicted whole. */
@RealCluster
class GangIT {
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void addFourNodesOfOneGpu(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.createAll(FakeNode.racks(2, 2, node -> node.gpus(1)));
  }

  @Test
  void noMemberStartsUntilThereIsRoomForAll() {
    Workload earlier = Workload.named("lab", "earlier").gpus(1);
    Workload gang = Workload.named("lab", "all-or-none").gpus(1).gang(4);
    cluster.create(earlier.job(2));
    List<Pod> inTheWay = cluster.awaitRunning(earlier, 2);

    cluster.create(gang.job(4));
    cluster.awaitRefused(gang, 4, "berth: there is no room");
    cluster.kubelet().finish(inTheWay.get(0));
    cluster.probe();
    cluster.kubelet().finish(inTheWay.get(1));

    assertThat(history.await(gang, BOUND, 4).get(0))
        .isGreaterThan(history.await(earlier, EXITED, 2).get(1));
  }

  /** Evicting the two youngest borrowers would make room too, but in two racks. */
  @Test
  void aSegmentIsClearedOneRackAndItsReplacementWaitsForThatRack() {
    cluster.declare(queue("owner").guarantee(GPU, 2));
    Workload borrower = Workload.named("guest", "spread").gpus(1);
    Workload gang = inPairs(Workload.named("owner", "pair").gpus(1).gang(2));
    List<String> nodes =
        cluster.client().nodes().list().getItems().stream()
            .map(node -> node.getMetadata().getName())
            .toList();
    for (int i = 0; i < 4; i++) {
      cluster.create(borrower.on(nodes.get(i % 2 * 2 + i / 2)).pod("spread-" + i));
    }
    cluster.awaitRunning(borrower, 4);

    cluster.create(gang.statefulSet(2));

    Pod lost = cluster.awaitRunning(gang, 2).get(0);
    assertThat(cluster.racksOf(gang)).hasSize(1);
    assertThat(history.of(borrower, TERMINATING)).hasSize(2);

    cluster.running(borrower).forEach(cluster.kubelet()::finish);
    var node = cluster.client().nodes().withName(lost.getSpec().getNodeName());
    node.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"unschedulable\": true}}");
    await().until(() -> cluster.metrics().value("berth_capacity", "resource", "cpu") < 32);
    cluster.client().resource(lost).delete();
    cluster.awaitRefused(gang, 1, "berth: there is no room");
    assertThat(Cli.run(cluster, "why", "-n", "owner", lost.getMetadata().getName()).output())
        .contains("outside the rack that its segment is in");

    node.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"unschedulable\": false}}");
    cluster.awaitRunning(gang, 2);
    assertThat(cluster.racksOf(gang)).hasSize(1);
  }

  private static Workload inPairs(Workload gang) {
    return gang.annotation(Keys.SEGMENT_SIZE, "2").annotation(Keys.SEGMENT_WITHIN, "rack");
  }

  @Test
  void noMemberStartsUntilTheLastVictimHasExited() {
    cluster.declare(queue("owner").guarantee(GPU, 2));
    Workload borrower = Workload.named("guest", "slow").gpus(1).stopAfter("1h").graceSeconds(600);
    Workload gang = Workload.named("owner", "pair").gpus(1).gang(2);
    cluster.deploy(borrower, 4);

    cluster.create(gang.job(2));
    List<Entry> victims = history.await(borrower, TERMINATING, 2);
    cluster.kubelet().fail(victims.get(0).pod());
    cluster.awaitRefused(gang, 2, "berth: room is held for it");
    cluster.probe();
    cluster.kubelet().fail(victims.get(1).pod());

    assertThat(history.await(gang, BOUND, 2).get(0))
        .isGreaterThan(history.await(borrower, EXITED, 2).get(1));
    assertThat(history.of(borrower, BOUND)).hasSize(4);
    assertThat(cluster.awaitRunning(gang, 2)).hasSize(2);
    assertThat(cluster.racksOf(gang)).hasSize(1);
  }

  @Test
  void twoGangsThatEachNeedMostOfTheClusterRunOneAfterTheOther() {
    Workload first = Workload.named("lab", "first").gpus(1).gang(3);
    Workload second = Workload.named("lab", "second").gpus(1).gang(3);

    for (int member = 0; member < 3; member++) {
      cluster.create(first.pod("first-" + member), second.pod("second-" + member));
    }

    List<Pod> running = cluster.awaitRunning(first, 3);
    cluster.awaitRefused(second, 3, "berth: there is no room");
    running.forEach(cluster.kubelet()::finish);
    assertThat(history.await(second, BOUND, 3).get(0))
        .isGreaterThan(history.await(first, EXITED, 2).get(1));
  }

  @Test
  void anExtraPodIsEvictedFirstAndThenTheWholeGang() {
    cluster.declare(queue("owner").guarantee(GPU, 2));
    Workload elastic = Workload.named("guest", "elastic").gpus(1).gang(3);
    cluster.deploy(elastic, 4);

    cluster.run(Workload.named("owner", "one").gpus(1));
    cluster.probe();
    assertThat(history.of(elastic, TERMINATING)).hasSize(1);

    cluster.run(Workload.named("owner", "two").gpus(1));
    history.await(elastic, EXITED, 4);
    cluster.awaitRefused(elastic, 3, "berth: there is no room");
    cluster.probe();
    assertThat(history.of(elastic, BOUND)).hasSize(4);
  }

  @Test
  void aGangThatCannotReplaceAMemberIsRolledBackAndStartsAgainWhole() {
    Duration gangTimeout = Duration.ofSeconds(2);
    cluster.declare(policy().with("gangTimeout", gangTimeout.toSeconds() + "s"));
    Workload gang = Workload.named("lab", "ring").gpus(1).gang(4);
    cluster.create(gang.statefulSet(4));
    Pod lost = cluster.awaitRunning(gang, 4).get(0);
    var node = cluster.client().nodes().withName(lost.getSpec().getNodeName());

    node.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"unschedulable\": true}}");
    await().until(() -> cluster.metrics().value("berth_capacity", "resource", "cpu") < 32);
    Instant lostAt = Instant.now();
    cluster.client().resource(lost).delete();

    List<Entry> rolledBack = history.await(gang, DISRUPTED, 3);
    assertThat(rolledBack.get(0).at()).isAfter(lostAt.plus(gangTimeout));
    assertThat(cluster.awaitEvent(gang, "Evicted")).contains("gangTimeout");
    cluster.awaitRefused(gang, 4, "");
    cluster.probe();
    assertThat(history.of(gang, BOUND)).hasSize(4);

    node.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"unschedulable\": false}}");
    cluster.awaitRunning(gang, 4);
  }
}
