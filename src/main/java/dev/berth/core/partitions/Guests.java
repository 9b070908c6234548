package dev.berth.core.partitions;

import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Unit;

/** Lends idle nodes of lendable partitions to units that cannot start in the default partition. */
public final class Guests {

  private final ClusterState state;
  private final QueueTree queues;

  public Guests(ClusterState state, QueueTree queues) {
    this.state = state;
    this.queues = queues;
  }

  /**
   * A guest may lose its room at any moment, which these must not, or which costs others theirs.
   */
  public boolean mayInclude(Unit unit) {
    return state.topology().partitions().anyLendable()
        && unit.account().isInDefaultPartition()
        && !unit.isDriver()
        && unit.reservation() == null
        && !queues.of(unit.account()).options().pins(unit.evictable());
  }
}
