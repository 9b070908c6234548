package dev.berth.core.eviction;

import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** The pods that are nobody's victims. */
public final class ProtectedPods {
  private static final Protection GROUP_UNREADABLE =
      new Protection(
          "GroupUnreadable",
          "they may be a gang, and Berth cannot read the object that would say so");
  private static final Protection NODE_AGENT =
      new Protection(
          "NodeAgent", "they are agents of their nodes: DaemonSet or system-critical pods");

  private ProtectedPods() {}

  public static @Nullable Protection ofUnreadableGroup(Unit victim, Unit asker) {
    return victim.anyPod(pod -> pod.membership().unreadable() != null) ? GROUP_UNREADABLE : null;
  }

  public static @Nullable Protection ofNodeAgent(Unit victim, Unit asker) {
    return victim.anyPod(NodeAgents::isRunningAgent) ? NODE_AGENT : null;
  }
}
