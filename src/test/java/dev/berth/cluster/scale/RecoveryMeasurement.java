package dev.berth.cluster.scale;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.REFUSED;
import static dev.berth.cluster.PodHistory.Change.RUNNING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Denial;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How long free room stays idle after an eviction or a denied binding, with Berth and without. */
@RealCluster
class RecoveryMeasurement {
  private static final int PODS = 16;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @ParameterizedTest(name = "stock: {0}")
  @ValueSource(booleans = {false, true})
  void fromFreeRoomToAnEvictedJobRunningAgain(boolean stock, Cluster cluster) {
    prepare(stock, cluster, PODS);
    cluster.createPriorityClass("high", 1000);
    Workload borrower = workload(stock, "guest", "train").gpus(1).gang(PODS);
    Job job = borrower.job(PODS);
    // The stock scheduler's victims count as failures, and would end the Job.
    job.getSpec().setBackoffLimit(stock ? PODS : 0);
    cluster.create(job);
    cluster.awaitRunning(borrower, PODS);
    Workload owner = workload(stock, "owner", "asker").gpus(12).priorityClass("high");

    cluster.kubelet().finish(cluster.run(owner));

    Instant free = cluster.history().await(owner, EXITED).at();
    report("An evicted Job ran again", stock, timeToRun(cluster, borrower, PODS, free));
  }

  @ParameterizedTest(name = "stock: {0}")
  @ValueSource(booleans = {false, true})
  void aHealthyPodBehindADeniedBinding(boolean stock, Cluster cluster) {
    prepare(stock, cluster, 1);
    Workload denied = workload(stock, "owner", "unlucky").gpus(1);
    Workload healthy = workload(stock, "guest", "healthy").gpus(1);
    Denial.ofBinding(cluster, denied.pod())
        .during(
            () -> {
              cluster.create(denied.pod());
              cluster.history().await(denied, REFUSED);

              cluster.create(healthy.pod());

              Instant created = cluster.history().await(healthy, CREATED).at();
              report(
                  "A pod behind a denied binding ran",
                  stock,
                  timeToRun(cluster, healthy, 1, created));
            });
  }

  private static void prepare(boolean stock, Cluster cluster, int gpus) {
    if (stock) {
      cluster.sandbox().startStockScheduler();
    }
    cluster.createNodes(List.of(FakeNode.named("n1").gpus(gpus).build()));
    cluster.declare(queue("owner").guarantee(GPU, gpus));
  }

  private static Workload workload(boolean stock, String namespace, String name) {
    Workload workload = Workload.named(namespace, name);
    return stock ? workload.unmanaged() : workload;
  }

  /** Until the watch shows the last of its pods running, or empty if that takes too long. */
  private static Optional<Duration> timeToRun(
      Cluster cluster, Workload workload, int pods, Instant from) {
    try {
      await().atMost(PATIENCE).until(() -> cluster.running(workload).size() == pods);
    } catch (ConditionTimeoutException stillWaiting) {
      return Optional.empty();
    }
    int created = cluster.history().await(workload, CREATED, pods).size();
    Entry last = cluster.history().await(workload, RUNNING, created).get(created - 1);
    return Optional.of(Duration.between(from, last.at()));
  }

  private static void report(String what, boolean stock, Optional<Duration> time) {
    System.out.printf(
        "%s, with %s: %s%n",
        what,
        stock ? "the stock scheduler" : "Berth",
        time.map(it -> "after " + it.toMillis() + " ms")
            .orElse("not within " + PATIENCE.toSeconds() + " s"));
  }
}
