package dev.berth.core.placement.fit;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;

/** The moment at which a pod is asked to fit. */
public enum Horizon {
  /** At once, beside every pod that is there. */
  NOW,
  /** Once the leaving pods are gone. */
  SOON;

  public Resources roomOn(Node node) {
    return this == NOW ? node.roomNow() : node.roomSoon();
  }

  /** Whether the pod is still on its node then. */
  boolean sees(Pod pod) {
    return this == NOW || !pod.willBeGone();
  }

  /** For a rule that a pod drops out of as it is deleted, however long it then stays. */
  boolean isBeforeExitOf(Pod pod) {
    return this == NOW || !pod.isLeaving();
  }
}
