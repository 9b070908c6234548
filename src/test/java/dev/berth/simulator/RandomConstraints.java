package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.IsolationRule;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import java.util.stream.Stream;

/** In some random clusters, gives some workloads a cardinality rule or nodes to themselves. */
final class RandomConstraints {
  private final Dice dice;
  private final boolean hasRules;
  private final boolean hasIsolation;

  RandomConstraints(long seed) {
    dice = new Dice(37 * seed + 11);
    hasRules = dice.chance(0.3);
    hasIsolation = dice.chance(0.3);
  }

  static IsolationRule allowing(List<String> queues) {
    return new IsolationRule(Stream.concat(queues.stream(), Stream.of("default")).toList());
  }

  void constrain(Workload workload) {
    if (hasRules && dice.chance(0.35)) {
      workload.annotation(
          Keys.CARDINALITY,
          dice.chance(0.5) ? term() : term() + dice.oneOf(List.of(" and ", " or ")) + term());
    }
    if (hasIsolation && dice.chance(0.25)) {
      workload.annotation(Keys.ISOLATED, "true");
    }
  }

  private String term() {
    return dice.oneOf(List.of("node", "host", "rack", "rack", "disk", "zone"))
        + dice.oneOf(List.of(" <= ", " <= ", " <= ", " >= ", " = "))
        + dice.between(1, 3);
  }
}
