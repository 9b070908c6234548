package dev.berth.core.placement.fit;

import dev.berth.core.state.NodeHolds;

/**
 * How one search sees the cluster.
 *
 * @param regard the node holds that keep its pods off
 * @param asGuest whether pods of the default partition may use lendable nodes too
 */
public record FitContext(Horizon horizon, NodeHolds.Regard regard, boolean asGuest) {
  public static final FitContext NOW = new FitContext(Horizon.NOW, NodeHolds.Regard.HIGHER, false);
  public static final FitContext SOON = NOW.at(Horizon.SOON);
  public static final FitContext GUEST =
      new FitContext(Horizon.SOON, NodeHolds.Regard.HIGHER, true);

  public FitContext at(Horizon moment) {
    return new FitContext(moment, regard, asGuest);
  }

  public FitContext regarding(NodeHolds.Regard holds) {
    return new FitContext(horizon, holds, asGuest);
  }
}
