package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Submitters;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.util.List;

/** Moves running workloads between queues, and changes their priority, size and evictability. */
final class RandomQueueMoves {
  private final Dice dice;
  private final Simulation simulation;
  private boolean enabled;

  RandomQueueMoves(long seed, Simulation simulation) {
    dice = new Dice(seed * 211 + 47);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
  }

  void play(List<String> queues, List<Workload> workloads) {
    if (!enabled || workloads.isEmpty() || dice.chance(0.4)) {
      return;
    }
    Workload workload = dice.oneOf(workloads);
    List<PodInfo> running = simulation.view().running(workload);
    if (running.isEmpty() || !running.get(0).managed()) {
      return;
    }
    switch (dice.between(0, 7)) {
      case 0 -> simulation.annotate(workload, Keys.PRIORITY, "" + dice.between(-1, 4));
      case 1 -> simulation.annotate(workload, Keys.EVICTABLE, "" + dice.chance(0.3));
      case 2 -> shrink(dice.oneOf(running));
      case 3 -> simulation.label(workload, Keys.QUEUE, dice.chance(0.5) ? "missing" : null);
      default -> simulation.label(workload, Keys.QUEUE, dice.oneOf(queues));
    }
  }

  /** Without this a queue is closed to other namespaces, and nearly every move is refused. */
  void open(Queue queue) {
    if (enabled && dice.chance(0.7)) {
      queue.submitters(Submitters.selecting(LabelSelector.EVERYTHING));
    }
  }

  /** Growing needs room on the node, and is one of the plain changes to a workload. */
  private void shrink(PodInfo pod) {
    if (pod.spec().requests().cpuMillis() > 500) {
      simulation.resize(pod, pod.spec().requests().minus(Resources.of(Resources.CPU, 500)));
    }
  }
}
