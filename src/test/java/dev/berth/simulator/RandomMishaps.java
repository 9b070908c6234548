package dev.berth.simulator;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;

/**
 * The part of a random story with denials, dead nodes, long grace periods, large gangs and defects.
 */
final class RandomMishaps {
  private final Dice dice;
  private final Simulation simulation;
  private boolean hasDenials;
  private Denial ofBindings = Denial.BINDING;
  private boolean hasDeadNodes;
  private boolean hasLongGrace;
  private boolean hasLargeGangs;
  private boolean hasDefects;
  private int names;

  RandomMishaps(long seed, Simulation simulation) {
    dice = new Dice(seed * 43 + 19);
    this.simulation = simulation;
  }

  /** A gang that relabelling splits over two partitions is beyond the checker. */
  void enable(boolean mayHaveGangs) {
    hasDefects = dice.chance(0.6);
    hasDenials = dice.chance(0.5);
    ofBindings = dice.chance(0.5) ? Denial.BINDING : Denial.REAL_BINDING;
    hasDeadNodes = dice.chance(0.4);
    hasLongGrace = dice.chance(0.4);
    hasLargeGangs = dice.chance(0.5) && mayHaveGangs;
  }

  boolean hasDefects() {
    return hasDefects;
  }

  void vary(Workload workload) {
    if (hasDenials && dice.chance(0.2)) {
      // kube-scheduler preempts for ever for a pod of its own that it cannot bind.
      workload.denied(dice.chance(0.6) || !workload.isManaged() ? Denial.EVICTION : ofBindings);
    }
    if (hasLongGrace && dice.chance(0.3)) {
      workload.gracePeriod(Duration.ofDays(365));
    }
  }

  void play(List<String> queues, List<Workload> workloads) {
    List<NodeInfo> nodes = simulation.view().nodes();
    if (hasDeadNodes && nodes.size() > 1 && dice.chance(0.08)) {
      simulation.kill(dice.oneOf(nodes).name());
    }
    List<PodInfo> slow =
        simulation.view().pods().stream()
            .filter(
                pod ->
                    Pods.isLive(pod) && Pods.isOnNode(pod) && pod.spec().gracePeriod().toDays() > 0)
            .toList();
    if (!slow.isEmpty() && dice.chance(0.3)) {
      simulation.delete(dice.oneOf(slow));
    }
    if (hasLargeGangs && dice.chance(0.1)) {
      Workload gang =
          Workload.job(dice.oneOf(queues), "large" + ++names, dice.between(5, 24))
              .requests(Resources.of(Resources.CPU, dice.oneOf(List.of(250, 500, 1_000))))
              .gang();
      workloads.add(gang);
      simulation.submit(gang);
    }
  }
}
