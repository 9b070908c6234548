package dev.berth.core.budgets;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.BudgetWaiver;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.eviction.Limits;
import dev.berth.core.eviction.VictimSearch;
import dev.berth.core.explain.BudgetDeadlineStep;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches for an asker that has found no victims within their budgets. */
public final class OverdueSearch {
  private static final Duration FOR_EVER = Duration.ofSeconds(Long.MAX_VALUE);

  private OverdueSearch() {}

  /** Room from budgets whose deadline the asker has waited out. {@code marked} have had notice. */
  public static @Nullable Clearance find(Ask ask, Set<Pod> marked) {
    BudgetWaiver earned = BudgetWaiver.earnedBy(ask.unit());
    if (earned == null || !ask.obstacles().metBudgetWithDeadline()) {
      return null;
    }
    Set<Unit> noticed = marked.stream().map(Pod::unit).collect(Collectors.toSet());
    Clearance found =
        noticed.isEmpty() ? null : VictimSearch.find(ask, Limits.only(noticed).with(earned));
    if (found != null) {
      return found;
    }
    found = VictimSearch.find(ask, Limits.ANY_VICTIM.with(earned));
    return found == null ? null : withFewerOverridden(ask, earned, found);
  }

  /**
   * The search takes the lowest ranks, though borrowers without a budget might replace some. This
   * tries to do without half of the guarded victims, then a quarter, and so on.
   */
  private static Clearance withFewerOverridden(Ask ask, BudgetWaiver earned, Clearance first) {
    Clearance best = first;
    List<Unit> overridden = earned.guardedAmong(first.victims(), ask);
    int spared = overridden.size() / 2;
    while (spared > 0) {
      BudgetWaiver narrower =
          new BudgetWaiver(
              earned.upTo(), Set.copyOf(overridden.subList(0, overridden.size() - spared)));
      Clearance found = VictimSearch.find(ask, Limits.ANY_VICTIM.with(narrower));
      if (found == null) {
        spared /= 2;
      } else {
        best = found;
        overridden = narrower.guardedAmong(found.victims(), ask);
        spared = Math.min(spared, overridden.size() / 2);
      }
    }
    return best;
  }

  /** Adds the shortest deadline that would make room, if budgets alone are in the way. */
  public static Verdict.Refused withDeadline(
      Ask ask, Verdict.Refused refused, Function<Limits, @Nullable Clearance> search) {
    Step shortest = null;
    BudgetWaiver waiver = new BudgetWaiver(FOR_EVER, null);
    while (ask.obstacles().metBudgetWithDeadline()) {
      Clearance found = search.apply(Limits.ANY_VICTIM.with(waiver));
      Unit last =
          found == null
              ? null
              : waiver.guardedAmong(found.victims(), ask).stream()
                  .max(Comparator.comparing(unit -> deadlineOf(unit, ask)))
                  .orElse(null);
      if (last == null) {
        break;
      }
      Duration deadline = deadlineOf(last, ask);
      shortest =
          BudgetDeadlineStep.of(
              last.account().name(),
              Duration.ofSeconds(deadline.plusNanos(999_999_999).toSeconds()));
      waiver = new BudgetWaiver(deadline.minusNanos(1), null);
    }
    return shortest == null ? refused : withSteps(refused, refused.refusal().steps(), shortest);
  }

  private static Duration deadlineOf(Unit victim, Ask ask) {
    return requireNonNull(BudgetWaiver.deadlineOf(victim, ask));
  }

  static Verdict.Refused withSteps(Verdict.Refused refused, List<Step> first, Step last) {
    Refusal refusal = refused.refusal();
    return new Verdict.Refused(
        new Refusal(
            refusal.reason(),
            refusal.detail(),
            Stream.concat(first.stream(), Stream.of(last)).toList()),
        refused.blockedBy(),
        refused.trueAbove());
  }
}
