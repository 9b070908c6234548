package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.state.Account;
import dev.berth.core.state.Unit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The units that need holds: those still to be planned, and those that were refused, with why. */
final class Waitlist {
  /** A unit that kube-scheduler fails to bind gets only what the others leave. */
  static final Comparator<Unit> IN_TURN =
      Comparator.comparing(Unit::failsToBind).thenComparingInt(Unit::rank);

  private final World world;
  private final Reporter reporter;
  private final LimitHolds limitHolds;
  private final Backlogs backlogs;
  private final Set<Unit> toPlan = new LinkedHashSet<>();
  private final Map<Unit, Refusal> refused = new LinkedHashMap<>();
  private final Map<Unit, Refusal> leftOut = new LinkedHashMap<>();
  // For each asker, the queues whose budgets keep it from its guarantee.
  private final Map<Unit, Set<Account>> blockers = new HashMap<>();
  private final Map<Account, Set<Unit>> askersBlocked = new HashMap<>();
  private final Set<Unit> unreported = new LinkedHashSet<>();
  private boolean contested;

  Waitlist(World world, Reporter reporter) {
    this.world = world;
    this.reporter = reporter;
    limitHolds = new LimitHolds(world);
    backlogs = new Backlogs(world, this::refusalOf);
  }

  Backlogs backlogs() {
    return backlogs;
  }

  LimitHolds limitHolds() {
    return limitHolds;
  }

  /** The unit has not competed for room yet. */
  void add(Unit unit) {
    contested |= refused.remove(unit) != null;
    leftOut.remove(unit);
    toPlan.add(unit);
  }

  /** The unit must be planned in its turn by rank. */
  void addContender(Unit unit) {
    add(unit);
    contested = true;
  }

  void retryRefused() {
    contested |= !refused.isEmpty();
    toPlan.addAll(refused.keySet());
  }

  /** Has those of the units that were refused planned again. */
  void retry(List<Unit> units) {
    List<Unit> again = units.stream().filter(refused::containsKey).toList();
    contested |= !again.isEmpty();
    toPlan.addAll(again);
    world.changes().wantReview();
  }

  boolean hasRefused() {
    return !refused.isEmpty();
  }

  /** Whether the order in which the units are planned matters. */
  boolean isContested() {
    return contested;
  }

  int unplanned() {
    return toPlan.size();
  }

  /** Takes the units to be planned. Each must then be refused, removed or added again. */
  List<Unit> take() {
    List<Unit> units = List.copyOf(toPlan);
    units.forEach(toPlan::remove);
    contested = false;
    return units;
  }

  void refuse(Unit unit, Refusal refusal, Set<Account> blockedBy) {
    setBlockers(unit, blockedBy);
    Refusal before = refused.put(unit, refusal);
    if (before == null || before.reason() != refusal.reason()) {
      unreported.add(unit);
    }
  }

  /** Ends a pass. A refusal that a later round of it overturned is never told. */
  void reportRefusals(Consumer<Unit> onNews) {
    for (Unit unit : List.copyOf(unreported)) {
      unreported.remove(unit);
      Refusal refusal = refused.get(unit);
      if (refusal != null) {
        reporter.waiting(unit, refusal, this::refusalOf);
        backlogs.note(unit);
        onNews.accept(unit);
      }
    }
  }

  /** The unit keeps whatever refusal it has until the next review. */
  void postpone(Unit unit) {
    refused.putIfAbsent(unit, Refusal.of(Reason.PLANNING));
    world.changes().wantReview();
  }

  /** The unit keeps the refusal that its last whole search came to. */
  void searchLater(Unit unit) {
    if (refusalOf(unit).reason() == Reason.PLANNING) {
      refuse(unit, Refusal.of(Reason.SEARCHING), Set.of());
    }
  }

  void leaveOut(Unit unit, Refusal refusal) {
    remove(unit);
    leftOut.put(unit, refusal);
    backlogs.note(unit);
    reporter.waiting(unit, refusal, this::refusalOf);
  }

  void remove(Unit unit) {
    toPlan.remove(unit);
    refused.remove(unit);
    leftOut.remove(unit);
    setBlockers(unit, Set.of());
  }

  List<Unit> refusedUnits() {
    return List.copyOf(refused.keySet());
  }

  List<Unit> leftOutUnits() {
    return List.copyOf(leftOut.keySet());
  }

  List<Unit> unplannedUnits() {
    return List.copyOf(toPlan);
  }

  Refusal refusalOf(Unit unit) {
    return refused.getOrDefault(unit, leftOut.getOrDefault(unit, Refusal.of(Reason.PLANNING)));
  }

  boolean isBorrowingBlocked(Account account) {
    return askersBlocked.containsKey(account);
  }

  /**
   * Whether its queue's budgets block an asker that outranks the unit. A lower asker does not
   * count: the unit's own victims may be what uses up the budget, and the two would take turns for
   * ever.
   */
  boolean mayNotBorrow(Unit unit) {
    return askersBlocked.getOrDefault(unit.account(), Set.of()).stream()
        .anyMatch(asker -> asker.rank() <= unit.rank());
  }

  private void setBlockers(Unit asker, Set<Account> accounts) {
    Set<Account> before =
        accounts.isEmpty() ? blockers.remove(asker) : blockers.put(asker, accounts);
    accounts.forEach(
        account -> askersBlocked.computeIfAbsent(account, unused -> new HashSet<>()).add(asker));
    for (Account account : before == null ? Set.<Account>of() : before) {
      if (!accounts.contains(account)) {
        askersBlocked.computeIfPresent(
            account, (unused, askers) -> askers.remove(asker) && askers.isEmpty() ? null : askers);
        world.changes().freeRoom();
      }
    }
  }
}
