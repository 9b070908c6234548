package dev.berth.core.nodeholds;

import dev.berth.core.rules.Feature;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.NodeHolds;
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
        : hold.yieldsTo(unit) || endsBy(unit, hold.neededAt(), lifetimes));
  }

  /** To rank higher is not enough, since every older workload of the holder's queue does. */
  private static boolean yieldsArrivals(NodeHold hold, Unit unit) {
    Unit holder = hold.holder();
    return unit.isEntitled()
        ? hold.yieldsTo(unit)
        : unit.account().equals(holder.account())
            && unit.priority() > holder.priority()
            && (holder.leftOut() != null || hold.yieldsTo(unit));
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
