package dev.berth.cluster;

import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.GONE;
import static dev.berth.cluster.PodHistory.Change.RUNNING;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.PodHistory.Entry;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Kubelet;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The sandbox behaves as a cluster does. No test here depends on what Berth decides. */
@RealCluster
class SandboxIT {
  private static final String NODE = "rack-1-node-1";

  private Cluster cluster;

  @BeforeEach
  void addNodes(Cluster empty) {
    cluster = empty;
    assertThat(cluster.client().pods().inAnyNamespace().list().getItems()).isEmpty();
    cluster.createAll(FakeNode.racks(2, 2, node -> node.cpu("4").gpus(1)));
  }

  @Test
  void theStockSchedulerRunsADeploymentAStatefulSetAndAJob() {
    cluster.sandbox().startStockScheduler();
    cluster.createPriorityClass("urgent", 1000);
    Workload web = Workload.named("shop", "web").unmanaged().gpus(1);
    Workload store = Workload.named("shop", "store").unmanaged().priorityClass("urgent");
    Workload report = Workload.named("shop", "report").unmanaged().cpu("1").runFor("200ms");
    Job job = report.job(3);

    cluster.create(web.deployment(5), store.statefulSet(2), job);

    cluster.awaitRunning(web, 4);
    cluster.awaitRefused(web, 1, "Insufficient nvidia.com/gpu");
    assertThat(cluster.racksOf(web)).containsExactly("rack-1", "rack-2");
    assertThat(cluster.awaitRunning(store, 2))
        .allSatisfy(pod -> assertThat(pod.getStatus().getStartTime()).isNotNull());
    cluster.awaitCondition(job, "Complete");
  }

  @Test
  void anEvictedPodIsKilledOnlyWhenItsGracePeriodEnds() {
    Workload slow = onNode("slow").stopAfter("1h").graceSeconds(2);
    Pod pod = run(slow);

    Instant evictedAt = Instant.now();
    assertThat(cluster.client().pods().resource(pod).evict()).isTrue();

    cluster.history().await(slow, GONE);
    assertThat(cluster.history().of(slow))
        .extracting(Entry::change)
        .containsExactly(CREATED, BOUND, RUNNING, DISRUPTED, TERMINATING, EXITED, GONE);
    Entry exit = cluster.history().await(slow, EXITED);
    assertThat(exit.at()).isAfterOrEqualTo(evictedAt.plusSeconds(2));
    assertThat(exit.detail()).isEqualTo("Failed");
    assertThat(exitCodeOf(exit.pod())).isEqualTo(137);
  }

  @Test
  void aStuckPodOutlastsItsGracePeriod() {
    Workload stuck = onNode("stuck").stopAfter(Kubelet.NEVER).graceSeconds(1);
    Workload slower = onNode("slower").stopAfter("2s").graceSeconds(3600);
    cluster.client().resource(run(stuck)).delete();
    cluster.client().resource(run(slower)).delete();

    assertThat(exitCodeOf(cluster.history().await(slower, GONE).pod())).isEqualTo(143);
    assertThat(cluster.history().of(stuck)).last().extracting(Entry::change).isEqualTo(TERMINATING);
  }

  @Test
  void aSecondDeletionShortensTheGracePeriod() {
    Workload slow = onNode("slow").stopAfter("1h").graceSeconds(3600);
    var pod = cluster.client().resource(run(slow));
    pod.delete();

    pod.withGracePeriod(1).delete();

    assertThat(exitCodeOf(cluster.history().await(slow, EXITED).pod())).isEqualTo(137);
  }

  @Test
  void aPodThatExitsWithZeroOnSigtermSucceeds() {
    Workload tidy = onNode("tidy").stopCode(0);

    cluster.client().resource(run(tidy)).delete();

    assertThat(cluster.history().await(tidy, EXITED).detail()).isEqualTo("Succeeded");
  }

  @Test
  void aPodOnADisconnectedNodeNeverGoes() {
    Workload lost = onNode("lost").graceSeconds(1);
    Workload slower = onNode("slower").on("rack-2-node-1").stopAfter("2s");
    List<Pod> pods = List.of(run(lost), run(slower));
    cluster.kubelet().disconnect(NODE);

    cluster.client().resourceList(pods).delete();

    cluster.history().await(slower, GONE);
    assertThat(cluster.history().of(lost)).last().extracting(Entry::change).isEqualTo(TERMINATING);
    assertThat(cluster.client().nodes().withName(NODE).require().getStatus().getConditions())
        .extracting(it -> it.getType() + "=" + it.getStatus())
        .containsExactly("Ready=Unknown");
  }

  @Test
  void aJobFailsWhenItsPodDoes() {
    Workload broken = onNode("broken");
    Job job = broken.job(1);
    cluster.create(job);

    cluster.kubelet().fail(cluster.awaitRunning(broken, 1).get(0));

    cluster.awaitCondition(job, "Failed");
  }

  @Test
  void aBudgetRefusesTheEvictionThatWouldBreakIt() {
    Workload guarded = onNode("guarded");
    var budget = cluster.client().resource(guarded.budget(1));
    cluster.create(guarded.pod("one"), guarded.pod("two"), budget.item());
    List<Pod> pods = cluster.awaitRunning(guarded, 2);
    await().until(() -> budget.get().getStatus().getDisruptionsAllowed() == 1);

    assertThat(pods)
        .map(pod -> cluster.client().pods().resource(pod).evict())
        .containsExactly(true, false);
  }

  @Test
  void aBadDurationFailsThatPodAndSaysWhy() {
    Workload typo = onNode("typo").runFor("soon");

    cluster.create(typo.pod());

    assertThat(cluster.history().await(typo, EXITED).pod().getStatus().getMessage())
        .contains(Kubelet.RUN_FOR, "'soon'");
  }

  @Test
  void theShippedSchedulerConfigurationHoldsPodsBackWhileBerthIsDown() {
    Workload managed = Workload.named("default", "managed");
    cluster.berth().stop();

    cluster.create(managed.pod());

    cluster.awaitRefused(managed, 1, cluster.berthLaunch().url() + "/extender/filter");
    cluster.berth().start();
    assertThat(cluster.metrics().value("jvm_memory_used_bytes", "area", "heap")).isPositive();
  }

  @Test
  void aPausedSchedulerBindsNothingUntilItIsResumed() {
    Component scheduler = cluster.sandbox().startStockScheduler();
    Workload late = Workload.named("default", "late").unmanaged();
    scheduler.pause();
    cluster.create(late.pod());
    Workload slow = onNode("slow").runFor("1s");
    cluster.create(slow.pod());
    cluster.history().await(slow, EXITED);
    assertThat(cluster.waiting(late)).hasSize(1);

    scheduler.resume();

    cluster.awaitRunning(late, 1);
  }

  private static Workload onNode(String name) {
    return Workload.named("default", name).unmanaged().on(NODE);
  }

  private Pod run(Workload workload) {
    cluster.create(workload.pod());
    return cluster.awaitRunning(workload, 1).get(0);
  }

  private static int exitCodeOf(Pod pod) {
    return pod.getStatus().getContainerStatuses().get(0).getState().getTerminated().getExitCode();
  }
}
