package dev.berth.core.verbs;

import static java.util.Objects.requireNonNull;

import dev.berth.core.placement.fit.Shape;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The order in which the holds of pods with a hard spread are used. The holds keep the spread at
 * each step of the order in which they were given. kube-scheduler tries the pods in an order of its
 * own, and counts only the pods that it has placed, and those nominated for the node in question.
 */
final class SpreadTurns {
  private SpreadTurns() {}

  static boolean applyTo(Pod pod) {
    return !pod.constraints().spread().isEmpty();
  }

  /**
   * The pod that this one should trade holds with: of those just like it, the one with the earliest
   * hold on an offered node. Null if that is this pod, or there is none.
   */
  static @Nullable Pod partnerOf(Pod pod, List<String> offered, PodIndex index) {
    if (!applyTo(pod) || !mayTrade(pod)) {
      return null;
    }
    Set<String> nodes = Set.copyOf(offered);
    Shape shape = Shape.of(pod, index);
    return index.heldByRules().getOrDefault(pod.constraints(), Set.of()).stream()
        .filter(other -> mayTrade(other) && nodes.contains(holdOf(other).node().name()))
        .filter(other -> other.footprint().equals(pod.footprint()) && shareAPlan(pod, other))
        .sorted(Comparator.comparingLong(other -> holdOf(other).sequence()))
        .filter(other -> Shape.of(other, index).equals(shape))
        .findFirst()
        .filter(other -> !other.equals(pod))
        .orElse(null);
  }

  /** Two nominees of one node would each look skewed by the other, so only the first is one. */
  static boolean isFirstOnItsNode(Pod pod) {
    Hold hold = holdOf(pod);
    return hold.node().heldPods().stream()
        .filter(other -> applyTo(other) && holdOf(other).stage() == Hold.Stage.CLEARED)
        .noneMatch(other -> holdOf(other).sequence() < hold.sequence());
  }

  private static boolean mayTrade(Pod pod) {
    Hold hold = pod.hold();
    return hold != null
        && hold.stage() == Hold.Stage.CLEARED
        && pod.hasUnit()
        && !pod.failsToBind();
  }

  /** Room that was planned or cleared for one unit stays with that unit. */
  private static boolean shareAPlan(Pod pod, Pod other) {
    return pod.unit().equals(other.unit())
        || (pod.workload().equals(other.workload())
            && pod.account().equals(other.account())
            && !pod.unit().isBoundToPlan()
            && !other.unit().isBoundToPlan());
  }

  private static Hold holdOf(Pod pod) {
    return requireNonNull(pod.hold());
  }
}
