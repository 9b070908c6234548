package dev.berth.core.speed;

import dev.berth.core.Facts;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The whole rank from nothing: each queue's order, its entitlement, and the interleaving. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
    value = 1,
    jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseG1GC"})
public class RankBenchmark {
  private static final int NODES = 5_000;

  @Param({"10000", "150000"})
  int units;

  @Param({"1000"})
  int queues;

  private final QueueTree tree = new QueueTree();
  private final ClusterState state = new ClusterState(new Assigner(tree));

  @Setup
  public void fill() {
    LargeCluster.queues(queues, NODES).forEach(tree::put);
    LargeCluster.nodes(NODES).forEach(state::putNode);
    Random random = new Random(1);
    // Together they ask for about a third more than there is.
    double mean = 1.33 * NODES / units;
    for (int i = 0; i < units; i++) {
      int job = i / 4;
      Resources request =
          LargeCluster.request(
              1 + (long) (128_000 * mean * random.nextDouble()),
              1 + (long) (1_024 * mean * random.nextDouble()),
              random.nextDouble() < 2 * mean ? 4 : 0);
      state.putPod(
          Facts.pod("pod-" + i, request)
              .in("team-" + job % queues)
              .workload("job-" + job)
              .aged(job * 7919 % 50_000)
              .info(),
          true);
    }
    state.regroup();
    tree.resolve(state.topology(), true);
  }

  @Benchmark
  public List<Unit> rank() {
    Ranking ranking = new Ranking(state, tree);
    ranking.refresh(() -> {});
    return ranking.units();
  }
}
