package dev.berth.core.allocate;

import dev.berth.core.decision.Reason;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives out free room alone. It takes no hold over, and evicts nobody. */
final class FreeRoomRound implements Round {
  private static final Verdict NO_FREE_ROOM = Verdict.Refused.because(Reason.NO_ROOM, "");

  /** Whose turn it is, and what becomes of a unit after it. */
  interface Line {
    @Nullable Unit next();

    void settled(Unit unit, boolean placed);

    default void hasItsHolds(Unit unit) {}
  }

  private final SearchBudgets searches;
  private final FreeRoom freeRoom;
  private final UnitPlanner planner;
  private final Grants grants;
  private final Line line;
  private final LikeUnits<Verdict> alike;

  FreeRoomRound(
      ClusterState state,
      SearchBudgets searches,
      FreeRoom freeRoom,
      UnitPlanner planner,
      Grants grants,
      Line line) {
    this.searches = searches;
    this.freeRoom = freeRoom;
    this.planner = planner;
    this.grants = grants;
    this.line = line;
    alike =
        new LikeUnits<>(
            state.index(),
            unit -> List.of(unit.account(), state.nodeHolds().against(unit)),
            Verdict::standsFor);
  }

  @Override
  public @Nullable Unit next() {
    return line.next();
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
    }
    line.settled(unit, verdict instanceof Verdict.Placed);
  }

  @Override
  public void revisit(Unit unit) {
    line.hasItsHolds(unit);
  }
}
