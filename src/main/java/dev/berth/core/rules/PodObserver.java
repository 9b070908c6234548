package dev.berth.core.rules;

import dev.berth.core.model.PodStatus;
import dev.berth.core.state.graph.Pod;

/** Keeps something for each pod, and so must hear when one changes or goes. */
public interface PodObserver {
  /** The watch has shown the pod, which may be any scheduler's. */
  default void seen(Pod pod, PodStatus before) {}

  /** Follows {@link #seen} for a managed pod that has no node. */
  default void seenWaiting(Pod pod, PodStatus before) {}

  /** The pod is bound, has ended or is gone. */
  default void stoppedWaiting(Pod pod) {}

  default void gone(Pod pod) {}
}
