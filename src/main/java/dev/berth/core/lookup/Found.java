package dev.berth.core.lookup;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A pod or a workload that exists, or that Berth remembers.
 *
 * @param pod the one to explain; null for a controller of which no pod is known
 */
public record Found(
    String namespace,
    String kind,
    String name,
    @Nullable String pod,
    int runningPods,
    int waitingPods) {

  public static Found pod(String namespace, String name) {
    return new Found(namespace, KindNames.POD, name, name, 0, 0);
  }

  /** How a workload stands as a whole; null for a pod. */
  public @Nullable String message() {
    if (kind.equals(KindNames.POD)) {
      return null;
    }
    String title = kind + " " + namespace + "/" + name;
    if (pod == null) {
      return "%s has no pods: it has finished, wants none or cannot create them. See kubectl describe %s %s -n %s"
          .formatted(title, kind.toLowerCase(Locale.ROOT), name, namespace);
    }
    String pods =
        runningPods + waitingPods == 0
            ? "no pod that waits or runs"
            : "%d running and %d waiting pod%s"
                .formatted(runningPods, waitingPods, waitingPods == 1 ? "" : "s");
    return "%s has %s. This is the answer for %s.".formatted(title, pods, pod);
  }
}
