package dev.berth.core.speed;

import dev.berth.core.Facts;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.Arrivals;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.List;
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

/** The first pod of a job, for which no rack is ruled out yet, on a cluster that is 70% full. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
    value = 1,
    jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseG1GC"})
public class NodeChoiceBenchmark {
  private static final int JOBS = 240;
  private static final int HOLDS_KEPT = 20;

  @Param({"500", "5000"})
  int nodes;

  @Param({"Proximity", "Pack", "Spread"})
  String placement;

  /** How many different requests the pods make, in turn. */
  @Param({"12"})
  int sizes;

  private final List<Pod> firstPods = new ArrayList<>();
  private ClusterState state;
  private Placer placer;
  private int next;

  @Setup
  public void fill() {
    state = new ClusterState(new Assigner(new QueueTree()));
    placer = new Placer(state, new Arrivals(() -> Facts.START));
    LargeCluster.nodes(nodes).forEach(state::putNode);
    LargeCluster.running(3 * nodes, nodes, 1).forEach(pod -> state.putPod(pod, true));
    for (int job = 0; job < JOBS; job++) {
      int size = job % sizes;
      state.putController(
          new ControllerInfo("team", "Job", "job-" + job, Facts.START, LargeCluster.JOB_SIZE));
      Resources request = LargeCluster.request(2_000 + 10L * size, 8 + size % 12, 1 + size % 2);
      firstPods.add(
          state.putPod(
              Facts.pod("new-" + job, request)
                  .ownedBy("Job", "job-" + job)
                  .annotation(Keys.PLACEMENT, placement)
                  .info(),
              true));
    }
    state.regroup();
  }

  /** Each choice is held for a while, so that the next one meets a changed cluster. */
  @Benchmark
  public Node chooseAndHold() {
    Pod pod = firstPods.get(next++ % JOBS);
    Node node = placer.place(List.of(pod), FitContext.NOW).get(pod);
    state.ledger().setHold(pod, state.ledger().newHold(node));
    state.ledger().setHold(firstPods.get((next + JOBS - HOLDS_KEPT) % JOBS), null);
    return node;
  }
}
