package dev.berth.core.allocate;

import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of the loop in {@link Allocator}: whose turn it is, and what room a unit may have. */
interface Round {
  /** A unit that kube-scheduler fails to bind gets only what the others leave. */
  Comparator<Unit> IN_TURN = Comparator.comparing(Unit::failsToBind).thenComparingInt(Unit::rank);

  /** Null ends the round. */
  @Nullable Unit next();

  SearchBudget budget();

  /** For a unit that no start rule refuses. It may be stopped halfway, so it gives nothing out. */
  Verdict search(Unit unit, List<Pod> pods);

  /** The verdict is null if the search was put off. */
  void settle(Unit unit, @Nullable Verdict verdict);

  /** In place of those two, for a unit that has all its holds. */
  default void revisit(Unit unit) {}
}
