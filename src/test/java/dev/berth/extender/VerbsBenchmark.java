package dev.berth.extender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.model.PodInfo;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.core.speed.LargeCluster;
import dev.berth.core.speed.RealisticPods;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.metrics.Metrics.Verb;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

/**
 * A verb with 500 nodes offered, from the bytes of its request to those of its reply, through the
 * planner's thread. Calls are spaced as kube-scheduler's are, or a pause would count only once.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 6, time = 4)
@Measurement(iterations = 5, time = 4)
@Fork(
    value = 1,
    jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseG1GC"})
public class VerbsBenchmark {
  private static final int NODES = 5_000;
  private static final int OFFERED = 500;
  private static final int QUEUES = 1_000;
  private static final long PAUSE_NANOS = 2_000_000;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Affinity PREFERS_SSD =
      new AffinityBuilder()
          .withNewNodeAffinity()
          .addNewPreferredDuringSchedulingIgnoredDuringExecution()
          .withWeight(1)
          .withNewPreference()
          .addNewMatchExpression()
          .withKey("ssd")
          .withOperator("Exists")
          .endMatchExpression()
          .endPreference()
          .endPreferredDuringSchedulingIgnoredDuringExecution()
          .endNodeAffinity()
          .build();

  @Param({"FILTER", "PRIORITIZE"})
  String verb;

  /** Whether the planner ranks 150,000 units again and again. */
  @Param({"false", "true"})
  boolean ranking;

  private final PodTranslator pods = new PodTranslator(List.of("berth"), List.of());
  private final Metrics metrics = new Metrics(new SimpleMeterRegistry());
  private final PlannerLoop loop =
      new PlannerLoop(InstantSource.system(), Authority.SOLE, metrics, Duration.ofSeconds(10));
  private final Verbs verbs = new Verbs(() -> loop, Forwarder.NOWHERE, pods, metrics);
  private Call call;
  private int rounds;

  @Setup
  public void start() throws IOException {
    Planner planner = new Planner(InstantSource.system(), new FakeOutbox());
    LargeCluster.queues(QUEUES, NODES).forEach(planner::putQueue);
    LargeCluster.nodes(NODES).forEach(planner::putNode);
    LargeCluster.running(150_000, NODES, QUEUES).forEach(planner::putPod);
    loop.start(planner);
    loop.factsLoaded();
    await().until(loop::isReady);
    // Spaced calls would take minutes to get the code compiled.
    for (int round = 0; round < 10; round++) {
      newPod();
      for (int i = 0; i < 600; i++) {
        answer();
      }
    }
    if (ranking) {
      contend(0);
    }
  }

  /** Each pod of a whole node is refused, which takes a new rank to tell. */
  private void contend(int round) {
    loop.submit(
        planner -> {
          planner.removePod(whole(round - 1).ref());
          planner.putPod(whole(round));
          planner.skipPauseBetweenReviews();
          var unused = loop.read(Planner::capacity).thenRun(() -> contend(round + 1));
        });
  }

  private static PodInfo whole(int round) {
    return Facts.pod("whole-" + round, LargeCluster.request(64_000, 512, 8))
        .in("team-" + Math.floorMod(round, QUEUES))
        .neverEvicts()
        .info();
  }

  /** A pod that is passed for too long is made to pause, so each iteration has its own. */
  @Setup(Level.Iteration)
  public void newPod() throws IOException {
    Pod pod = RealisticPods.waiting("team-1", "asked-" + rounds++);
    if (Verb.valueOf(verb) == Verb.FILTER && !ranking) {
      // Filter tests every node only for a pod with wishes, and only between passes.
      pod.getSpec().setAffinity(PREFERS_SSD);
    }
    PodInfo info = pods.translate(pod);
    loop.submit(planner -> planner.putPod(info));
    String held =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> loop.read(planner -> new Lookup(planner).clearedNodeOf(info.ref())).get(),
                Objects::nonNull);
    // Every rack has some of them, which is the most work.
    List<String> offered =
        Stream.concat(
                IntStream.range(0, NODES)
                    .filter(i -> i % 10 == 0)
                    .mapToObj(LargeCluster::nodeName)
                    .filter(name -> !name.equals(held))
                    .limit(OFFERED - 1),
                Stream.of(held))
            .toList();
    call =
        new Call(
            Verb.valueOf(verb),
            JSON.writeValueAsBytes(Map.of("Pod", pod, "NodeNames", offered)),
            false);
    assertThat(new String(answer(), UTF_8)).contains(held);
  }

  @Setup(Level.Invocation)
  public void pause() {
    LockSupport.parkNanos(PAUSE_NANOS);
  }

  @Benchmark
  public byte[] answer() throws IOException {
    return JSON.writeValueAsBytes(verbs.answer(call).join().body());
  }

  @TearDown
  public void stop() {
    loop.close();
  }
}
