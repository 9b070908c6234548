package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;

import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.Map;

/** Company, ml and lab. The lab's account "runner" is at its limit, and the queue old drains. */
public final class ThreeLevels {
  private ThreeLevels() {}

  public static Simulation start() {
    QueueOptions options =
        new QueueOptions(
            QueueOptions.Order.FAIR,
            10,
            null,
            null,
            new QueueLimits(9, 5, 10, Map.of(GPU, 4L), Duration.ofDays(7)),
            new UserLimits(
                UserLimits.By.SERVICE_ACCOUNT, 25, 0.5, Map.of("secret/bot", 2.0), null, null));
    return Simulation.seeded(1)
        .add(Nodes.named("n", 2).cpu(10).gpus(8).inRacksOf(2))
        .apply(Queue.named("company").guarantee(GPU, 12).max(GPU, 14))
        .apply(Queue.named("ml").under("company").guarantee(GPU, 8).options(options))
        .apply(Queue.named("lab").under("ml").guarantee(GPU, 4).priority(3))
        .apply(Queue.named("old").under("company").guarantee(GPU, 2))
        .submit(Workload.job("lab", "train", 3).gpus(1).serviceAccount("runner"))
        .submit(Workload.job("lab", "notebook", 1).gpus(1))
        .submit(Workload.job("old", "last", 3).gpus(1))
        .runFor(Duration.ofSeconds(10))
        .setStopped("old", true)
        .runFor(Duration.ofSeconds(10));
  }
}
