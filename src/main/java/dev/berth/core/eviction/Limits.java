package dev.berth.core.eviction;

import dev.berth.core.state.graph.Unit;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one search for victims may do.
 *
 * @param among the only running units that it may take; null for any that the rules allow
 * @param except running units that it may not take
 * @param waivesMinRuntime like {@code waivesBudgets}, only to learn what is in an asker's way
 * @param waiver the budgets that are past their deadline; null for none
 */
public record Limits(
    @Nullable Set<Unit> among,
    Set<Unit> except,
    boolean ownQueueOnly,
    boolean waivesBudgets,
    boolean waivesMinRuntime,
    @Nullable BudgetWaiver waiver) {
  public static final Limits HOLDS_ONLY = only(Set.of());
  public static final Limits ANY_VICTIM = new Limits(null, Set.of(), false, false, false, null);
  public static final Limits IGNORING_BUDGETS =
      new Limits(null, Set.of(), false, true, false, null);
  public static final Limits IGNORING_MIN_RUNTIME =
      new Limits(null, Set.of(), false, false, true, null);

  public static Limits only(Set<Unit> units) {
    return new Limits(units, Set.of(), false, false, false, null);
  }

  public Limits with(@Nullable BudgetWaiver overdue) {
    return new Limits(among, except, ownQueueOnly, waivesBudgets, waivesMinRuntime, overdue);
  }

  Limits inOwnQueue() {
    return new Limits(among, except, true, waivesBudgets, waivesMinRuntime, waiver);
  }

  Limits without(Set<Unit> units) {
    Set<Unit> all = new HashSet<>(except);
    all.addAll(units);
    return new Limits(among, all, ownQueueOnly, waivesBudgets, waivesMinRuntime, waiver);
  }

  boolean evicts() {
    return among == null || !among.isEmpty();
  }

  boolean allow(Unit asker, Unit victim) {
    return (among == null || among.contains(victim))
        && !except.contains(victim)
        && (!ownQueueOnly || victim.account().equals(asker.account()));
  }
}
