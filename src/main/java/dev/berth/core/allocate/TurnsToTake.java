package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/**
 * The askers that evict from other queues. Their turn may rest on another asker's victims going.
 */
final class TurnsToTake {
  private final ClusterState state;
  private final QueueTree queues;
  private final Evictions evictions;
  private final Map<Account, List<Unit>> byTopQueue;

  TurnsToTake(ClusterState state, QueueTree queues, Book book, Evictions evictions) {
    this.state = state;
    this.queues = queues;
    this.evictions = evictions;
    byTopQueue =
        book.askers().stream()
            .filter(
                asker ->
                    evictions.announcedVictimsOf(asker).stream()
                        .anyMatch(victim -> !victim.account().equals(asker.account())))
            .collect(Collectors.groupingBy(asker -> topOf(asker.account())));
  }

  /** Whether its going is what lets its queue, or one above it, take from another. */
  boolean restOn(Unit victim, Unit asker, Set<Unit> victims) {
    return byTopQueue.getOrDefault(topOf(victim.account()), List.of()).stream()
        .filter(taker -> !taker.equals(asker))
        .anyMatch(
            taker ->
                taker.account().equals(victim.account())
                    ? excessOf(taker.account(), taker, victim.request()) > 0
                    : wouldLoseItsTurn(taker, victim, victims));
  }

  /** Whether a borrower's branch of the tree would borrow more than one that it takes from. */
  private boolean wouldLoseItsTurn(Unit taker, Unit spared, Set<Unit> victims) {
    if (taker.isBooked()
        || !spared.account().partition().equals(taker.account().partition())
        || state.policy().order() == Policy.Order.NEWEST_FIRST
        || excessOf(taker.account(), taker, Resources.NONE) <= 0) {
      return false;
    }
    Map<Account, Unit> lastTaken = new HashMap<>();
    evictions.announcedVictimsOf(taker).stream()
        .map(Pod::unit)
        .filter(
            unit ->
                unit.account().partition().equals(taker.account().partition())
                    && taker.account().branchApartFrom(unit.account()).contains(spared.account())
                    && !unit.account().equals(taker.account())
                    && !queues.hasHadItsTurn(unit))
        .forEach(
            unit ->
                lastTaken.merge(
                    unit.account().branchApartFrom(taker.account()),
                    unit,
                    BinaryOperator.minBy(Comparator.comparingInt(Unit::rank))));
    return lastTaken.entrySet().stream()
        .anyMatch(
            taken -> {
              Account own = taker.account().branchApartFrom(taken.getKey());
              Resources back =
                  victims.stream()
                      .filter(unit -> own.contains(unit.account()))
                      .map(Unit::request)
                      .reduce(Resources.NONE, Resources::plus);
              double excess = excessOf(own, taker, back);
              return excess > 0 && !mayTake(own, excess, taken.getKey(), taken.getValue());
            });
  }

  /** The usage of {@code from} is without its victims, of which {@code last} went last. */
  private boolean mayTake(Account taker, double excess, Account from, Unit last) {
    return state.policy().order() == Policy.Order.HISTORY
        ? queues
            .of(from)
            .borrowsAsMuchAs(queues.of(taker), excessOf(from, last, Resources.NONE), excess)
        : excess < excessOf(from, last, last.request());
  }

  private double excessOf(Account account, Unit unit, Resources more) {
    return queues.of(account).excess(account.usage().plus(more), unit.request());
  }

  private static Account topOf(Account account) {
    Account parent = account.parent();
    return parent == null ? account : topOf(parent);
  }
}
