package dev.berth.core.placement.order;

import dev.berth.core.model.keys.Placement;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The levels at which a gang is kept together. */
public final class Tiers {
  private Tiers() {}

  /** Widest first. A pod's own wishes outweigh the levels inside a rack. */
  public static List<Level> of(Pod pod, ClusterState state) {
    if (isSpread(pod, state)) {
      return List.of();
    }
    List<Level> levels = new ArrayList<>();
    for (Level level : state.topology().levelsInUse()) {
      levels.add(level);
      if (level.isRack() && NodeOrders.hasOwnPreferences(pod)) {
        break;
      }
    }
    return levels;
  }

  /** Those of {@link #of} at which the number of domains counts: all but the host. */
  public static List<Level> aboveHost(Pod pod, ClusterState state) {
    return of(pod, state).stream().filter(level -> !level.isHost()).toList();
  }

  /** The parts of the scopes that each lie in one domain of every one of the levels. */
  public static List<Scope> split(List<Scope> scopes, List<Level> widestFirst) {
    List<Scope> parts = scopes;
    for (Level level : widestFirst) {
      parts = splitAt(parts, level);
    }
    return parts;
  }

  private static List<Scope> splitAt(List<Scope> scopes, Level level) {
    List<Scope> parts = new ArrayList<>();
    for (Scope scope : scopes) {
      if (level.isRack()) {
        scope.racks().forEach(rack -> parts.add(scope.in(rack)));
      } else {
        Map<Domain, List<Node>> byDomain = new LinkedHashMap<>();
        for (Node node : scope.nodes()) {
          byDomain.computeIfAbsent(level.domainOf(node), unused -> new ArrayList<>()).add(node);
        }
        byDomain.values().forEach(nodes -> parts.add(Scope.of(nodes)));
      }
    }
    return parts;
  }

  public static boolean isSpread(Pod pod, ClusterState state) {
    return NodeOrders.placementOf(pod, state.policy()) == Placement.SPREAD;
  }
}
