package dev.berth.core.limits;

import dev.berth.core.decision.Refusal;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Unit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds each unit to its queue's options. */
public final class QueueRules implements AdmissionRule, StartRule {

  private final ClusterState state;
  private final QueueTree queues;

  public QueueRules(ClusterState state, QueueTree queues) {
    this.state = state;
    this.queues = queues;
  }

  @Override
  public @Nullable Refusal objectionTo(Unit unit) {
    UnitLimits limits = new UnitLimits(state, queues, unit, unit.account());
    return unit.isStandIn()
        ? null
        : unit.waitingPods().stream()
            .map(limits::objectionTo)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    return unit.isStandIn() ? null : new UnitLimits(state, queues, unit, unit.account()).refusal();
  }

  /** A unit that may not be evicted starts only if it is entitled. */
  @Override
  public boolean needsRank(Unit unit) {
    return queues.of(unit.account()).options().pins(unit.evictable());
  }
}
