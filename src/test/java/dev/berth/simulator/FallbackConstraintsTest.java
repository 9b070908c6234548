package dev.berth.simulator;

import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fallback is no way round a held node, or round a workload's domain. */
class FallbackConstraintsTest {
  private static final Duration MOMENT = Duration.ofSeconds(2);
  private static final String POOL = "pool";
  private static final String PRODUCT = "product";

  /** One node of 4 GPUs in each of the partitions big, small and default. */
  private static Simulation cluster(
      Simulation simulation, PartitionSpec.Mode mode, Queue... queues) {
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

  private static Simulation cluster(PartitionSpec.Mode mode, Queue... queues) {
    return cluster(PromiseChecker.simulation(1), mode, queues);
  }

  private static QueuePartitions.Share share(String name, int guarantee, int max) {
    return new QueuePartitions.Share(
        name, Map.of(GPU, new Amount.Quantity(guarantee)), Map.of(GPU, new Amount.Quantity(max)));
  }

  /** Its pods ask for big. */
  private static Queue queue(String name, int inBig, int inSmall, String... fallbacks) {
    return Queue.named(name)
        .partitions(
            new QueuePartitions(
                List.of(share("big", inBig, 4), share("small", inSmall, 4)),
                "big",
                List.of(fallbacks)));
  }

  private static Workload pods(String queue, int count) {
    return deployment(queue, queue + count, count).gpus(1);
  }

  private static Workload filling(String partition) {
    return deployment("web", "in-" + partition, 4).gpus(1).label(Keys.PARTITION, partition);
  }

  private static View settled(Simulation simulation, Workload... workloads) {
    Stream.of(workloads).forEach(workload -> simulation.submit(workload).runFor(MOMENT));
    return simulation.runUntilQuiet().view();
  }

  /** The first pod's room is only on its way, so the second may overtake it from the fallback. */
  @Test
  void aFallbackDoesNotSplitAWorkloadThatMustStayInOneDomain() {
    Simulation simulation = cluster(PartitionSpec.Mode.EXCLUSIVE, queue("web", 0, 0));
    Queue lab =
        Queue.named("lab")
            .partitions(
                new QueuePartitions(
                    List.of(share("big", 4, 4), share("small", 4, 4)), "small", List.of("big")));
    Workload pair =
        deployment("lab", "pair", 2)
            .gpus(4)
            .annotation(Keys.WITHIN, POOL)
            .annotation(Keys.CARDINALITY, "node <= 2");
    Workload leaving = filling("small").gracePeriod(Duration.ofSeconds(20));
    simulation.apply(lab).submit(leaving).runFor(MOMENT).delete(leaving);

    assertThat(settled(simulation, pair).running(pair)).hasSize(1);
  }

  /** Small is full, and big-1 has 1 GPU free and is held for the queue's job. */
  private static Simulation starving(String holder) {
    Queue lab =
        Queue.named("lab")
            .maxPriority(1)
            .partitions(
                new QueuePartitions(
                    List.of(share("big", 0, 8), share("small", 8, 8)),
                    "big",
                    List.of("small", "big")));
    Queue team =
        Queue.named("team").partitions(new QueuePartitions(List.of(share("big", 0, 8)), "big"));
    Simulation simulation =
        cluster(PartitionSpec.Mode.EXCLUSIVE, lab, team, queue("web", 2, 4))
            .apply(Policy.DEFAULT.with(new StarvationRule(Duration.ofSeconds(30), 100)));
    Stream.of(
            filling("small"),
            Workload.job("web", "long", 1).gpus(2),
            Workload.job(holder, "whole", 1).gpus(4),
            Workload.job(holder, "overtaker", 1).gpus(1))
        .forEach(workload -> simulation.submit(workload).runFor(MOMENT));
    assertThat(simulation.runFor(Duration.ofMinutes(1)).view().plan().heldNodes())
        .containsOnlyKeys("big-1");
    return simulation;
  }

  private static Workload visitor() {
    return pods("lab", 1).label(Keys.PARTITION, "small").neverEvicts();
  }

  /** Lab is owed small too, so its job tries there in vain in every pass. */
  @ParameterizedTest
  @CsvSource({"0, 0", "1, 1"})
  void aHolderThatTriesItsFallbackKeepsItsPlaceAtHome(int visitorsPriority, int running) {
    Workload visitor = visitor().priority(visitorsPriority);

    View view = starving("lab").submit(visitor).runFor(MOMENT.multipliedBy(5)).view();

    assertThat(view.running(visitor)).hasSize(running);
  }

  /** While the older job tries small, the visitor is first in its queue and above the holder. */
  @Test
  void aVisitorLeavesAHeldNodeWhenThoseAheadOfItComeHome() {
    Workload visitor = visitor();
    Simulation simulation =
        starving("team").submit(Workload.job("lab", "older", 1).gpus(4)).runFor(MOMENT);

    assertThat(simulation.submit(visitor).runFor(MOMENT.multipliedBy(5)).view().running(visitor))
        .isEmpty();
  }
}
