package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import dev.berth.core.model.Keys;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.metrics.Metrics;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pools of nodes in the API, the commands, the metrics and what-if. */
@QuarkusTest
class PartitionViewsTest {
  private final Simulation simulation = Pooled.start();
  private final PlannerSource source = ApiRig.sourceOf(simulation);
  private ApiRig api;
  @TempDir Path folder;

  @BeforeEach
  void serve() {
    api = new ApiRig(source);
  }

  @AfterEach
  void close() {
    api.close();
  }

  private String run(String command, String... arguments) {
    return Cli.run(
            Stream.concat(
                    Stream.of(command, "--server=http://127.0.0.1:" + api.port),
                    Stream.of(arguments))
                .toArray(String[]::new))
        .output();
  }

  @Test
  void theCommandsShowPoolsSharesAndNodes() {
    assertThat(run("partitions"))
        .containsPattern("default +- +1 ")
        .containsPattern("fast +Lendable +1 .*gpu=4\\S* +\\S*gpu=2\\S* +\\S*gpu=2");
    assertThat(run("queues", "lab")).containsPattern("lab +fast +0 +0 +nvidia.com/gpu=4 ");
    assertThat(run("nodes", "--partition=fast"))
        .contains("PARTITION", "fast-1")
        .doesNotContain("plain-1");
  }

  @Test
  void aNamespacesHeadroomIsShownInEachPartitionThatItsQueueMayUse() {
    var share =
        new QueuePartitions.Share(
            "fast", Map.of(GPU, new Amount.Quantity(3)), Map.of(GPU, new Amount.Quantity(4)));
    assertThat(run("queues", "-nlab")).containsPattern("lab +fast +no +nvidia.com/gpu=4 +-");

    simulation
        .apply(Queue.named("lab").partitions(new QueuePartitions(List.of(share), "fast")))
        .submit(Workload.deployment("lab", "train", 1).gpus(1))
        .runFor(Duration.ofSeconds(10));

    assertThat(run("queues", "-nlab"))
        .containsPattern("lab +fast +yes +nvidia.com/gpu=2 +nvidia.com/gpu=3");
    assertThat(run("queues", "-nweb")).doesNotContain("PARTITION");
  }

  @Test
  void whatIfShowsWhatAChangedPartitionWouldDo() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("p.yaml"),
            "{apiVersion: berth.dev/v1alpha1, kind: Partition, metadata: {name: fast}, spec:"
                + " {nodeSelector: {matchLabels: {pool: none}}}}");
    assertThat(run("what-if", "-f", file.toString()))
        .containsPattern("lab +fast +0 +0 +nvidia.com/gpu=4")
        .contains("Nothing would be evicted", "add up to 4, but the capacity is 0");
  }

  @Test
  void aQueueHasARowForEachPartitionWithItsGuestsThere() {
    simulation
        .apply(
            Queue.named("web")
                .partitions(
                    new QueuePartitions(
                        List.of(new QueuePartitions.Share("fast", Map.of(), Map.of())), null)))
        .submit(Workload.deployment("lab", "train", 1).gpus(1).label(Keys.PARTITION, "fast"))
        .runFor(Duration.ofSeconds(10));

    assertThat(run("queues"))
        .containsPattern("NAME +PARTITION +RUNNING .* AS-GUEST")
        .containsPattern("lab +default +0 +0 ")
        .containsPattern("lab +fast +1 +0 +nvidia.com/gpu=4 +- +\\S*gpu=1")
        .containsPattern("web +default +6 +0 ")
        .containsPattern("web +fast +0 +0 .*gpu=2\\S*\\R");
  }

  @Test
  void fallbacksShowInTheCommandsWhatIfAndTheMetrics() throws IOException {
    Pooled.fallBack(simulation);
    Path file =
        Files.writeString(
            folder.resolve("pod.yaml"),
            "{apiVersion: v1, kind: Pod, metadata: {name: more, namespace: lab}, spec:"
                + " {schedulerName: berth, containers: [{name: main, image: x, resources: {limits:"
                + " {nvidia.com/gpu: 1}}}]}}");
    MeterRegistry registry = new SimpleMeterRegistry();
    Planner planner = simulation.view().planner();
    Metrics metrics = new Metrics(registry);
    metrics.partitions(planner.partitionReports(), planner.queueReportsByPartition());

    assertThat(run("queues", "lab")).containsPattern("Fallback partitions: +fast");
    assertThat(run("partitions")).containsPattern("fast .*gpu=2\\S* +\\S*gpu=1\\S*\\R");
    assertThat(run("what-if", "-f", file.toString())).contains("Partitions: fast (1 pod)");
    assertThat(
            registry
                .get("berth.partition.fallback")
                .tags("partition", "fast", "resource", GPU)
                .gauge()
                .value())
        .isEqualTo(1);
  }

  @Test
  void metricsGoWithTheirPartition() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Metrics metrics = new Metrics(registry);
    Planner planner = simulation.view().planner();
    metrics.partitions(planner.partitionReports(), planner.queueReportsByPartition());
    assertThat(
            Stream.of("capacity", "usage", "lent", "queue.guarantee")
                .map(
                    name ->
                        registry
                            .get("berth.partition." + name)
                            .tags("partition", "fast", "resource", GPU)
                            .gauge()
                            .value()))
        .containsExactly(4.0, 2.0, 2.0, 4.0);

    metrics.partitions(List.of(), Map.of());
    assertThat(registry.getMeters())
        .noneMatch(meter -> meter.getId().getName().startsWith("berth.partition"));
  }
}
