package dev.berth.simulator;

import static dev.berth.core.model.Resources.CPU;

import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.NamespaceQueues;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Opens queues to others, maps pods, and relabels namespaces as the story goes on. */
final class RandomAccess {
  private static final List<String> TEAMS = List.of("ml", "web");
  private static final List<String> GUESTS = List.of("other", "guest", "visitor");

  private final Dice dice;
  private final Simulation simulation;
  private List<String> queues = List.of();
  private boolean enabled;

  RandomAccess(long seed, Simulation simulation) {
    dice = new Dice(seed * 173 + 29);
    this.simulation = simulation;
  }

  void enable(List<String> queueNames) {
    enabled = true;
    queues = queueNames;
  }

  void open(Queue queue) {
    if (enabled && dice.chance(0.7)) {
      queue.submitters(somebody());
    }
  }

  Mappings newMappings() {
    if (!enabled) {
      return Mappings.NONE;
    }
    List<Mappings.Rule> rules = new ArrayList<>();
    for (int count = dice.between(0, 2); count > 0; count--) {
      rules.add(new Mappings.Rule(somebody(), dice.chance(0.2) ? "guests" : dice.oneOf(queues)));
    }
    return new Mappings(
        List.copyOf(rules), dice.chance(0.3) ? dice.oneOf(queues) : null, dice.chance(0.3));
  }

  /** These queues, and each leaf that the template may make. */
  List<String> withLeaves(List<String> names) {
    Stream<String> leaves =
        Stream.concat(GUESTS.stream(), names.stream()).map(namespace -> "guests." + namespace);
    return enabled ? Stream.concat(names.stream(), leaves).toList() : names;
  }

  String namespaceOr(String usual) {
    return enabled && dice.chance(0.35) ? dice.oneOf(GUESTS) : usual;
  }

  void vary(Workload workload) {
    if (enabled && dice.chance(0.3)) {
      workload.serviceAccount("runner");
    }
    if (enabled && dice.chance(0.3)) {
      workload.label(Keys.QUEUE, dice.chance(0.15) ? "guests.guest" : dice.oneOf(queues));
    }
  }

  void change() {
    if (enabled && dice.chance(0.5)) {
      simulation.labelNamespace(anyNamespace(), Map.of("team", dice.oneOf(TEAMS)));
    }
    if (enabled && dice.chance(0.03)) {
      simulation.removeQueue("guests");
    } else if (enabled && dice.chance(0.2)) {
      Amount weight = new Amount.Weight(BigDecimal.ONE);
      simulation.apply(
          Queue.named("guests")
              .guaranteePercent(CPU, dice.between(10, 40))
              .submitters(somebody())
              .namespaceQueues(
                  new NamespaceQueues(selector(), Map.of(CPU, weight), Map.of(), null)));
    }
  }

  private Submitters somebody() {
    return switch (dice.between(0, 2)) {
      case 0 -> Submitters.ofNamespaces(List.of(anyNamespace()));
      case 1 -> Submitters.ofServiceAccount(anyNamespace() + "/runner");
      default -> Submitters.selecting(selector());
    };
  }

  private LabelSelector selector() {
    return dice.chance(0.25)
        ? LabelSelector.EVERYTHING
        : LabelSelector.of("team", dice.oneOf(TEAMS));
  }

  private String anyNamespace() {
    return dice.oneOf(dice.chance(0.6) ? GUESTS : queues);
  }
}
