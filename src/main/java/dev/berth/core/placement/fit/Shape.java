package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Owner;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.segments.Home;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that decides which nodes have room for a pod. Pods of one shape are interchangeable, so long
 * as their segments stay together.
 */
public record Shape(
    Resources footprint,
    Demand devices,
    String partition,
    Constraints constraints,
    Set<String> excluded,
    @Nullable Set<String> onlyNodes,
    String claimNamespace,
    @Nullable Agent agent,
    @Nullable Home home,
    @Nullable Object maintenance,
    @Nullable Peers peers) {
  /** What matters only to a pod that may be a node's agent, and so may go where others may not. */
  public record Agent(@Nullable Owner owner) {}

  /** What matters only to a pod whose fit depends on other pods. */
  public record Peers(
      @Nullable Workload workload,
      Map<String, String> labels,
      List<Constraints.PeerTerm> repellers,
      PodOptions options) {}

  public static Shape of(Pod pod, PodIndex index) {
    index.work().spend(8 + pod.options().excluded().size() / 4);
    PodOptions options = pod.options();
    boolean isSelected = pod.workload().hasAntiAffinity() || PeerRules.applyTo(pod, index);
    boolean social = isSelected || pod.workload().hasCardinality();
    Peers peers =
        social
                || options.within() != null
                || pod.segment() != null
                || pod.workload().hasMaxPerNode()
                || pod.workload().hasIsolatedPods()
            ? new Peers(
                pod.workload(),
                social ? countedLabels(pod, index) : Map.of(),
                isSelected ? repellersOf(pod, index) : List.of(),
                options)
            : null;
    String namespace = pod.constraints().claims().isEmpty() ? "" : pod.ref().namespace();
    return new Shape(
        pod.footprint(),
        pod.demand(),
        pod.account().partition(),
        pod.constraints(),
        options.excluded(),
        pod.onlyNodes(),
        namespace,
        NodeAgents.mayBeAgent(pod) ? new Agent(pod.info().owner()) : null,
        Home.of(pod),
        index.maintenanceLikenessOf(pod),
        peers);
  }

  /** A label that no rule reads, such as a Job's index, must not tell like pods apart. */
  private static Map<String, String> countedLabels(Pod pod, PodIndex index) {
    if (HeldPeers.applyTo(pod, index)) {
      return pod.info().labels();
    }
    Set<String> counted = pod.workload().countedLabelKeys();
    Map<String, String> labels = new HashMap<>(pod.info().labels());
    labels
        .keySet()
        .removeIf(key -> !counted.contains(key) && !pod.workload().selectorKeys().contains(key));
    return labels;
  }

  private static List<Constraints.PeerTerm> repellersOf(Pod pod, PodIndex index) {
    return index.repelling(pod).stream().map(Map.Entry::getKey).toList();
  }

  /** How many pods there are of each shape. Units that are equal in this fit in the same places. */
  public static Map<Shape, Integer> count(List<Pod> pods, PodIndex index) {
    if (pods.size() == 1) {
      // Most units are one pod, and this map needs no hash of its shape.
      return Map.of(of(pods.get(0), index).ofAnyWorkload(), 1);
    }
    Map<Shape, Integer> counts = new HashMap<>();
    group(pods, index)
        .forEach((shape, like) -> counts.merge(shape.ofAnyWorkload(), like.size(), Integer::sum));
    return counts;
  }

  /** Workloads that are nowhere yet differ only in their pods. */
  private Shape ofAnyWorkload() {
    Workload workload = peers == null ? null : peers.workload();
    return peers == null
            || workload == null
            || home != null
            || workload.hasCardinality()
            || workload.placedPods() > 0
            || workload.waitingPods() < workload.pods().size()
        ? this
        : new Shape(
            footprint,
            devices,
            partition,
            constraints,
            excluded,
            onlyNodes,
            claimNamespace,
            agent,
            null,
            maintenance,
            new Peers(null, peers.labels(), peers.repellers(), peers.options()));
  }

  /** The pods by shape, in their order. */
  public static Map<Shape, List<Pod>> group(List<Pod> pods, PodIndex index) {
    Map<Shape, List<Pod>> groups = new LinkedHashMap<>();
    Shape last = null;
    List<Pod> group = List.of();
    for (Pod pod : pods) {
      Shape shape = of(pod, index);
      // Like pods share their constraints, which are then quick to compare but not to hash.
      if (!shape.equals(last)) {
        index.work().spend(pod.constraints().sizeOfNodeRules());
        group = groups.computeIfAbsent(shape, unused -> new ArrayList<>());
        last = shape;
      }
      group.add(pod);
    }
    return groups;
  }
}
