package dev.berth.core.book;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Unit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a queue from borrowing more while its budgets keep another from its guarantee. */
public final class BorrowingBlocks implements StartRule {
  private final ClusterState state;
  private final QueueTree queues;
  private final Map<Unit, Set<Account>> blockers = new HashMap<>();
  private final Map<Account, Set<Unit>> askersBlocked = new HashMap<>();

  public BorrowingBlocks(ClusterState state, QueueTree queues) {
    this.state = state;
    this.queues = queues;
  }

  public boolean isBlocked(Account account) {
    return askersBlocked.containsKey(account);
  }

  /**
   * An asker of a lower rank does not count: the unit's own victims may be what uses up the budget,
   * and the two would take turns for ever.
   */
  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    Account account = unit.account();
    if (askersBlocked.getOrDefault(account, Set.of()).stream()
        .noneMatch(asker -> asker.rank() <= unit.rank())) {
      return null;
    }
    Resources request = Unit.requestsOf(unit.unplacedPods());
    return queues.of(account).excess(account.usage().plus(request), request) > 0
        ? new Refusal(Reason.BORROWING_BLOCKED, "queue " + account.name())
        : null;
  }

  /** The budgets of these queues, and of no others, keep the asker waiting. */
  void block(Unit asker, Set<Account> accounts) {
    Set<Account> before =
        accounts.isEmpty() ? blockers.remove(asker) : blockers.put(asker, accounts);
    accounts.forEach(
        account -> askersBlocked.computeIfAbsent(account, unused -> new HashSet<>()).add(asker));
    for (Account account : before == null ? Set.<Account>of() : before) {
      if (!accounts.contains(account)) {
        askersBlocked.computeIfPresent(
            account, (unused, askers) -> askers.remove(asker) && askers.isEmpty() ? null : askers);
        state.changes().freeRoom();
      }
    }
  }
}
