package dev.berth.core.pacing;

import dev.berth.core.rank.Ranking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Unit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The budget of each stage that searches. */
public final class SearchBudgets {
  private final ClusterState state;
  private final Ranking ranking;
  private final Timers timers;
  private final Map<SearchBudget.Stage, SearchBudget> budgets =
      new EnumMap<>(SearchBudget.Stage.class);

  public SearchBudgets(ClusterState state, Ranking ranking, Timers timers) {
    this.state = state;
    this.ranking = ranking;
    this.timers = timers;
  }

  /** For a stage that every review runs. */
  public SearchBudget of(SearchBudget.Stage stage) {
    return of(stage, units -> state.changes().wantReviewToResume());
  }

  /** {@code resume} must have those units offered again, or a review that offers them. */
  public SearchBudget of(SearchBudget.Stage stage, Consumer<List<Unit>> resume) {
    return budgets.computeIfAbsent(stage, unused -> new SearchBudget(state, timers, stage, resume));
  }

  public void endPass(boolean review) {
    state.work().endPass();
    budgets.forEach(
        (stage, budget) ->
            budget.endPass(
                switch (stage) {
                  case DEVICE_SURVEYS, ADMISSION, FREE_ROOM -> true;
                  case BY_RANK, FALLBACKS -> review || !ranking.isCostly();
                  case SECOND_LOOK, OBSERVATION, NODE_HOLDS, LIMIT_HOLDS, NEW_NODES -> review;
                }));
  }
}
