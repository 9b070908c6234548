package dev.berth.core.placement.fit;

import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An isolated pod shares its node with no managed pod of another workload, whoever came first. The
 * node's DaemonSet agents do not count.
 */
final class Isolation {
  private static final Objection KEPT = Objection.of(Misfit.ISOLATED);
  private static final Objection SHARED = Objection.of(Misfit.SHARED);

  private Isolation() {}

  static @Nullable Objection objectionTo(Pod pod, Node node, Horizon horizon) {
    if ((!pod.isIsolated() && !node.hasIsolatedPods()) || NodeAgents.isDaemonOn(pod, node)) {
      return null;
    }
    Objection objection = among(node.boundPods(), node, pod, horizon);
    return objection != null ? objection : among(node.heldPods(), node, pod, horizon);
  }

  private static @Nullable Objection among(Set<Pod> others, Node node, Pod pod, Horizon horizon) {
    for (Pod other : others) {
      if ((pod.isIsolated() || other.isIsolated())
          && (other.info().managed() || other.isPlaceholder())
          && horizon.sees(other)
          && !other.workload().equals(pod.workload())
          && !NodeAgents.isDaemonOn(other, node)) {
        return other.isIsolated() ? KEPT : SHARED;
      }
    }
    return null;
  }
}
