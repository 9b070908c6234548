package dev.berth.simulator;

import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A cluster with three types of GPU, and queues and pods for it. */
final class GpuTypes {
  static final Duration MOMENT = Duration.ofSeconds(2);
  static final String POOL = "pool";
  static final String PRODUCT = "product";

  private GpuTypes() {}

  /** One node of 4 GPUs in each of the partitions big, small and default. */
  static Simulation cluster(Simulation simulation, PartitionSpec.Mode mode, Queue... queues) {
    simulation.add(Nodes.named("plain", 1).gpus(4).label(PRODUCT, "t4"));
    for (String type : List.of("big", "small")) {
      simulation
          .add(
              Nodes.named(type, 1)
                  .gpus(4)
                  .label(POOL, type)
                  .label(PRODUCT, type + "-gpu")
                  .label("nvlink", "true"))
          .applyPartition(type, POOL, mode);
    }
    Stream.of(queues).forEach(simulation::apply);
    return simulation.runFor(MOMENT);
  }

  static Simulation cluster(PartitionSpec.Mode mode, Queue... queues) {
    return cluster(PromiseChecker.simulation(1), mode, queues);
  }

  static QueuePartitions.Share share(String name, int guarantee, int max) {
    return new QueuePartitions.Share(
        name, Map.of(GPU, new Amount.Quantity(guarantee)), Map.of(GPU, new Amount.Quantity(max)));
  }

  /** Its pods ask for big. */
  static Queue queue(String name, int inBig, int inSmall, String... fallbacks) {
    return Queue.named(name)
        .partitions(
            new QueuePartitions(
                List.of(share("big", inBig, 4), share("small", inSmall, 4)),
                "big",
                List.of(fallbacks)));
  }

  static Workload pods(String queue, int count) {
    return deployment(queue, queue + count, count).gpus(1);
  }

  static Workload filling(String partition) {
    return deployment("web", "in-" + partition, 4).gpus(1).label(Keys.PARTITION, partition);
  }

  static View settled(Simulation simulation, Workload... workloads) {
    Stream.of(workloads).forEach(workload -> simulation.submit(workload).runFor(MOMENT));
    return simulation.runUntilQuiet().view();
  }
}
