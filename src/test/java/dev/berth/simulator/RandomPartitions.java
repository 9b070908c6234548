package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts some of a story's nodes in partitions, and has queues and workloads use those. */
final class RandomPartitions {
  private static final String POOL = "pool";
  static final List<String> PARTITIONS = List.of("fast", "slow");

  private final Dice dice;
  private final Simulation simulation;
  private boolean enabled;
  private boolean shifts;
  private boolean fallsBack;

  RandomPartitions(long seed, Simulation simulation) {
    dice = new Dice(seed * 977 + 41);
    this.simulation = simulation;
  }

  /**
   * Nodes change partitions only in stories without gangs: the checks do not model a split gang.
   */
  void enable(boolean hasGangs, boolean withFallbacks) {
    fallsBack = withFallbacks;
    enabled = true;
    shifts = !hasGangs;
  }

  boolean shifts() {
    return shifts;
  }

  void open(Queue queue, String resource) {
    if (!enabled || dice.chance(0.1)) {
      return;
    }
    List<QueuePartitions.Share> shares = new ArrayList<>();
    for (String name : PARTITIONS) {
      if (dice.chance(0.85)) {
        int percent = dice.between(0, 60);
        shares.add(
            new QueuePartitions.Share(
                name,
                share(resource, percent, 0.8),
                share(resource, percent + dice.between(0, 40), 0.3)));
      }
    }
    boolean hasDefault = shifts && !shares.isEmpty() && dice.chance(0.25);
    queue.partitions(
        new QueuePartitions(
            shares,
            hasDefault ? shares.get(0).name() : null,
            fallsBack && dice.chance(0.7)
                ? someOf(shares.stream().map(QueuePartitions.Share::name).toList())
                : null));
  }

  /** With the default partition among them, in any order. */
  private List<String> someOf(List<String> partitions) {
    List<String> chosen = new ArrayList<>();
    Stream.concat(partitions.stream(), Stream.of(PartitionSpec.DEFAULT))
        .filter(name -> dice.chance(0.8))
        .forEach(name -> chosen.add(dice.between(0, chosen.size()), name));
    return chosen;
  }

  private Map<String, Amount> share(String resource, int percent, double chance) {
    return dice.chance(chance)
        ? Map.of(resource, new Amount.Share(BigDecimal.valueOf(percent)))
        : Map.of();
  }

  void vary(Workload workload) {
    if (enabled && dice.chance(0.45)) {
      workload.label(Keys.PARTITION, dice.oneOf(List.of("fast", "fast", "fast", "slow")));
    } else if (fallsBack && dice.chance(0.2)) {
      workload.selects(POOL, dice.oneOf(List.of("fast", "slow", "none")));
    }
    if (fallsBack && dice.chance(0.25)) {
      workload.annotation(Keys.FALLBACK_PARTITIONS, String.join(",", someOf(PARTITIONS)));
    }
  }

  /** Call it before the first workload is submitted. */
  void declare() {
    if (enabled) {
      PARTITIONS.forEach(this::apply);
      simulation.view().nodes().forEach(this::label);
      simulation.runFor(Duration.ofMinutes(1));
    }
  }

  void shift() {
    List<NodeInfo> nodes = simulation.view().nodes();
    if (shifts && !nodes.isEmpty() && dice.chance(0.2)) {
      switch (dice.between(0, 5)) {
        case 0 -> simulation.removePartition(dice.oneOf(PARTITIONS));
        case 1, 2 -> apply(dice.oneOf(PARTITIONS));
        default -> label(dice.oneOf(nodes));
      }
    }
  }

  private void apply(String name) {
    simulation.applyPartition(
        name, POOL, dice.chance(0.7) ? PartitionSpec.Mode.LENDABLE : PartitionSpec.Mode.EXCLUSIVE);
  }

  private void label(NodeInfo node) {
    simulation.labelNode(
        node.name(), POOL, dice.oneOf(List.of("fast", "fast", "slow", "none", "none")));
  }
}
