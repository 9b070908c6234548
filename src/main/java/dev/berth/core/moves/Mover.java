package dev.berth.core.moves;

import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.LastResort;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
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
  @Override
  public @Nullable List<?> termsOf(Unit unit, List<Pod> pods) {
    MoveRules.Reach reach = rules.reachOf(unit);
    if (reach == MoveRules.Reach.NOBODY
        || !Unit.nodeRequestsOf(pods).fitsIn(state.topology().free())
        || queues.blocking(unit.account(), Account::planned, Unit.requestsOf(pods)) != null) {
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
}
