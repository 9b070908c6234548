package dev.berth.core.speed;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * All that the planner does for one pod: it comes, is planned, passes filter, is bound and goes.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 16, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
    value = 1,
    jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseG1GC"})
public class DecisionBenchmark {
  private static final int QUEUES = 50;
  private static final int JOBS_KEPT = 10;

  @Param({"500/15000", "5000/15000", "5000/150000"})
  String nodesAndPods;

  @Param({"cpu", "gpu", "gang"})
  String kind;

  private final Deque<List<PodInfo>> running = new ArrayDeque<>();
  private Instant now = Facts.START;
  private final Planner planner = new Planner(() -> now, new FakeOutbox());
  private final Lookup lookup = new Lookup(planner);
  private int jobs;

  @Setup
  public void fill() {
    int nodes = Integer.parseInt(nodesAndPods.split("/", -1)[0]);
    int pods = Integer.parseInt(nodesAndPods.split("/", -1)[1]);
    LargeCluster.queues(QUEUES, nodes).forEach(planner::putQueue);
    LargeCluster.nodes(nodes).forEach(planner::putNode);
    LargeCluster.running(pods, nodes, QUEUES).forEach(planner::putPod);
    planner.plan(() -> {});
  }

  @Benchmark
  @OperationsPerInvocation(LargeCluster.JOB_SIZE)
  public void pod() {
    List<PodInfo> job = newJob();
    job.forEach(this::put);
    for (PodInfo pod : job) {
      String node = lookup.clearedNodeOf(pod.ref());
      put(
          pod.withStatus(
              PodStatus.running(planner.filter(pod, List.of(node)).passed().get(0), now)));
    }
    running.add(job);
    if (running.size() > JOBS_KEPT) {
      running.remove().forEach(pod -> planner.removePod(pod.ref()));
    }
  }

  private List<PodInfo> newJob() {
    int job = jobs++;
    Resources request = LargeCluster.request(2_000, 8 + job % 12, kind.equals("cpu") ? 0 : 1);
    return IntStream.range(0, LargeCluster.JOB_SIZE)
        .mapToObj(i -> Facts.pod("job-" + job + "-" + i, request).in("team-" + job % QUEUES))
        .map(
            pod ->
                kind.equals("gang")
                    ? pod.gang("job-" + job, LargeCluster.JOB_SIZE)
                    : pod.workload("job-" + job))
        .map(Facts.PodFacts::info)
        .toList();
  }

  /** At 100 pods a second, with a pass for each event. */
  private void put(PodInfo pod) {
    now = now.plusMillis(5);
    planner.putPod(pod);
    planner.plan(() -> {});
  }
}
