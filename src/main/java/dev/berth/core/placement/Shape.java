package dev.berth.core.placement;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Owner;
import dev.berth.core.model.Resources;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.Pod;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.PodOptions;
import dev.berth.core.state.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that decides which nodes have room for a pod. Pods of one shape are interchangeable. */
public record Shape(
    Resources footprint,
    String partition,
    Constraints constraints,
    List<String> excluded,
    @Nullable Set<String> onlyNodes,
    String claimNamespace,
    @Nullable Agent agent,
    @Nullable Peers peers) {
  /** What matters only to a pod that may be a node's agent, and so may go where others may not. */
  public record Agent(@Nullable Owner owner) {}

  /** What matters only to a pod whose fit depends on other pods. */
  public record Peers(Workload workload, Map<String, String> labels, PodOptions options) {}

  public static Shape of(Pod pod, PodIndex index) {
    PodOptions options = pod.options();
    boolean isSelected = PeerRules.applyTo(pod, index);
    boolean social = isSelected || pod.workload().hasCardinality();
    Peers peers =
        social
                || options.within() != null
                || pod.workload().hasMaxPerNode()
                || pod.workload().hasIsolatedPods()
            ? new Peers(
                pod.workload(), isSelected ? pod.info().labels() : countedLabels(pod), options)
            : null;
    String namespace = pod.constraints().claims().isEmpty() ? "" : pod.ref().namespace();
    return new Shape(
        pod.footprint(),
        pod.account().partition(),
        pod.constraints(),
        options.excluded(),
        pod.onlyNodes(),
        namespace,
        NodeAgents.mayBeAgent(pod) ? new Agent(pod.info().owner()) : null,
        peers);
  }

  /** A label that no rule reads, such as a Job's index, must not tell like pods apart. */
  private static Map<String, String> countedLabels(Pod pod) {
    if (!pod.workload().hasCardinality()) {
      return Map.of();
    }
    Map<String, String> labels = new HashMap<>(pod.info().labels());
    labels.keySet().retainAll(pod.workload().countedLabelKeys());
    return labels;
  }

  /** How many pods there are of each shape. */
  public static Map<Shape, Integer> count(List<Pod> pods, PodIndex index) {
    if (pods.size() == 1) {
      // Most units are one pod, and this map needs no hash of its shape.
      return Map.of(of(pods.get(0), index), 1);
    }
    Map<Shape, Integer> counts = new HashMap<>();
    pods.forEach(pod -> counts.merge(of(pod, index), 1, Integer::sum));
    return counts;
  }

  /** The pods by shape, in their order. */
  public static Map<Shape, List<Pod>> group(List<Pod> pods, PodIndex index) {
    Map<Shape, List<Pod>> groups = new LinkedHashMap<>();
    pods.forEach(
        pod -> groups.computeIfAbsent(of(pod, index), shape -> new ArrayList<>()).add(pod));
    return groups;
  }
}
