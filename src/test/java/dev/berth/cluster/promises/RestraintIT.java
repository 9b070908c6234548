package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No eviction is useless, and evictions stop while demand stands still. */
@RealCluster
class RestraintIT {
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void letAnyPodBeEvictedAtOnce(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.declare(policy().eviction("minRuntime", "0s"));
  }

  @Test
  void theLowestRankedPodIsSparedWhenTheNextVictimIsEnough() {
    cluster.create(FakeNode.named("n1").gpus(4).build());
    cluster.declare(queue("owner").guarantee(GPU, 3));
    Workload older = Workload.named("guest", "a-large").gpus(3);
    Workload newer = Workload.named("guest", "b-small").gpus(1);
    Workload owner = Workload.named("owner", "asker").gpus(3);
    cluster.deploy(older, 1);
    cluster.deploy(newer, 1);

    cluster.deploy(owner, 1);

    cluster.probe();
    assertThat(history.of(older, TERMINATING)).hasSize(1);
    assertThat(history.harmTo(newer)).isEmpty();
  }

  @Test
  void nothingIsEvictedForAGangThatWouldStillNotFitAndASmallPodGoesAhead() {
    cluster.createAll(FakeNode.racks(1, 4, node -> node.gpus(2)));
    cluster.createPriorityClass("high", 1000);
    Workload equal = Workload.named("lab", "equal").gpus(1).priorityClass("high");
    Workload low = Workload.named("lab", "low").gpus(2);
    Workload gang = Workload.named("lab", "wide").gpus(2).gang(4).priorityClass("high");
    cluster.deploy(equal, 1);
    cluster.deploy(low, 3);

    cluster.awaitPreemptCallAfter(() -> cluster.create(gang.job(4)));

    cluster.awaitEvent(gang, "NoRoom");
    cluster.run(Workload.named("lab", "small").gpus(1));
    cluster.probe();
    assertThat(history.of(MARKED)).isEmpty();
    assertThat(history.of(DISRUPTED)).isEmpty();
    assertThat(history.of(gang, BOUND)).isEmpty();
  }

  @Test
  void oneMoveMakesRoomForAWholeNodeAndAllThreePodsRun() {
    cluster.createAll(FakeNode.racks(1, 2, node -> node.gpus(8)));
    cluster.declare(
        queue("serving").guarantee(GPU, 2).with("movable", true),
        queue("research").guarantee(GPU, 8));
    Workload replicas =
        Workload.named("serving", "model").gpus(1).annotation("berth.dev/placement", "Spread");
    Workload whole = Workload.named("research", "train").gpus(8);
    assertThat(cluster.deploy(replicas, 2).stream().map(pod -> pod.getSpec().getNodeName()))
        .doesNotHaveDuplicates();

    cluster.deploy(whole, 1);
    history.await(replicas, BOUND, 3);
    cluster.probe();

    assertThat(cluster.running(replicas)).hasSize(2);
    assertThat(history.of(replicas, TERMINATING)).hasSize(1);
    String destination = history.of(replicas, BOUND).get(2).node();
    assertThat(cluster.awaitEvent(replicas, "Evicted"))
        .contains("for queue research", "(Move)", "on node " + destination);
    assertThat(
            cluster.metrics().value("berth_evictions_total", "queue", "serving", "reason", "Move"))
        .isEqualTo(1);
  }

  /** Such a set creates the new pod only once the old one has gone. */
  @Test
  void aPodOfAnOrderedStatefulSetIsMovedToTheRoomKeptForIt() {
    cluster.createAll(FakeNode.racks(1, 2, node -> node.gpus(8)));
    cluster.declare(
        queue("serving").guarantee(GPU, 2).with("movable", true),
        queue("research").guarantee(GPU, 8));
    Workload replicas =
        Workload.named("serving", "db").gpus(1).annotation("berth.dev/placement", "Spread");
    StatefulSet set = replicas.statefulSet(2);
    set.getSpec().setPodManagementPolicy("OrderedReady");
    cluster.create(set);
    cluster.awaitRunning(replicas, 2);

    cluster.deploy(Workload.named("research", "train").gpus(8), 1);

    String destination = history.await(replicas, BOUND, 3).get(2).node();
    assertThat(history.of(replicas, TERMINATING)).hasSize(1);
    assertThat(cluster.awaitEvent(replicas, "Evicted")).contains("on node " + destination);
  }

  /** Either queue is above its guarantee with three pods, and below it with two. */
  @Test
  void twoQueuesThatCannotBothHaveAnotherPodDoNotTakeTurnsEvicting() {
    cluster.create(FakeNode.named("n1").cpu("11").build());
    cluster.declare(
        queue("red").guarantee("cpu", 5).max("cpu", 10),
        queue("blue").guarantee("cpu", 5).max("cpu", 10));
    Workload red = Workload.named("red", "workers").cpu("2");
    Workload blue = Workload.named("blue", "workers").cpu("2");
    cluster.deploy(red, 5);

    cluster.create(blue.deployment(5));

    cluster.awaitRunning(blue, 2);
    cluster.awaitEvent(red, "NoRoom");
    cluster.awaitEvent(blue, "NoRoom");
    // Each probe's exit frees room, and so has every waiting pod planned again.
    for (int round = 0; round < 5; round++) {
      cluster.probe();
    }
    assertThat(history.of(red, TERMINATING)).hasSize(2);
    assertThat(history.harmTo(blue)).isEmpty();
    assertThat(cluster.running(red)).hasSize(3);
  }
}
