package dev.berth.core.moves;

import dev.berth.core.eviction.Ask;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.List;
import java.util.stream.Stream;

/** The pods that break up a unit's room, for explanations and remedies. */
public final class PodsInTheWay {
  private static final int NODES_SURVEYED = 100;

  private PodsInTheWay() {}

  /** Those of the nodes that lack least come first. None unless it lacks only unbroken room. */
  static List<Pod> of(Ask ask) {
    if (!Mover.fitsInSum(ask.unit(), ask.pods(), ask.state(), ask.queues())) {
      return List.of();
    }
    Pod pod = ask.placer().hardestFirst(ask.pods()).get(0);
    Fit fit = new Fit(pod, ask.state(), ask.context());
    ask.state().work().spend(ask.state().topology().nodes().size());
    return ask.state().topology().nodes().stream()
        .filter(node -> !pod.footprint().fitsIn(node.roomSoon()))
        .filter(node -> pod.footprint().fitsIn(node.roomWhenEmpty()) && fit.couldBeClearedOn(node))
        .sorted(MoveSearch.lackingLeastFor(pod))
        .limit(NODES_SURVEYED)
        .flatMap(node -> on(node, pod.footprint().shortfallIn(node.roomSoon())))
        .toList();
  }

  /** The leaves whose {@code movable} might help, the likeliest first. */
  public static Stream<Queue> unmovableQueues(Ask ask) {
    return of(ask).stream()
        .filter(pod -> pod.options().movable() == null && pod.info().owner() != null)
        .filter(MoveRules::standsAlone)
        .map(pod -> ask.queues().of(pod.account()))
        .distinct()
        .filter(queue -> !queue.options().moves(null));
  }

  private static Stream<Pod> on(Node node, Resources lacking) {
    return node.boundPods().stream()
        .filter(pod -> pod.hasUnit() && pod.isStaying() && !pod.isVictim())
        .filter(pod -> pod.footprint().overlaps(lacking));
  }
}
