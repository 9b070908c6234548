package dev.berth.core.allocate;

import dev.berth.core.decision.Reason;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Asks;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records whom the refused units would evict in Enforce mode. It gives room out only in a trial.
 */
final class ObservedRound implements Round {
  private final Asks asks;
  private final SearchBudgets searches;
  private final Reporter reporter;
  private final FreeRoom freeRoom;
  private final RefusalFinder refusalFinder;
  private final UnitPlanner planner;
  private final Trial trial;
  private final Iterator<Unit> line;
  private final LikeUnits<Verdict> alike;

  ObservedRound(
      ClusterState state,
      Asks asks,
      SearchBudgets searches,
      Reporter reporter,
      FreeRoom freeRoom,
      RefusalFinder refusalFinder,
      UnitPlanner planner,
      List<Unit> units,
      Trial trial) {
    this.asks = asks;
    this.searches = searches;
    this.reporter = reporter;
    this.freeRoom = freeRoom;
    this.refusalFinder = refusalFinder;
    this.planner = planner;
    this.trial = trial;
    line = units.stream().sorted(Comparator.comparingInt(Unit::rank)).iterator();
    alike = new LikeUnits<>(state.index(), planner::termsOf, Verdict::standsFor);
  }

  @Override
  public @Nullable Unit next() {
    while (line.hasNext()) {
      Unit unit = line.next();
      if (planner.mayEvict(unit)) {
        return unit;
      }
    }
    return null;
  }

  @Override
  public SearchBudget budget() {
    return searches.of(SearchBudget.Stage.OBSERVATION);
  }

  @Override
  public Verdict search(Unit unit, List<Pod> pods) {
    return alike.resultFor(unit, pods, () -> plan(unit, pods));
  }

  private Verdict plan(Unit unit, List<Pod> pods) {
    Map<Pod, Node> free = freeRoom.find(unit, pods);
    if (free != null) {
      return Verdict.Placed.inFreeRoom(free);
    }
    Ask ask = asks.of(unit, pods, FitContext.SOON);
    Clearance clearance = planner.inTime(ask, each -> VictimSearch.find(each, Limits.ANY_VICTIM));
    if (clearance != null) {
      return new Verdict.Placed(clearance);
    }
    refusalFinder.reviewAtMaturity(ask);
    return Verdict.Refused.because(Reason.NO_ROOM, "");
  }

  @Override
  public void settle(Unit unit, @Nullable Verdict verdict) {
    if (verdict instanceof Verdict.Placed placed) {
      Clearance clearance = placed.clearance();
      reporter.wouldEvict(unit, clearance);
      clearance.applyIn(trial, unit);
    }
  }
}
