package dev.berth.core.state.graph;

import dev.berth.core.decision.Refusal;
import org.jspecify.annotations.Nullable;

/** Where a unit stands with the planner. Only the book changes it. */
public sealed interface UnitState {

  /** Why it has no holds. Null if it has them, or that is yet to be decided. */
  default @Nullable Refusal refusal() {
    return null;
  }

  /** It needs nothing: each of its pods is bound or being bound, or it is gone. */
  record Settled() implements UnitState {}

  /** It needs room, and is yet to be planned. */
  record Waiting() implements UnitState {}

  /** It could not start on an empty cluster, so it is left out of the rank. */
  record LeftOut(Refusal refusal) implements UnitState {}

  /** It was planned and got no room. */
  record Refused(Refusal refusal) implements UnitState {}

  /** Each of its waiting pods has a hold. */
  record Held() implements UnitState {}

  /** It has holds on the room of victims, whose eviction has not begun. */
  record Evicting(Eviction eviction) implements UnitState {}
}
