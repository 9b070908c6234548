package dev.berth.core.placement.fit;

import dev.berth.core.state.NodeHolds;
import java.util.Set;

/**
 * How one search sees the cluster.
 *
 * @param regard the node holds that keep its pods off
 * @param asGuest whether pods of the default partition may use lendable nodes too
 * @param full the lendable partitions that are closed all the same, by a maximum there
 */
public record FitContext(
    Horizon horizon, NodeHolds.Regard regard, boolean asGuest, Set<String> full) {
  public static final FitContext NOW =
      new FitContext(Horizon.NOW, NodeHolds.Regard.HIGHER, false, Set.of());
  public static final FitContext SOON = NOW.at(Horizon.SOON);
  public static final FitContext GUEST =
      new FitContext(Horizon.SOON, NodeHolds.Regard.HIGHER, true, Set.of());

  public FitContext at(Horizon moment) {
    return new FitContext(moment, regard, asGuest, full);
  }

  public FitContext regarding(NodeHolds.Regard holds) {
    return new FitContext(horizon, holds, asGuest, full);
  }

  public FitContext without(Set<String> partitions) {
    return new FitContext(horizon, regard, asGuest, partitions);
  }
}
