package dev.berth.core.eviction;

import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The budgets that a search may override, by their queues' budgetDeadline.
 *
 * @param upTo the longest deadline that counts as passed
 * @param among the only units whose budgets it may override; null for any
 */
public record BudgetWaiver(Duration upTo, @Nullable Set<Unit> among) {
  /** What the asker has waited out; null if nothing. */
  public static @Nullable BudgetWaiver earnedBy(Unit asker) {
    Duration passed = asker.budgetDeadlinePassed();
    return passed == null ? null : new BudgetWaiver(passed, null);
  }

  /** Null if the victim's budgets hold against this asker for ever. */
  public static @Nullable Duration deadlineOf(Unit victim, Ask ask) {
    Unit asker = ask.unit();
    return asker.isEntitled()
            && !asker.isStandIn()
            && !victim.isEntitled()
            && !victim.account().name().equals(asker.account().name())
        ? ask.queues().timesFor(victim.pods().get(0), ask.state().policy()).budgetDeadline()
        : null;
  }

  /** Only for an asker that will not be borrowing. */
  boolean covers(Unit victim, Ask ask) {
    Duration deadline = deadlineOf(victim, ask);
    return deadline != null
        && deadline.compareTo(upTo) <= 0
        && (among == null || among.contains(victim));
  }

  /** The victims under a budget that this covers, in their order. */
  public List<Unit> guardedAmong(List<Unit> victims, Ask ask) {
    return victims.stream()
        .filter(
            unit ->
                covers(unit, ask)
                    && unit.anyPod(pod -> pod.isBound() && ask.state().budgets().guards(pod)))
        .toList();
  }
}
