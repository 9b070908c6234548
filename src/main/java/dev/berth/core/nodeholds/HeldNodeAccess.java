package dev.berth.core.nodeholds;

import dev.berth.core.rules.Feature;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Who may use a node that is held for another: a higher unit, or backfill that ends in time. */
public final class HeldNodeAccess implements NodeHolds.Rule, Feature {
  private final InstantSource clock;
  // Backfill is judged as if it started when the pass did.
  private Instant now = Instant.EPOCH;
  // A search asks about one unit for node after node.
  private @Nullable Unit lastAsked;
  private @Nullable Instant itsEnd;

  public HeldNodeAccess(InstantSource clock) {
    this.clock = clock;
  }

  @Override
  public void absorb(News news) {
    now = clock.instant();
    lastAsked = null;
  }

  @Override
  public boolean keepsOff(
      NodeHold hold, NodeHold.@Nullable Cause cause, Unit unit, Lifetimes lifetimes) {
    return !(cause == NodeHold.Cause.ARRIVAL
        ? yieldsArrivals(hold, unit)
        : outranks(unit, hold) || endsBy(unit, hold.neededAt(), lifetimes));
  }

  @Override
  public boolean withstands(NodeHold hold, Node node, Unit unit) {
    return hold.causeOf(node) == NodeHold.Cause.ARRIVAL || !outranks(unit, hold);
  }

  /**
   * A holder that is left out, or is trying a fallback, has no rank where its nodes are. So only an
   * entitled unit goes before it.
   */
  static boolean outranks(Unit unit, NodeHold hold) {
    Unit holder = hold.holder();
    return (holder.leftOut() == null && !holder.isAway())
        ? unit.rank() < holder.rank()
        : unit.isEntitled();
  }

  /** To rank higher is not enough, since every older workload of the holder's queue does. */
  private static boolean yieldsArrivals(NodeHold hold, Unit unit) {
    Unit holder = hold.holder();
    return unit.isEntitled()
        ? outranks(unit, hold)
        : unit.account().equals(holder.account())
            && unit.priority() > holder.priority()
            && (holder.leftOut() != null || outranks(unit, hold));
  }

  private boolean endsBy(Unit unit, @Nullable Instant time, Lifetimes lifetimes) {
    if (time == null || !time.isAfter(now)) {
      return false;
    }
    if (!unit.equals(lastAsked)) {
      lastAsked = unit;
      itsEnd = lifetimes.endOf(unit.waitingPods(), now);
    }
    return itsEnd != null && !itsEnd.isAfter(time);
  }
}
