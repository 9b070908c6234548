package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodRef;
import dev.berth.core.state.Pod;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The pods that filter has refused, each with the reason that its condition now shows. */
final class Sleepers {
  /** Pods that are refused before the watch shows them may never turn up. */
  private static final int MOST_UNSEEN = 1_000;

  private final Map<Pod, Reason> told = new HashMap<>();
  private final Set<PodRef> unseen = new LinkedHashSet<>();

  void add(Pod pod, Reason reason) {
    told.put(pod, reason);
  }

  void addUnseen(PodRef pod) {
    if (unseen.add(pod) && unseen.size() > MOST_UNSEEN) {
      unseen.remove(unseen.iterator().next());
    }
  }

  void seen(Pod pod) {
    if (unseen.remove(pod.ref())) {
      told.putIfAbsent(pod, Reason.PLANNING);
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
        (shown == Reason.GANG_INCOMPLETE
                || shown == Reason.GROUP_UNSEEN
                || shown == Reason.PLANNING)
            && reason != shown
            && reason != Reason.PLANNING;
    if (stale) {
      told.put(pod, reason);
    }
    return stale;
  }
}
