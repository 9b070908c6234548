package dev.berth.simulator.cluster;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps the status of each PodDisruptionBudget, a little behind its pods. */
public final class DisruptionController implements Watcher {
  private final World world;
  private final ApiServer api;
  private final Map<String, Integer> minAvailable = new LinkedHashMap<>();
  private boolean syncDue;

  public DisruptionController(World world, ApiServer api) {
    this.world = world;
    this.api = api;
    api.tellAtOnce(this);
  }

  /** Creates or replaces a budget. It allows nothing until its status has caught up. */
  public void put(String namespace, String name, LabelSelector selector, int least) {
    minAvailable.put(namespace + "/" + name, least);
    BudgetInfo budget = new BudgetInfo(namespace, name, selector, 0, Set.of(), false, least);
    api.write(Change.Kind.BUDGET, to -> to.putBudget(budget));
    syncSoon();
  }

  public void remove(String namespace, String name) {
    minAvailable.remove(namespace + "/" + name);
    for (BudgetInfo budget : List.copyOf(api.facts().budgets())) {
      if (budget.namespace().equals(namespace) && budget.name().equals(name)) {
        api.write(Change.Kind.BUDGET, to -> to.removeBudget(budget));
      }
    }
  }

  @Override
  public void putPod(PodInfo pod) {
    syncSoon();
  }

  @Override
  public void removePod(PodRef pod) {
    syncSoon();
  }

  private void syncSoon() {
    if (!syncDue && !minAvailable.isEmpty()) {
      syncDue = true;
      world.agenda().after(world.lag(5, 100), this::sync);
    }
  }

  private void sync() {
    syncDue = false;
    for (BudgetInfo old : List.copyOf(api.facts().budgets())) {
      int least = minAvailable.getOrDefault(old.namespace() + "/" + old.name(), 0);
      int healthy = 0;
      for (PodInfo pod : api.facts().pods()) {
        if (Pods.isLive(pod) && pod.status().ready() && Facts.covers(old, pod)) {
          healthy++;
        }
      }
      BudgetInfo budget =
          new BudgetInfo(
              old.namespace(),
              old.name(),
              old.selector(),
              Math.max(0, healthy - least),
              Set.of(),
              least > 0 && healthy >= least,
              least);
      if (!budget.equals(old)) {
        api.write(Change.Kind.BUDGET, to -> to.putBudget(budget));
      }
    }
  }
}
