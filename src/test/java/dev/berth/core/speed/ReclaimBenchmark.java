package dev.berth.core.speed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.Waiting;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The passes that rank a full cluster, and find the nodes and the victims for a gang of 512. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 6)
@Measurement(iterations = 10)
@Fork(
    value = 1,
    jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseG1GC"})
public class ReclaimBenchmark {
  private static final int NODES = 5_000;
  private static final int GPUS_A_NODE = 8;
  private static final int GANG = 512;
  private static final int QUEUES = 50;

  /** Each victim has one GPU. */
  @Param({"1", "8"})
  int gpusAMember;

  private Instant now = Facts.START;
  private final Planner planner = new Planner(() -> now, new FakeOutbox());
  private List<PodInfo> gang = List.of();
  private int gangs;

  @Setup
  public void fill() {
    planner.putQueue(Facts.queue("owner", Facts.gpus(GANG * GPUS_A_NODE), Resources.NONE));
    IntStream.range(0, QUEUES)
        .forEach(i -> planner.putQueue(Facts.queue("team-" + i, Facts.gpus(600), Resources.NONE)));
    LargeCluster.nodes(NODES).forEach(planner::putNode);
    for (int i = 0; i < NODES * GPUS_A_NODE; i++) {
      int job = i / LargeCluster.JOB_SIZE;
      planner.putPod(
          Facts.pod("running-" + i, LargeCluster.request(4_000, 32, 1))
              .in("team-" + job % QUEUES)
              .workload("job-" + job)
              .aged(4_000 + job * 7919 % 50_000)
              .on(LargeCluster.nodeName(i / GPUS_A_NODE))
              .info());
    }
    plan();
  }

  @Setup(Level.Iteration)
  public void submit() {
    String name = "gang-" + gangs++;
    Resources request = LargeCluster.request(4_000, 32, 1).times(gpusAMember);
    gang =
        IntStream.range(0, GANG)
            .mapToObj(i -> Facts.pod(name + "-" + i, request).in("owner").gang(name, GANG).info())
            .toList();
    gang.forEach(planner::putPod);
  }

  @Benchmark
  public void plan() {
    now = now.plusSeconds(2);
    planner.plan(() -> {});
    // A search that passes the bound of one pass goes on in the next.
    while (!gang.isEmpty() && isSearching()) {
      now = Collections.max(List.of(now, planner.nextPlanAt().orElseThrow()));
      planner.plan(() -> {});
    }
  }

  private boolean isSearching() {
    Waiting waiting = Waiting.of(planner, gang.get(0).ref());
    return waiting != null && waiting.refusal().reason() == Reason.SEARCHING;
  }

  @TearDown(Level.Iteration)
  public void withdraw() {
    assertThat(planner.snapshot().victims()).hasSize(GANG * gpusAMember);
    gang.forEach(pod -> planner.removePod(pod.ref()));
    plan();
  }
}
