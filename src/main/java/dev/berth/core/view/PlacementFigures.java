package dev.berth.core.view;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Framework;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.placement.order.Stranding;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Counts that show how placement is doing. Taking them reads each node and each refused pod.
 *
 * @param domains by level in use, those that have a label
 * @param unlabelledNodes by level in use
 * @param fragmentedDevices by resource, those free on nodes where others of the kind are taken
 * @param strandedDevices by resource, as {@link Stranding} has it
 * @param frameworkWorkloads by the kind of each framework that Berth knows
 * @param limitedPods by annotation, the refused pods that it limits
 */
public record PlacementFigures(
    Map<String, Long> domains,
    Map<String, Long> unlabelledNodes,
    Map<String, Long> fragmentedDevices,
    Map<String, Long> strandedDevices,
    Map<String, Long> frameworkWorkloads,
    Map<String, Long> limitedPods) {

  /** {@code refused} are the units that wait without holds. */
  public static PlacementFigures of(ClusterState state, Stream<Unit> refused) {
    PlacementFigures figures =
        new PlacementFigures(
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>());
    state.topology().levelsInUse().forEach(figures::count);
    state.topology().nodes().forEach(figures::count);
    Stream.of(Frameworks.OPERATORS, Frameworks.SCHEDULERS, state.policy().frameworks())
        .flatMap(List::stream)
        .map(Framework::kind)
        .forEach(
            kind ->
                figures.frameworkWorkloads.put(kind, (long) state.workloads().recognisedAs(kind)));
    List.of(Keys.EXCLUDED, Keys.MAX_PER_NODE, Keys.WITHIN, Keys.SEGMENT_SIZE)
        .forEach(key -> figures.limitedPods.put(key, 0L));
    refused.forEach(unit -> unit.waitingPods().forEach(figures::count));
    return figures;
  }

  private void count(Level level) {
    long labelled = 0;
    long nodesWithout = 0;
    for (Domain domain : level.domains()) {
      labelled += domain.isLabelled() ? 1 : 0;
      nodesWithout += domain.isLabelled() ? 0 : domain.nodes().size();
    }
    domains.put(level.name(), labelled);
    unlabelledNodes.put(level.name(), nodesWithout);
  }

  private void count(Node node) {
    Resources allocatable = node.allocatable();
    for (String resource : allocatable.names()) {
      if (Resources.isExtended(resource)) {
        long free = node.free().get(resource);
        fragmentedDevices.merge(resource, free < allocatable.get(resource) ? free : 0, Long::sum);
        strandedDevices.merge(resource, Stranding.isStranded(resource, node) ? free : 0, Long::sum);
      }
    }
  }

  private void count(Pod pod) {
    PodOptions options = pod.options();
    if (!options.excluded().isEmpty()) {
      limitedPods.merge(Keys.EXCLUDED, 1L, Long::sum);
    }
    if (options.maxPerNode() != null) {
      limitedPods.merge(Keys.MAX_PER_NODE, 1L, Long::sum);
    }
    if (pod.segment() != null) {
      limitedPods.merge(Keys.SEGMENT_SIZE, 1L, Long::sum);
    }
    if (options.within() != null) {
      limitedPods.merge(Keys.WITHIN, 1L, Long::sum);
    }
  }
}
