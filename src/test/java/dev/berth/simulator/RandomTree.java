package dev.berth.simulator;

import static dev.berth.core.model.Resources.CPU;

import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Dice;
import java.util.List;

/** Hangs a story's queues in a tree, and reshapes it as the story goes on. */
final class RandomTree {
  private static final String GPU = "nvidia.com/gpu";
  private static final List<String> PARENTS = List.of("company", "north", "south");

  private final Dice dice;
  private final Simulation simulation;
  private boolean enabled;
  private boolean planted;

  RandomTree(long seed, Simulation simulation) {
    dice = new Dice(seed * 131 + 17);
    this.simulation = simulation;
  }

  void enable() {
    enabled = true;
  }

  Queue hang(Queue leaf, String resource) {
    if (enabled) {
      if (dice.chance(0.85)) {
        leaf.under(dice.oneOf(List.of("north", "north", "south", "company")));
      }
      if (dice.chance(0.3)) {
        leaf.guaranteeWeight(resource, dice.between(0, 3));
      }
      leaf.priority(dice.oneOf(List.of(0, 0, 0, 1, 2)));
    }
    return leaf;
  }

  Policy.Order orElse(Policy.Order order) {
    return enabled && dice.chance(0.35) ? Policy.Order.UTILIZATION : order;
  }

  /** The parents come after their children, and later move, go missing or form a ring. */
  void reshape(boolean hasGpus) {
    if (enabled && !planted) {
      planted = true;
      PARENTS.forEach(name -> simulation.apply(newParent(name, hasGpus)));
    } else if (enabled && dice.chance(0.12)) {
      String name = dice.oneOf(PARENTS);
      switch (dice.between(0, 7)) {
        case 0 -> simulation.removeQueue(name);
        case 1, 2 -> simulation.apply(newParent(name, hasGpus).under(dice.oneOf(PARENTS)));
        default -> simulation.apply(newParent(name, hasGpus));
      }
    }
  }

  private Queue newParent(String name, boolean hasGpus) {
    Queue parent = Queue.named(name).priority(dice.oneOf(List.of(0, 0, 1)));
    String resource = hasGpus && dice.chance(0.7) ? GPU : CPU;
    if (!name.equals("company") && dice.chance(0.5)) {
      parent.under("company");
    }
    switch (dice.between(0, 2)) {
      case 0 -> parent.guaranteePercent(resource, dice.between(20, 60));
      case 1 -> parent.guaranteeWeight(resource, dice.between(1, 3));
      default -> {}
    }
    return dice.chance(0.45) ? parent.maxPercent(resource, dice.between(60, 90)) : parent;
  }
}
