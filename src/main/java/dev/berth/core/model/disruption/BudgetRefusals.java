package dev.berth.core.model.disruption;

/** Tells the Eviction API's refusals for a budget from those of admission, which comes first. */
public final class BudgetRefusals {
  private BudgetRefusals() {}

  /** Admission's words come after the name of its policy or webhook, so it cannot pass for one. */
  public static boolean include(String message) {
    return message.startsWith("Cannot evict pod as it would violate the pod's disruption budget")
        || message.startsWith("This pod has more than one PodDisruptionBudget");
  }
}
