package dev.berth.core.placement.fit;

import dev.berth.core.state.NodeHolds;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one search sees the cluster.
 *
 * @param regard the node holds that keep its pods off
 * @param asGuest whether pods of the default partition may use lendable nodes too
 * @param full the lendable partitions that are closed all the same, by a maximum there
 * @param notBefore the earliest that its pods could start, for nodes that are due for maintenance.
 *     Null opens those nodes to any pod
 */
public record FitContext(
    Horizon horizon,
    NodeHolds.Regard regard,
    boolean asGuest,
    Set<String> full,
    @Nullable Instant notBefore) {
  public static final FitContext NOW =
      new FitContext(Horizon.NOW, NodeHolds.Regard.HIGHER, false, Set.of(), Instant.MIN);
  public static final FitContext SOON = NOW.at(Horizon.SOON);
  public static final FitContext GUEST =
      new FitContext(Horizon.SOON, NodeHolds.Regard.HIGHER, true, Set.of(), Instant.MIN);

  public FitContext at(Horizon moment) {
    return new FitContext(moment, regard, asGuest, full, notBefore);
  }

  public FitContext regarding(NodeHolds.Regard holds) {
    return new FitContext(horizon, holds, asGuest, full, notBefore);
  }

  public FitContext without(Set<String> partitions) {
    return new FitContext(horizon, regard, asGuest, partitions, notBefore);
  }

  public FitContext startingAt(Instant time) {
    return new FitContext(horizon, regard, asGuest, full, time);
  }

  public FitContext ignoringMaintenance() {
    return new FitContext(horizon, regard, asGuest, full, null);
  }
}
