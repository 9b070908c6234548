package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.BudgetInfo;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Selectors;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetStatus;
import java.util.Objects;
import java.util.Set;

/** Reads PodDisruptionBudgets as the Eviction API does. */
public final class Budgets {
  private Budgets() {}

  public static BudgetInfo translate(PodDisruptionBudget budget) {
    ObjectMeta metadata = budget.getMetadata();
    PodDisruptionBudgetStatus status =
        Objects.requireNonNullElseGet(budget.getStatus(), PodDisruptionBudgetStatus::new);
    boolean behind =
        requireNonNullElse(status.getObservedGeneration(), 0L)
            < requireNonNullElse(metadata.getGeneration(), 0L);
    int desired = requireNonNullElse(status.getDesiredHealthy(), 0);
    boolean healthy = desired > 0 && requireNonNullElse(status.getCurrentHealthy(), 0) >= desired;
    IntOrString minAvailable = budget.getSpec() == null ? null : budget.getSpec().getMinAvailable();
    return new BudgetInfo(
        metadata.getNamespace(),
        metadata.getName(),
        Selectors.labels(budget.getSpec() == null ? null : budget.getSpec().getSelector()),
        behind ? 0 : Math.max(0, requireNonNullElse(status.getDisruptionsAllowed(), 0)),
        Set.copyOf(Fields.orEmpty(status.getDisruptedPods()).keySet()),
        healthy
            || (budget.getSpec() != null
                && "AlwaysAllow".equals(budget.getSpec().getUnhealthyPodEvictionPolicy())),
        minAvailable == null ? null : minAvailable.getIntVal());
  }
}
