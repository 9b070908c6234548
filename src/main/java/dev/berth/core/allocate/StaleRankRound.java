package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives out free room between the reviews of a cluster that is too large to rank for every event.
 * It goes by the rank as it last stood, and evicts nobody: the next review does the rest.
 */
final class StaleRankRound implements Round {
  private static final Verdict NO_FREE_ROOM = Verdict.Refused.because(Reason.NO_ROOM, "");

  private final SearchBudgets searches;
  private final Book book;
  private final FreeRoom freeRoom;
  private final UnitPlanner planner;
  private final Grants grants;
  private final Iterator<Unit> line;
  private final LikeUnits<Verdict> alike;

  StaleRankRound(
      ClusterState state,
      SearchBudgets searches,
      Book book,
      FreeRoom freeRoom,
      UnitPlanner planner,
      Grants grants,
      List<Unit> units) {
    this.searches = searches;
    this.book = book;
    this.freeRoom = freeRoom;
    this.planner = planner;
    this.grants = grants;
    line = units.stream().sorted(IN_TURN).iterator();
    alike =
        new LikeUnits<>(
            state.index(),
            unit -> List.of(unit.account(), state.nodeHolds().against(unit)),
            Verdict::standsFor);
  }

  @Override
  public @Nullable Unit next() {
    return line.hasNext() ? line.next() : null;
  }

  @Override
  public SearchBudget budget() {
    return searches.of(SearchBudget.Stage.FREE_ROOM);
  }

  @Override
  public Verdict search(Unit unit, List<Pod> pods) {
    Verdict verdict =
        alike.resultFor(
            unit,
            pods,
            () -> {
              Map<Pod, Node> nodes = freeRoom.find(unit, pods);
              return nodes == null ? NO_FREE_ROOM : Verdict.Placed.inFreeRoom(nodes);
            });
    return verdict instanceof Verdict.Placed placed
            && planner.mayTake(unit, placed.clearance().nodes())
        ? verdict
        : NO_FREE_ROOM;
  }

  @Override
  public void settle(Unit unit, @Nullable Verdict verdict) {
    if (verdict instanceof Verdict.Placed) {
      grants.enter(unit, verdict);
    } else {
      book.postpone(unit);
    }
  }

  @Override
  public void revisit(Unit unit) {
    book.skip(unit);
  }
}
