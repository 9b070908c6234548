package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Places every new unit in room that nobody has a claim on, with no rank. If one does not fit, it
 * places none.
 */
final class UncontestedRound implements Round {
  private static final Verdict NO_FREE_ROOM = Verdict.Refused.because(Reason.NO_ROOM, "");

  /** The rank decides who gets what these are short of. */
  private static final Set<Reason> FOR_THE_RANK =
      EnumSet.of(
          Reason.NO_ROOM,
          Reason.DRIVER_SHARE,
          Reason.LIMIT_HELD,
          Reason.RUNNING_LIMIT,
          Reason.USER_LIMIT);

  private final SearchBudgets searches;
  private final Book book;
  private final FreeRoom freeRoom;
  private final UnitPlanner planner;
  private final Grants grants;
  private final List<Unit> units;
  private int served;
  private boolean contested;

  UncontestedRound(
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
    this.units = units;
  }

  boolean isContested() {
    return contested;
  }

  @Override
  public @Nullable Unit next() {
    return contested || served == units.size() ? null : units.get(served++);
  }

  @Override
  public SearchBudget budget() {
    return searches.of(SearchBudget.Stage.FREE_ROOM);
  }

  @Override
  public Verdict search(Unit unit, List<Pod> pods) {
    Map<Pod, Node> nodes = planner.needsRank(unit) ? null : freeRoom.findUnheld(unit, pods);
    return nodes != null && planner.mayTake(unit, nodes)
        ? Verdict.Placed.inFreeRoom(nodes)
        : NO_FREE_ROOM;
  }

  @Override
  public void settle(Unit unit, @Nullable Verdict verdict) {
    if (verdict == null
        || (verdict instanceof Verdict.Refused refused
            && (FOR_THE_RANK.contains(refused.refusal().reason()) || planner.needsRank(unit)))) {
      contested = true;
      units.forEach(book::replan);
    } else {
      grants.enter(unit, verdict);
    }
  }
}
