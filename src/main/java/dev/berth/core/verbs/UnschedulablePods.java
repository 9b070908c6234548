package dev.berth.core.verbs;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodStatus;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.Map;

/** The pods that filter has refused, each with the reason that its condition now shows. */
final class UnschedulablePods {
  private final Map<Pod, Reason> told = new HashMap<>();

  void add(Pod pod, Reason reason) {
    told.put(pod, reason);
  }

  /** The condition also shows the refusals that were given without this planner. */
  void seen(Pod pod, PodStatus before) {
    String shown = pod.status().interimReason();
    if (shown != null && !shown.equals(before.interimReason())) {
      Reason.INTERIM.stream()
          .filter(reason -> reason.summary().equals(shown))
          .forEach(reason -> told.put(pod, reason));
    }
  }

  boolean contains(Pod pod) {
    return told.containsKey(pod);
  }

  void remove(Pod pod) {
    told.remove(pod);
  }

  /**
   * Returns whether to wake a pod that was refused while its unit was still arriving. Before
   * Kubernetes 1.32 little else would, and its condition would give that reason for minutes.
   */
  boolean correct(Pod pod, Reason reason) {
    Reason shown = told.get(pod);
    boolean stale =
        shown != null
            && Reason.INTERIM.contains(shown)
            && reason != shown
            && reason != Reason.PLANNING;
    if (stale) {
      told.put(pod, reason);
    }
    return stale;
  }
}
