package dev.berth.core.rules;

import dev.berth.core.decision.Refusal;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** Could this unit ever start, as things are set? One that could not is left out of the rank. */
@FunctionalInterface
public interface AdmissionRule {
  @Nullable Refusal objectionTo(Unit unit);

  /** Until the next call no pod is bound or removed, so what a rule has counted stays true. */
  default void beginBatch() {}
}
