package dev.berth.core.model;

import java.util.List;
import java.util.Map;

/** What the planner is told of a pod that makes it fail: as little as keeps the plan true. */
public final class SetAside {
  /** No real gate can have this name. */
  private static final String GATE = "(set aside)";

  private SetAside() {}

  /**
   * A waiting pod asks for nothing and cannot start. A bound one takes up room, as if unmanaged.
   */
  public static PodInfo outlineOf(PodInfo pod) {
    boolean waits = pod.status().node() == null;
    PodSpec spec =
        new PodSpec(
            waits ? Resources.NONE : pod.spec().requests(),
            pod.spec().priority(),
            false,
            pod.spec().gracePeriod(),
            waits ? List.of(GATE) : List.of(),
            Constraints.NONE,
            null,
            pod.spec().serviceAccount());
    return new PodInfo(
        pod.ref(),
        pod.managed() && waits,
        pod.createdAt(),
        Map.of(),
        Map.of(),
        null,
        spec,
        pod.status());
  }

  /** Whether this is the outline of a waiting pod. */
  public static boolean keepsWaiting(PodInfo pod) {
    return pod.spec().gates().contains(GATE);
  }
}
