package dev.berth.core.placement.fit;

import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import dev.berth.core.state.graph.Workload;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The domains that {@code berth.dev/within} leaves a workload to choose from. */
public final class Within {
  private Within() {}

  /** For a node that has the level's label. */
  public static String nameOfDomain(Node node, String level) {
    Object domain = node.labelledAt(level);
    return domain instanceof Domain known ? known.name() : String.valueOf(domain);
  }

  /** Whether no node can be added to a domain of the level. */
  public static boolean isOneHost(@Nullable String level) {
    return TopologyKeys.HOST.equals(level) || "kubernetes.io/hostname".equals(level);
  }

  /** Where the pod may go: anywhere, the domain that its workload is in, or any one domain. */
  public static List<Scope> scopesFor(Pod pod, Topology topology) {
    String level = pod.options().within();
    if (level == null) {
      return List.of(Scope.cluster(topology));
    }
    Object home = homeOf(pod.workload(), level);
    return home == null
        ? allDomains(level, topology)
        : List.of(
            Scope.of(
                topology.nodes().stream()
                    .filter(node -> home.equals(node.labelledAt(level)))
                    .toList()));
  }

  /** Whether one of the pod's scopes has all these nodes. */
  public static boolean allows(Pod pod, Collection<Node> nodes, ClusterState state) {
    if (pod.options().within() == null) {
      return true;
    }
    state.work().spend(state.topology().nodes().size() / 4);
    return scopesFor(pod, state.topology()).stream()
        .anyMatch(scope -> nodes.stream().allMatch(scope::has));
  }

  public static List<Scope> allDomains(String level, Topology topology) {
    return Segments.byDomain(topology.nodes(), level).values().stream().map(Scope::of).toList();
  }

  /** Relabelling can split a workload. The domain with the most of its pods then counts. */
  private static @Nullable Object homeOf(Workload workload, String level) {
    Map<Object, Integer> counts = new LinkedHashMap<>();
    for (Node node : workload.nodes().stream().sorted(Comparator.comparing(Node::name)).toList()) {
      Object domain = node.labelledAt(level);
      if (domain != null) {
        counts.merge(domain, workload.placedIn(node), Integer::sum);
      }
    }
    return counts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElseGet(() -> homeOfVictims(workload, level));
  }

  /** Victims may yet be spared, so the workload stays in their domain until they terminate. */
  private static @Nullable Object homeOfVictims(Workload workload, String level) {
    if (workload.waitingPods() == workload.pods().size()) {
      return null;
    }
    for (Pod pod : workload.pods()) {
      Node node = pod.node();
      if (pod.isStaying() && node != null && node.isKnown()) {
        return node.labelledAt(level);
      }
    }
    return null;
  }
}
