package dev.berth.core.segments;

import dev.berth.core.model.workload.Segment;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where the other pods of its segment leave a pod to go.
 *
 * @param domains those that they are in: none until one has a node, and several only once nodes
 *     were relabelled
 */
public record Home(String level, Set<Object> domains) {
  /** As it stands at this moment. Null for a pod in no segment. */
  public static @Nullable Home of(Pod pod) {
    Segment segment = pod.segment();
    if (segment == null) {
      return null;
    }
    Map<Object, Integer> counts = pod.workload().domainsOf(segment);
    Set<Object> domains = new HashSet<>(counts.keySet());
    Node node = pod.node();
    Object own = node == null ? null : node.labelledAt(segment.level());
    if (own != null && counts.getOrDefault(own, 0) == 1) {
      domains.remove(own);
    }
    return new Home(segment.level(), domains);
  }

  /** Whether the pod is in a segment that may yet go to any domain. */
  public static boolean isOpenFor(Pod pod) {
    Home home = of(pod);
    return home != null && home.domains.isEmpty();
  }

  /** For a node that has the level. */
  public boolean admits(Node node) {
    return domains.isEmpty() || domains.contains(node.labelledAt(level));
  }
}
