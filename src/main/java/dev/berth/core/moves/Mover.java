package dev.berth.core.moves;

import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Protection;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.LastResort;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes unbroken room by moving the pods in its way. */
public final class Mover implements LastResort {
  private final ClusterState state;
  private final QueueTree queues;
  private final MoveRules rules;

  public Mover(ClusterState state, QueueTree queues, MoveRules rules) {
    this.state = state;
    this.queues = queues;
    this.rules = rules;
  }

  /** A move frees nothing in sum, be it in the cluster or under a maximum. */
  static boolean fitsInSum(Unit unit, List<Pod> pods, ClusterState state, QueueTree queues) {
    return Unit.nodeRequestsOf(pods).fitsIn(state.topology().free())
        && queues.blocking(unit.account(), Account::planned, Unit.requestsOf(pods)) == null;
  }

  @Override
  public @Nullable List<?> termsOf(Unit unit, List<Pod> pods) {
    MoveRules.Reach reach = rules.reachOf(unit);
    if (reach == MoveRules.Reach.NOBODY || !fitsInSum(unit, pods, state, queues)) {
      return null;
    }
    Account account = unit.account();
    return List.of(
        reach == MoveRules.Reach.MOVABLE ? account.partition() : account,
        state.nodeHolds().against(unit));
  }

  @Override
  public @Nullable Clearance find(Ask ask, Set<Pod> marked) {
    // Choosing other pods would start the notice again, perhaps for ever.
    Clearance noticed =
        marked.isEmpty() ? null : new MoveSearch(ask, rules, marked::contains).run();
    return noticed != null ? noticed : new MoveSearch(ask, rules, pod -> true).run();
  }

  @Override
  public @Nullable Step explain(Ask ask) {
    Map<Protection, Integer> counts = new LinkedHashMap<>();
    if (MoveRules.mayAsk(ask.unit())) {
      PodsInTheWay.of(ask).forEach(pod -> counts.merge(rules.whyStays(pod, ask), 1, Integer::sum));
    }
    List<Step> groups = new ArrayList<>();
    counts.forEach(
        (cause, pods) ->
            groups.add(
                Step.of(
                        Step.Kind.PODS,
                        cause.publicName(),
                        cause.equals(Stays.NOTHING) ? Step.State.INFO : Step.State.SKIPPED,
                        cause.diagnostic())
                    .covering(pods, List.of())));
    return groups.isEmpty()
        ? null
        : Step.of(
                Step.Kind.EVICTION,
                "NoMoves",
                Step.State.REJECTED,
                "enough is free in all, but Berth can move no set of the pods in its way")
            .withChildren(groups);
  }
}
