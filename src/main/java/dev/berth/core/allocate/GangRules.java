package dev.berth.core.allocate;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** A gang's extra pods come after it, and nothing joins a gang that is being evicted. */
public final class GangRules {
  private GangRules() {}

  public static @Nullable Refusal whileLeaving(Unit unit) {
    Unit gang = unit.isGang() ? unit : unit.gangAbove();
    return gang != null && gang.anyPod(Pod::isVictim) ? Refusal.of(Reason.GANG_LEAVING) : null;
  }

  /** Such a pod has no place in the rank, so no limit is its true reason. */
  public static @Nullable Refusal whileLeftOut(Unit unit) {
    Unit gang = unit.gangAbove();
    return gang != null && gang.leftOut() != null ? Refusal.of(Reason.GANG_FIRST) : null;
  }

  public static @Nullable Refusal untilStarted(Unit unit) {
    Unit gang = unit.gangAbove();
    return gang != null && !gang.hasStarted() ? Refusal.of(Reason.GANG_FIRST) : null;
  }
}
