package dev.berth.core.drivers;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.PlacementRule;
import dev.berth.core.rules.StartRule;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps drivers within their share, and the room for their workers free. */
public final class DriverRules implements StartRule, PlacementRule {

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final Timers timers;

  public DriverRules(ClusterState state, QueueTree queues, Ranking ranking, Timers timers) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.timers = timers;
  }

  /** A worker does not start while its drivers are being evicted. */
  public static @Nullable Refusal whileLeaving(Unit unit) {
    return !unit.isDriver() && unit.workload().isLosingItsDrivers()
        ? Refusal.of(Reason.DRIVER_LEAVING)
        : null;
  }

  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    return DriverShare.refusalOf(unit, state, queues);
  }

  @Override
  public boolean allows(Unit unit, Map<Pod, Node> nodes) {
    return new WorkersRoom(state, queues, ranking, timers, unit).allows(nodes);
  }

  @Override
  public Verdict judge(
      Unit unit, Verdict.Placed placed, Supplier<@Nullable Map<Pod, Node>> inFreeRoom) {
    return new WorkersRoom(state, queues, ranking, timers, unit).judge(placed, inFreeRoom);
  }
}
