package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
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
