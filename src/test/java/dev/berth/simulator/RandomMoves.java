package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Makes queues and pods movable, and breaks free room up for a unit that needs it in one piece. */
final class RandomMoves {
  /** The checker tries every placement, so the cluster must stay small. */
  private static final int NODES = 3;

  private static final List<String> OWN_QUEUES = List.of("teal", "plum");
  private static final List<Workload.Kind> REPLACED =
      List.of(Workload.Kind.DEPLOYMENT, Workload.Kind.STATEFUL_SET, Workload.Kind.JOB);

  private final Dice dice;
  private final Simulation simulation;
  private UnaryOperator<Nodes> labels = UnaryOperator.identity();
  private Consumer<Workload> fit = workload -> {};
  private boolean enabled;
  private int names;

  RandomMoves(long seed, Simulation simulation) {
    dice = new Dice(seed * 239 + 71);
    this.simulation = simulation;
  }

  /** {@code needs} gives a workload what else bears on its fit in this story. */
  void enable(UnaryOperator<Nodes> moreLabels, Consumer<Workload> needs) {
    labels = moreLabels;
    fit = needs;
    enabled = true;
  }

  void vary(Queue queue) {
    if (enabled && dice.chance(0.6)) {
      queue.movable(dice.chance(0.8));
    }
  }

  void vary(Workload workload) {
    if (enabled && dice.chance(0.4)) {
      workload.annotation(Keys.MOVABLE, Boolean.toString(dice.chance(0.8)));
    }
  }

  /**
   * On nodes that only these workloads tolerate, since a crowded cluster has no room to move to.
   */
  void play(List<String> queues, List<Workload> workloads) {
    if (!enabled || !dice.chance(0.35)) {
      return;
    }
    if (names == 0) {
      OWN_QUEUES.forEach(this::applyQueue);
      simulation.add(
          labels.apply(
              Nodes.named("roomy", NODES)
                  .cpu(8)
                  .memoryGi(32)
                  .label("pool", "roomy")
                  .tainted("roomy")));
    } else if (dice.chance(0.7)) {
      List<Workload> done =
          workloads.stream()
              .filter(
                  each ->
                      each.name().startsWith("whole")
                          || (each.name().startsWith("scattered") && dice.chance(0.6)))
              .toList();
      done.forEach(simulation::delete);
      workloads.removeAll(done);
    }
    Workload small =
        new Workload(
                dice.oneOf(dice.chance(0.8) ? REPLACED : List.of(Workload.Kind.values())),
                queueAmong(queues),
                "scattered" + ++names,
                dice.between(3, 5))
            .cpu(dice.between(1, 3))
            .annotation(Keys.PLACEMENT, "Spread");
    vary(small);
    submit(small, workloads);
    if (dice.chance(0.25)) {
      simulation.protect(small, dice.between(1, small.size()));
    }
    simulation.runFor(dice.millis(1_000, dice.oneOf(List.of(5_000, 700_000, 1_400_000))));
    Workload large =
        Workload.job(queueAmong(queues), "whole" + ++names, dice.between(1, 2))
            .cpu(dice.between(6, 8));
    submit(dice.chance(0.5) ? large.gang() : large, workloads);
  }

  /** The story's own queues often have a limit that rules a move out. */
  private String queueAmong(List<String> queues) {
    return dice.oneOf(dice.chance(0.75) ? OWN_QUEUES : queues);
  }

  private void applyQueue(String name) {
    Queue queue = Queue.named(name).movable(dice.chance(0.8));
    if (dice.chance(0.7)) {
      queue.guarantee(Resources.CPU, 1_000L * dice.between(6, 16));
    }
    simulation.apply(dice.chance(0.2) ? queue.max(Resources.CPU, 16_000) : queue);
  }

  private void submit(Workload workload, List<Workload> workloads) {
    workload
        .selects("pool", "roomy")
        .tolerates("roomy")
        .gracePeriod(Duration.ofSeconds(dice.oneOf(List.of(1, 30, 120))));
    fit.accept(workload);
    workloads.add(workload);
    simulation.submit(workload);
  }
}
