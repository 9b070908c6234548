package dev.berth.core.rules;

import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A way to make room for a unit that may evict, when neither free room nor its victims will do. */
public interface LastResort {
  /**
   * All that {@link #find} reads of a unit, besides the shapes of its pods. Null if it has no
   * claim.
   */
  @Nullable List<?> termsOf(Unit unit, List<Pod> pods);

  /** It changes nothing. {@code marked} are the pods that have had notice for this unit. */
  @Nullable Clearance find(Ask ask, Set<Pod> marked);

  /** Why it makes no room for a unit that was refused. Null if it would be no help anyway. */
  @Nullable Step explain(Ask ask);
}
