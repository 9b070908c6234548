package dev.berth.simulator;

import static dev.berth.simulator.GpuTypes.MOMENT;
import static dev.berth.simulator.GpuTypes.POOL;
import static dev.berth.simulator.GpuTypes.cluster;
import static dev.berth.simulator.GpuTypes.filling;
import static dev.berth.simulator.GpuTypes.pods;
import static dev.berth.simulator.GpuTypes.queue;
import static dev.berth.simulator.GpuTypes.settled;
import static dev.berth.simulator.GpuTypes.share;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fallback is no way round a held node, or round a workload's domain. */
class FallbackConstraintsTest {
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
