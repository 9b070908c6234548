package dev.berth.web.api;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The queue lab is guaranteed the partition fast, where two of six other pods are guests. */
public final class Pooled {
  private static final QueuePartitions.Share SHARE =
      new QueuePartitions.Share("fast", Map.of(Workload.GPU, new Amount.Quantity(4)), Map.of());

  private Pooled() {}

  public static Simulation start() {
    return Simulation.seeded(1)
        .add(Nodes.named("plain", 1).gpus(4))
        .add(Nodes.named("fast", 1).gpus(4).label("pool", "fast"))
        .applyPartition("fast", "pool", PartitionSpec.Mode.LENDABLE)
        .apply(Queue.named("lab").partitions(new QueuePartitions(List.of(SHARE), null)))
        .runFor(Duration.ofSeconds(1))
        .submit(Workload.deployment("web", "site", 6).gpus(1))
        .runFor(Duration.ofSeconds(10));
  }

  /** A pod of lab finds the default partition full, and falls back to fast. */
  public static Simulation fallBack(Simulation started) {
    return started
        .apply(
            Queue.named("lab")
                .partitions(new QueuePartitions(List.of(SHARE), null, List.of("fast"))))
        .runFor(Duration.ofSeconds(1))
        .submit(Workload.deployment("lab", "train", 1).gpus(1))
        .runFor(Duration.ofSeconds(10));
  }
}
