package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Whether a held pod's affinity and spread are met without the holds that cannot be used yet. The
 * plan counts those, and kube-scheduler does not, so it would turn the pod's node down.
 */
public final class Turn {
  /** The pods that are bound or may start, and the members of the gang that is about to. */
  private record Arriving(@Nullable Unit gang) implements Predicate<Pod> {
    @Override
    public boolean test(Pod pod) {
      return (pod.isBound() && !pod.isPlaceholder())
          || pod.hasReached(Hold.Stage.CLEARED)
          || (pod.hasUnit() && pod.unit().equals(gang));
    }
  }

  static final Predicate<Pod> EVERY_POD = pod -> true;

  private Turn() {}

  public static boolean hasComeFor(Pod pod, Node node, ClusterState state) {
    Constraints rules = pod.constraints();
    if (rules.affinity().isEmpty() && rules.spread().isEmpty()) {
      return true;
    }
    Arriving arriving = new Arriving(pod.unit().isGang() ? pod.unit() : null);
    return new Attraction(pod, rules.affinity(), state.index(), Horizon.NOW, arriving).unmetOn(node)
            == null
        && rules.spread().stream()
            .allMatch(
                spread ->
                    new SpreadCount(rules, spread, pod, state, Horizon.NOW, arriving).allows(node));
  }
}
