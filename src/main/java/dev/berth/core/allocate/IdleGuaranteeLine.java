package dev.berth.core.allocate;

import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Unit;
import java.util.Collection;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The units that are not entitled, but would use a guarantee that stands idle because the units
 * ahead of them cannot start. They get free room before any borrower. Their rank stays as it is, so
 * they evict nobody for it.
 */
final class IdleGuaranteeLine implements FreeRoomRound.Line {
  private final QueueTree queues;
  private final Iterator<Unit> units;
  private final Consumer<Unit> onPlaced;

  IdleGuaranteeLine(QueueTree queues, Collection<Unit> waiting, Consumer<Unit> onPlaced) {
    this.queues = queues;
    this.onPlaced = onPlaced;
    // Where one pod's bind fails the next one's is likely to, and each would keep the room a while.
    Set<Account> failing =
        waiting.stream().filter(Unit::failsToBind).map(Unit::account).collect(Collectors.toSet());
    units =
        waiting.stream()
            .filter(unit -> !failing.contains(unit.account()) && fitsInGuarantee(unit))
            .sorted(Round.IN_TURN)
            .iterator();
  }

  @Override
  public @Nullable Unit next() {
    while (units.hasNext()) {
      Unit unit = units.next();
      if (fitsInGuarantee(unit)) {
        return unit;
      }
    }
    return null;
  }

  private boolean fitsInGuarantee(Unit unit) {
    Account account = unit.account();
    return !unit.isEntitled()
        && queues.of(account).excess(account.usage().plus(unit.request()), unit.request()) <= 0
        && unit.unplacedPods().size() == unit.pods().size();
  }

  @Override
  public void settled(Unit unit, boolean placed) {
    if (placed) {
      onPlaced.accept(unit);
    }
  }
}
