package dev.berth.core.eviction;

import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;

/** Makes each {@link Ask}, so that searches and their explanations read the same rules. */
public record Asks(
    Collection<Unit> holders,
    List<VictimRule> rules,
    ClusterState state,
    QueueTree queues,
    Ranking ranking,
    Placer placer,
    InstantSource clock) {
  public Ask of(Unit unit, List<Pod> pods, FitContext context) {
    return new Ask(
        unit,
        pods,
        context,
        holders,
        rules,
        state,
        queues,
        ranking,
        placer,
        clock.instant(),
        new Obstacles());
  }

  /** For the pods that its refusal speaks of. */
  public Ask asItWaits(Unit unit) {
    List<Pod> unplaced = unit.unplacedPods();
    return of(
        unit,
        unplaced.isEmpty() || unit.leftOut() != null ? unit.waitingPods() : unplaced,
        FitContext.SOON);
  }
}
