package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Denial;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Berth respects budgets and leaves unmanaged pods alone. Each asker has a high priority, for which
 * kube-scheduler by itself would do neither.
 */
@RealCluster
class HarmIT {
  private final Workload owner = Workload.named("owner", "urgent").gpus(1).priorityClass("high");
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void guaranteeTheOwnerAllThreeGpus(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.create(FakeNode.named("n1").gpus(3).build());
    cluster.createPriorityClass("high", 1000);
    cluster.declare(queue("owner").guarantee(GPU, 3), queue("guest"));
  }

  @Test
  void aBudgetLimitsAReclaimWhichGoesOnOnceTheBudgetIsLoosened() {
    Workload guarded = Workload.named("guest", "quorum").gpus(1);
    cluster.create(guarded.statefulSet(3), guarded.budget(2));
    awaitAllowed(guarded.budget(2), 1);

    cluster.awaitPreemptCallAfter(() -> cluster.create(owner.job(3)));

    cluster.awaitRunning(owner, 1);
    assertThat(cluster.awaitEvent(owner, "Budget"))
        .contains("queue guest")
        .doesNotContain("quorum");
    cluster.probe();
    assertThat(history.of(guarded, TERMINATING)).hasSize(1);

    cluster.client().resource(guarded.budget(0)).forceConflicts().serverSideApply();
    cluster.awaitRunning(owner, 3);
  }

  @Test
  void noPartOfAGangIsEvictedWhenItsBudgetWouldNotLetAllOfItGo() {
    Workload gang = Workload.named("guest", "guarded-gang").gpus(1).gang(3);
    cluster.create(gang.deployment(3), gang.budget(1));
    awaitAllowed(gang.budget(1), 2);
    cluster.probe();

    cluster.awaitPreemptCallAfter(() -> cluster.create(owner.job(1)));

    cluster.awaitEvent(owner, "Budget");
    cluster.probe();
    assertThat(history.harmTo(gang)).isEmpty();
  }

  @Test
  void pastTheDeadlineABorrowerGoesInSpiteOfItsBudgetWithNoticeAndFailsNoJob() {
    Workload guarded = Workload.named("guest", "guarded-job").gpus(1).graceSeconds(77);
    Job job = guarded.job(3);
    cluster.declare(
        BerthResource.policy()
            .eviction("budgetDeadline", "2s")
            .eviction("notice", "1s")
            .eviction("maxGrace", "40s"),
        queue("guest").eviction("budgetDeadline", "7d"));
    cluster.create(job, guarded.budget(3));
    cluster.awaitRunning(guarded, 3);
    cluster.probe();

    cluster.create(owner.job(1));

    assertThat(cluster.awaitEvent(owner, "Budget")).contains("the budgets hold until 20");
    cluster.awaitRunning(owner, 1);
    assertThat(cluster.awaitEvent(guarded, "EvictionNotice")).contains("(BudgetDeadline)");
    await().until(() -> cluster.waiting(guarded).size() == 1);
    Pod victim = history.of(guarded, TERMINATING).get(0).pod();
    assertThat(history.of(guarded, TERMINATING)).hasSize(1);
    assertThat(victim.getMetadata().getDeletionGracePeriodSeconds()).isEqualTo(40);
    assertThat(Cluster.conditionOf(victim, "DisruptionTarget").orElseThrow().getReason())
        .isEqualTo("BudgetDeadline");
    assertThat(cluster.client().resource(job).require().getStatus().getFailed()).isNull();
  }

  @Test
  void aDeadlineIsNoWayRoundAnAdmissionPolicyOnEvictions() {
    Workload guarded = Workload.named("guest", "pinned").gpus(3);
    cluster.declare(queue("guest").eviction("budgetDeadline", "0s"));
    cluster.create(guarded.budget(1));

    Denial.ofEviction(cluster, cluster.run(guarded))
        .during(
            () -> {
              cluster.create(owner.job(1));
              cluster.awaitEvent(owner, "EvictionRefused");
              assertThat(history.harmTo(guarded)).isEmpty();
            });
  }

  @Test
  void anotherSchedulersPodAndOneInAnExcludedNamespaceAreNeverEvicted() {
    Workload foreign = Workload.named("guest", "foreign").gpus(1).unmanaged().on("n1");
    Workload system = Workload.named("kube-system", "system").gpus(1);
    Workload borrower = Workload.named("guest", "borrower").gpus(1);
    Stream.of(borrower, foreign, system).forEach(cluster::run);

    cluster.awaitPreemptCallAfter(() -> cluster.create(owner.job(3)));

    cluster.awaitRunning(owner, 1);
    cluster.awaitEvent(owner, "NoRoom");
    cluster.probe();
    assertThat(history.of(TERMINATING)).extracting(Entry::name).containsExactly("borrower");
  }

  private void awaitAllowed(PodDisruptionBudget budget, int disruptions) {
    await()
        .until(
            () -> cluster.client().resource(budget).require().getStatus(),
            status -> status.getDisruptionsAllowed() == disruptions);
  }
}
