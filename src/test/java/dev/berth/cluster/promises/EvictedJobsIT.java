package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Denial;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.cluster.faults.AdmissionGate;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.fabric8.kubernetes.api.model.batch.v1.PodFailurePolicy;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An eviction costs a Job only its pods' unfinished work, as the real Job controller counts it. */
@RealCluster
class EvictedJobsIT {
  private static final String TRACKING = "batch.kubernetes.io/job-tracking";
  private static final String FAIL_ON_EXIT =
      "{action: FailJob, onExitCodes: {operator: NotIn, values: [0]}}";
  private static final String LOG_COLLECTOR = "example.com/collect-logs";

  private final Workload borrower = Workload.named("guest", "train").gpus(1);
  private final Workload owner = Workload.named("owner", "asker");
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void guaranteeTheOwnerItsGpus(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.declare(queue("owner").guarantee(GPU, 12));
  }

  @Test
  void aPlainGangRunsAgainWithNoFailureCounted() {
    assertComesBack(borrower.gang(16).job(16));
  }

  @Test
  void aGangWhosePolicyIgnoresDisruptionsDoesNotBackOff() {
    assertComesBack(withRule(borrower.gang(16).job(16), onDisruption("Ignore")));
  }

  @Test
  void anIndexedJobRunsEveryIndexAgain() {
    Job job = borrower.gang(4).job(4);
    job.getSpec().setCompletionMode("Indexed");

    assertComesBack(job);

    assertThat(cluster.running(borrower))
        .map(
            pod ->
                pod.getMetadata().getAnnotations().get("batch.kubernetes.io/job-completion-index"))
        .containsExactlyInAnyOrder("0", "1", "2", "3");
  }

  @Test
  void aVictimThatExitsWithZeroDoesNotPassForFinishedWork() {
    assertComesBack(borrower.stopCode(0).job(4));

    assertThat(history.await(borrower, EXITED).detail()).isEqualTo("Succeeded");
  }

  @Test
  void aRuleOnExitCodesDoesNotFailTheJobForAVictimThatLingers() {
    Job job = withRule(borrower.job(4), FAIL_ON_EXIT);
    job.getSpec().getTemplate().getMetadata().setFinalizers(List.of(LOG_COLLECTOR));

    try {
      assertComesBack(job);
    } finally {
      collectLogs(job);
    }
  }

  @Test
  void norForVictimsThatExitAtOnce() {
    assertComesBack(
        withRule(borrower.stopAfter("0s").stopCode(143).gang(16).job(16), FAIL_ON_EXIT));
  }

  @Test
  void aPodOfSuchAJobIsItsJobsAgainAfterARefusal() {
    Job job = withRule(borrower.job(1), FAIL_ON_EXIT);
    Pod pod = lend(job).get(0);

    Denial.ofRealEviction(cluster, pod)
        .during(
            () -> {
              cluster.create(owner.gpus(1).pod());
              cluster.awaitEvent(owner, "EvictionRefused");
              cluster.client().resource(owner.pod()).delete();

              assertStillCounts(job, pod);
            });
  }

  @Test
  void aJobThatAsksToCountDisruptionsHasThemCounted() {
    Job job = withRule(borrower.job(1), onDisruption("Count"));
    lend(job);

    cluster.run(owner.gpus(1));

    assertFailsOnce(job, "BackoffLimitExceeded");
  }

  @Test
  void aJobThatAsksToFailOnADisruptionFails() {
    Job job = withRule(borrower.job(1), onDisruption("FailJob"));
    lend(job);

    cluster.run(owner.gpus(1));

    assertFailsOnce(job, "PodFailurePolicy");
  }

  @Test
  void aPodThatFailsByItselfCountsEvenWhileItHasNotice() {
    cluster.declare(queue("guest").eviction("notice", "1h"));
    Job job = borrower.job(1);
    lend(job);
    cluster.create(owner.gpus(1).pod());

    cluster.kubelet().fail(history.await(borrower, MARKED).pod());

    assertFailsOnce(job, "BackoffLimitExceeded");
  }

  @Test
  void aPodWhoseEvictionIsRefusedIsLeftAsItWas() {
    Job job = borrower.job(1);
    Pod pod = lend(job).get(0);

    Denial.ofRealEviction(cluster, pod)
        .during(
            () -> {
              cluster.create(owner.gpus(1).pod());
              cluster.awaitEvent(owner, "EvictionRefused");

              assertStillCounts(job, pod);
              assertThat(history.of(borrower, CREATED)).hasSize(1);
            });
  }

  @Test
  void soIsOneThatBerthDiedOverWhenItsAskerHasGoneMeanwhile() throws IOException {
    Job job = borrower.job(1);
    Pod pod = lend(job).get(0);
    try (AdmissionGate gate = AdmissionGate.onAllEvictions(cluster, "guest")) {
      cluster.create(owner.gpus(1).pod());
      gate.awaitHeld(1);
      cluster.berth().kill();
    }
    Pod halfway = cluster.client().resource(pod).require();
    assertThat(halfway.getFinalizers()).doesNotContain(TRACKING);
    assertThat(Cluster.conditionOf(halfway, "berth.dev/JobTrackingRemoved")).isPresent();

    cluster.client().resource(owner.pod()).delete();
    cluster.berth().start();

    assertStillCounts(job, pod);
    assertThat(history.of(borrower, CREATED)).hasSize(1);
  }

  @Test
  void aGangThatIsEndedForItsTimeIsNoVictim() {
    cluster.declare(queue("guest").with("limits", "maxRuntime", "3s"));
    Job job = withRule(borrower.stopCode(0).gang(2).job(2), onDisruption("Ignore"));
    cluster.create(FakeNode.named("n1").gpus(2).build(), borrower.budget(2), job);

    JobStatus status = cluster.awaitCondition(job, "Failed");

    assertThat(status.getConditions())
        .extracting(it -> it.getReason())
        .containsOnly("BackoffLimitExceeded");
    assertThat(status.getFailed()).isEqualTo(2);
    assertThat(history.of(borrower, CREATED)).hasSize(2);
    assertThat(cluster.awaitEvent(borrower, "TimeLimitNear")).contains("Berth will end this pod");
    assertThat(cluster.awaitEvent(borrower, "TimeLimitReached")).contains("maxRuntime 3s");
    assertThat(cluster.pods(borrower))
        .isNotEmpty()
        .allSatisfy(
            pod -> {
              assertThat(pod.getStatus().getReason()).isEqualTo("DeadlineExceeded");
              assertThat(Cluster.conditionOf(pod, "DisruptionTarget")).isEmpty();
              assertThat(Cluster.conditionOf(pod, "berth.dev/TimeLimitReached"))
                  .map(PodCondition::getStatus)
                  .contains("True");
            });
  }

  @Test
  void servicesReplaceAPodThatIsOutOfTimeAndAJobMayGiveUp() {
    cluster.declare(queue("guest").with("limits", "maxRuntime", "2s").eviction("maxGrace", "1s"));
    Workload web = Workload.named("guest", "web");
    Workload store = Workload.named("guest", "store");
    Job once =
        withRule(
            Workload.named("guest", "once").job(1),
            "{action: FailJob, onPodConditions: [{type: berth.dev/TimeLimitReached, status:"
                + " 'True'}]}");
    Workload slow = Workload.named("guest", "slow").stopAfter("365d").graceSeconds(31_536_000);
    cluster.create(
        FakeNode.named("n1").build(),
        web.deployment(1),
        store.statefulSet(1),
        slow.deployment(1),
        once);

    await()
        .until(
            () -> Stream.of(web, store, slow).allMatch(it -> history.of(it, CREATED).size() > 1));

    assertThat(cluster.pods(web))
        .map(pod -> pod.getStatus().getReason())
        .contains("DeadlineExceeded");
    assertThat(Cluster.conditionOf(history.await(slow, EXITED).pod(), "DisruptionTarget"))
        .isEmpty();
    assertFailsOnce(once, "PodFailurePolicy");
  }

  @Test
  void aPodWhoseDeadlineAQuotaRefusesIsDeletedAndCounted() {
    cluster.declare(queue("guest").with("limits", "maxRuntime", "2s"));
    Map<String, Quantity> none = Map.of("pods", new Quantity("0"));
    ResourceQuota quota =
        new ResourceQuotaBuilder()
            .withNewMetadata()
            .withNamespace("guest")
            .withName("no-deadlines")
            .endMetadata()
            .withNewSpec()
            .withScopes("Terminating")
            .withHard(none)
            .endSpec()
            .withNewStatus()
            .withHard(none)
            .withUsed(none)
            .endStatus()
            .build();
    Job job = withRule(borrower.job(1), onDisruption("Ignore"));
    cluster.create(FakeNode.named("n1").gpus(1).build(), quota);
    try {
      // The sandbox has no controller to write it.
      cluster.client().resource(quota).patchStatus();
      cluster.create(job);

      assertFailsOnce(job, "BackoffLimitExceeded");
      assertThat(history.await(borrower, EXITED).pod().getSpec().getActiveDeadlineSeconds())
          .isNull();
    } finally {
      cluster.client().resource(quota).delete();
    }
  }

  /** Gives the cluster just the GPUs that the Job needs, and returns its pods once they run. */
  private List<Pod> lend(Job job) {
    int pods = job.getSpec().getParallelism();
    cluster.create(FakeNode.named("n1").gpus(pods).build(), job);
    return cluster.awaitRunning(borrower, pods);
  }

  /** The owner takes three quarters of the GPUs, and leaves. */
  private void assertComesBack(Job job) {
    int pods = lend(job).size();
    Pod asker = cluster.run(owner.gpus(pods * 3 / 4));

    cluster.client().resource(asker).delete();

    cluster.awaitRunning(borrower, pods);
    // The controller counts a pod before it reports on that pod's replacement.
    JobStatus status =
        await("the Job's status to show all its pods")
            .until(
                () -> cluster.client().resource(job).require().getStatus(),
                it -> Integer.valueOf(pods).equals(it.getReady()));
    assertThat(status.getFailed()).as("failed pods").isIn(null, 0);
    assertThat(status.getSucceeded()).as("succeeded pods").isIn(null, 0);
    assertThat(status.getConditions()).isEmpty();
  }

  private void assertFailsOnce(Job job, String reason) {
    JobStatus status = cluster.awaitCondition(job, "Failed");
    assertThat(status.getFailed()).isEqualTo(1);
    assertThat(status.getConditions()).extracting(it -> it.getReason()).containsOnly(reason);
  }

  private void assertStillCounts(Job job, Pod pod) {
    await()
        .untilAsserted(
            () -> {
              Pod now = cluster.client().resource(pod).require();
              assertThat(now.getFinalizers()).containsExactly(TRACKING);
              assertThat(now.getMetadata().getOwnerReferences()).hasSize(1);
              assertThat(now.getMetadata().getLabels()).isEqualTo(pod.getMetadata().getLabels());
              assertThat(now.getStatus().getConditions())
                  .extracting(PodCondition::getType)
                  .noneMatch(type -> type.startsWith("berth.dev/"));
            });
    cluster.kubelet().finish(pod);
    assertThat(cluster.awaitCondition(job, "Complete").getSucceeded()).isEqualTo(1);
  }

  /** Lets every pod go, or the cluster could not be emptied for the next test. */
  private void collectLogs(Job job) {
    cluster.client().resource(job).delete();
    var pods = cluster.client().pods().inNamespace("guest");
    await()
        .ignoreException(KubernetesClientException.class)
        .until(
            () -> {
              List<Pod> left = pods.list().getItems();
              left.forEach(
                  pod ->
                      pods.withName(pod.getMetadata().getName())
                          .patch(
                              PatchContext.of(PatchType.JSON_MERGE),
                              "{\"metadata\": {\"finalizers\": null}}"));
              return left.isEmpty();
            });
  }

  private Job withRule(Job job, String rule) {
    job.getSpec()
        .setPodFailurePolicy(
            cluster
                .client()
                .getKubernetesSerialization()
                .unmarshal("rules: [" + rule + "]", PodFailurePolicy.class));
    return job;
  }

  private static String onDisruption(String action) {
    return "{action: %s, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}"
        .formatted(action);
  }
}
