package dev.berth.core.state;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** PodDisruptionBudgets, less the evictions that their status does not count yet. */
public final class Budgets {
  private final Map<String, SortedMap<String, Budget>> byNamespace = new HashMap<>();
  private final Map<Pod, Budget> spentOn = new HashMap<>();

  private static final class Budget {
    private BudgetInfo info;
    private final Set<Pod> uncounted = new LinkedHashSet<>();

    Budget(BudgetInfo info) {
      this.info = info;
    }
  }

  public void put(BudgetInfo info) {
    Budget budget =
        byNamespace
            .computeIfAbsent(info.namespace(), namespace -> new TreeMap<>())
            .computeIfAbsent(info.name(), name -> new Budget(info));
    budget.info = info;
    for (Pod pod : List.copyOf(budget.uncounted)) {
      if (info.disruptedPods().contains(pod.ref().name())) {
        refund(pod);
      }
    }
  }

  public void remove(String namespace, String name) {
    byNamespace.computeIfPresent(
        namespace,
        (unused, budgets) -> {
          budgets.remove(name);
          return budgets.isEmpty() ? null : budgets;
        });
  }

  /** Whether the Eviction API will consult a budget for this pod. */
  public boolean guards(Pod pod) {
    return !over(pod).isEmpty();
  }

  /** The names of the budgets over the pod. */
  public List<String> namesOver(Pod pod) {
    return over(pod).stream()
        .map(budget -> budget.info.namespace() + "/" + budget.info.name())
        .toList();
  }

  public List<BudgetInfo> infosOver(Pod pod) {
    return over(pod).stream().map(budget -> budget.info).toList();
  }

  /** What one of those allows, on top of the victims so far. */
  public int disruptionsLeft(BudgetInfo info) {
    Budget budget =
        requireNonNull(requireNonNull(byNamespace.get(info.namespace())).get(info.name()));
    return Math.max(0, info.disruptionsAllowed() - budget.uncounted.size());
  }

  /** Whether the pod could be evicted on top of the victims so far. */
  public boolean allows(Pod pod) {
    List<Budget> budgets = over(pod);
    if (budgets.size() != 1) {
      // The Eviction API refuses a pod that two budgets select.
      return budgets.isEmpty();
    }
    Budget budget = budgets.get(0);
    return isFree(pod, budget) || budget.uncounted.size() < budget.info.disruptionsAllowed();
  }

  void spend(Pod pod) {
    List<Budget> budgets = over(pod);
    if (!budgets.isEmpty() && !isFree(pod, budgets.get(0))) {
      budgets.get(0).uncounted.add(pod);
      spentOn.put(pod, budgets.get(0));
    }
  }

  /** Stops counting the pod's eviction: it is off, or its budget's status has caught up. */
  public boolean refund(Pod pod) {
    Budget budget = spentOn.remove(pod);
    return budget != null && budget.uncounted.remove(pod);
  }

  private static boolean isFree(Pod pod, Budget budget) {
    return !pod.status().ready() && budget.info.freesUnready();
  }

  private List<Budget> over(Pod pod) {
    SortedMap<String, Budget> budgets = byNamespace.get(pod.ref().namespace());
    if (budgets == null || pod.status().phase() == PodStatus.Phase.PENDING) {
      return List.of();
    }
    return budgets.values().stream()
        .filter(budget -> budget.info.selector().matches(pod.info().labels()))
        .toList();
  }
}
