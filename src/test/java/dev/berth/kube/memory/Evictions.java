package dev.berth.kube.memory;

import static dev.berth.core.Facts.pod;

import dev.berth.core.Facts;
import dev.berth.core.decision.Decision;
import dev.berth.core.model.PodRef;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.time.Instant;

/** Copies of an eviction that the real planner has decided. */
final class Evictions {
  static final Decision RECLAIM = reclaim();

  private Evictions() {}

  private static Decision reclaim() {
    return Simulation.seeded(1)
        .add(Nodes.named("n", 1).gpus(1))
        .apply(Queue.named("owner").guarantee(Facts.GPU, 1))
        .submit(Workload.barePods("guest", "victim", 1).gpus(1))
        .runFor(Duration.ofMinutes(10))
        .submit(Workload.barePods("owner", "asker", 1).gpus(1))
        .runUntilQuiet()
        .view()
        .decisions()
        .stream()
        .filter(Decision::isRemoval)
        .findFirst()
        .orElseThrow();
  }

  static Decision of(String namespace, String pod, Instant at) {
    return new Decision(
        0,
        at,
        new PodRef(namespace, pod, namespace + pod),
        RECLAIM.age(),
        RECLAIM.queue(),
        namespace + "/train",
        RECLAIM.outcome(),
        RECLAIM.reason(),
        RECLAIM.message(),
        RECLAIM.node(),
        RECLAIM.counterpart(),
        RECLAIM.grounds());
  }
}
