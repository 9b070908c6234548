package dev.berth.core.eviction;

import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/**
 * May this running unit be a victim? Rules only protect: rank, guarantees, fairness and budgets
 * apply whatever they say. A protected extra pod still goes with its gang.
 */
@FunctionalInterface
public interface VictimRule {
  /**
   * Null if the rule has no objection. It is asked often, so it must be quick and change nothing.
   */
  @Nullable Protection protectionOf(Unit victim, Unit asker);
}
