package dev.berth.core.plan;

import dev.berth.core.state.Unit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lends idle nodes of lendable partitions to units that cannot start in the default partition. */
final class Guests {
  private Guests() {}

  /**
   * A guest may lose its room at any moment, which these must not, or which costs others theirs.
   */
  static boolean mayInclude(Unit unit, World world) {
    return world.state().topology().partitions().anyLendable()
        && unit.account().isInDefaultPartition()
        && !unit.isDriver()
        && unit.reservation() == null
        && !world.queues().of(unit.account()).options().pins(unit.evictable());
  }

  /** Runs the search with lendable nodes open to it. */
  static <T extends @Nullable Object> T search(World world, Supplier<T> search) {
    return world.state().topology().partitions().forGuests(search);
  }
}
