package dev.berth.core.whatif;

import static java.util.stream.Collectors.groupingBy;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts healthy pods in and out of their budgets, as the disruption controller would. */
final class BudgetStatuses {
  private final PlannerCopy copy;
  private final Map<String, List<BudgetInfo>> byNamespace;
  private final Map<BudgetInfo, Integer> surpluses = new HashMap<>();

  BudgetStatuses(PlannerCopy copy) {
    this.copy = copy;
    byNamespace = copy.all(BudgetInfo.class).collect(groupingBy(BudgetInfo::namespace));
  }

  void forget(BudgetInfo budget) {
    byNamespace
        .getOrDefault(budget.namespace(), new ArrayList<>())
        .removeIf(it -> it.name().equals(budget.name()));
  }

  void podChanged(@Nullable PodInfo before, PodInfo after, Planner planner) {
    int change = health(after) - health(before);
    if (change == 0) {
      return;
    }
    // Unless the status names a victim, the planner goes on charging the budget for it as well.
    Set<String> counted = change < 0 ? Set.of(after.ref().name()) : Set.of();
    for (BudgetInfo budget : byNamespace.getOrDefault(after.ref().namespace(), List.of())) {
      if (budget.selector().matches(after.labels())) {
        int surplus = surpluses.computeIfAbsent(budget, this::surplusAtFirst) + change;
        surpluses.put(budget, surplus);
        // Any other kind of budget may want more as pods are added, by a rule that is not known.
        int most = budget.minAvailable() != null ? Integer.MAX_VALUE : budget.disruptionsAllowed();
        planner.putBudget(budget.allowing(Math.max(0, Math.min(most, surplus)), counted));
      }
    }
  }

  /** Healthy pods beyond those that the budget wants. Its status does not go below zero. */
  private int surplusAtFirst(BudgetInfo budget) {
    Integer wanted = budget.minAvailable();
    if (wanted == null || budget.disruptionsAllowed() > 0) {
      return budget.disruptionsAllowed();
    }
    int healthy =
        copy.pods()
            .filter(pod -> pod.ref().namespace().equals(budget.namespace()))
            .filter(pod -> budget.selector().matches(pod.labels()))
            .mapToInt(BudgetStatuses::health)
            .sum();
    return Math.min(0, healthy - wanted);
  }

  private static int health(@Nullable PodInfo pod) {
    return pod != null && pod.status().ready() && pod.status().isLive() ? 1 : 0;
  }
}
