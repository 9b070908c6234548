package dev.berth.simulator;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.LabelSelector;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Needs;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Workload;
import java.util.List;

/** The part of a random story with host ports, pod affinity, anti-affinity and hard spread. */
final class RandomPodRules {
  /** The checker tries every order of a gang's pods on every node. */
  static final int MOST_PODS = 4;

  /** Workloads share this label, so that a rule can be about other pods than its own. */
  private static final String GROUP = "group";

  private final Dice dice;
  private boolean enabled;
  private double ports;
  private double antiAffinity;
  private double affinity;
  private double spread;

  RandomPodRules(long seed) {
    dice = new Dice(seed * 151 + 61);
  }

  void enable() {
    enabled = true;
    ports = dice.oneOf(List.of(0.0, 0.2, 0.5));
    antiAffinity = dice.oneOf(List.of(0.0, 0.15, 0.3));
    affinity = dice.oneOf(List.of(0.0, 0.15, 0.3));
    spread = dice.oneOf(List.of(0.0, 0.2, 0.5));
  }

  Nodes label(Nodes nodes) {
    return enabled ? nodes.withHostnames() : nodes;
  }

  void vary(Workload workload) {
    if (enabled) {
      workload.label(GROUP, someGroup()).needs(needs -> addRules(workload, needs));
    }
  }

  private void addRules(Workload workload, Needs needs) {
    if (dice.chance(ports)) {
      needs.hostPort(dice.oneOf(List.of(80, 80, 443)));
    }
    if (dice.chance(antiAffinity)) {
      needs.awayFrom(new Constraints.PeerTerm(somePods(workload, true), someKey()));
    }
    if (workload.size() <= MOST_PODS && dice.chance(affinity)) {
      needs.near(new Constraints.PeerTerm(somePods(workload, true), someKey()));
    }
    if (workload.size() <= MOST_PODS && dice.chance(spread)) {
      needs.spread(
          new Constraints.Spread(
              somePods(workload, false),
              someKey(),
              dice.oneOf(List.of(1, 1, 2)),
              dice.chance(0.1) ? 3 : 1,
              true,
              dice.chance(0.5)));
    }
  }

  private Constraints.PodSelector somePods(Workload workload, boolean mayCrossNamespaces) {
    if (dice.chance(0.6)) {
      return workload.ownPods();
    }
    LabelSelector group = LabelSelector.of(GROUP, someGroup());
    return mayCrossNamespaces && dice.chance(0.6)
        ? new Constraints.PodSelector(group, List.of(), LabelSelector.EVERYTHING)
        : Constraints.PodSelector.inNamespace(workload.namespace(), group);
  }

  private String someGroup() {
    return dice.oneOf(List.of("g1", "g2", "g3"));
  }

  private String someKey() {
    return dice.chance(0.6) ? PeerFilters.HOSTNAME : "disk";
  }
}
