package dev.berth.core.rules;

import dev.berth.core.decision.Refusal;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** May this unit start yet? One that is too early may be given room, and waits on it. */
public interface TimeRule {
  @Nullable Refusal tooEarly(Unit unit);

  /** Whether it could hold any unit back at present. */
  boolean isInUse();
}
