package dev.berth.cluster.faults;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.ColdRebuild;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Change;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.Promises;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.SteadyLoad;
import dev.berth.cluster.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/** What the tests of faults share: the load, a queue that reclaims, and the verdict. */
@RealCluster
abstract class UnderLoad {
  /** The namespace and queue that is guaranteed every GPU. Any other borrows. */
  static final String OWNER = "owner";

  Cluster cluster;
  PodHistory history;
  private SteadyLoad load;
  private String test;

  @BeforeEach
  void startTheLoad(Cluster cluster, TestInfo info) {
    this.cluster = cluster;
    history = cluster.history();
    test = info.getDisplayName();
    load = cluster.startLoad();
    cluster.declare(queue(OWNER).guarantee(GPU, 16));
  }

  /** A pod of one GPU that, once evicted, stays until the test lets it go. */
  static Workload slowToLeave(String namespace, String name) {
    return Workload.named(namespace, name).gpus(1).stopAfter("1h").graceSeconds(600);
  }

  /**
   * kube-scheduler waits longer to watch again after each recent loss of the API server. A test
   * that kills the API server starts with this, so that it measures one loss and not earlier
   * tests'.
   */
  void startKubeSchedulerAfresh() {
    cluster.scheduler().restart();
    load.awaitScheduling();
  }

  /**
   * Returns when the start would have begun if Berth had had a core to itself. Other tests share
   * the machine, and the time that it waited for them is no part of its recovery.
   */
  Instant startBerth() {
    Instant launched = Instant.now();
    cluster.berth().start();
    return Collections.max(List.of(launched, Instant.now().minus(cluster.berth().cpuTime())));
  }

  void assertResumes(Instant since, Workload workload, int pods) {
    assertTheLoadResumes(since);
    assertStarts(since, workload, pods);
  }

  void assertTheLoadResumes(Instant since) {
    print("a new gang", load.awaitSchedulingSince(since));
  }

  void assertStarts(Instant since, Workload workload, int pods) {
    List<Entry> bound =
        Awaitility.await("%d bound pods of %s".formatted(pods, workload))
            .atMost(SteadyLoad.recoveryLeft(since))
            .until(() -> history.of(workload, Change.BOUND), found -> found.size() >= pods);
    print(workload, Duration.between(since, Collections.max(bound).at()));
  }

  /** Ends the load, and judges the state and the whole history. */
  void assertNoHarm() {
    load.drain();
    ColdRebuild.assertMatches(cluster);
    Promises.assertKept(cluster);
    assertThat(cluster.metrics().value("berth_planner_faults_total")).isZero();
  }

  private void print(Object what, Duration time) {
    System.out.printf("%s: %s was bound after %d ms%n", test, what, time.toMillis());
  }
}
