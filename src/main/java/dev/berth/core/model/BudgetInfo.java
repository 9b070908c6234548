package dev.berth.core.model;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A PodDisruptionBudget.
 *
 * @param disruptionsAllowed zero while its status is behind its spec
 * @param disruptedPods names of the pods whose eviction {@code disruptionsAllowed} already counts
 * @param freesUnready whether a running pod that is not ready can be evicted at no cost
 * @param minAvailable null unless its spec gives a number of pods, which then holds however many
 *     exist
 */
public record BudgetInfo(
    String namespace,
    String name,
    LabelSelector selector,
    int disruptionsAllowed,
    Set<String> disruptedPods,
    boolean freesUnready,
    @Nullable Integer minAvailable) {

  public BudgetInfo(
      String namespace,
      String name,
      LabelSelector selector,
      int disruptionsAllowed,
      Set<String> disruptedPods,
      boolean freesUnready) {
    this(namespace, name, selector, disruptionsAllowed, disruptedPods, freesUnready, null);
  }

  public BudgetInfo allowing(int disruptions, Set<String> alreadyCounted) {
    return new BudgetInfo(
        namespace, name, selector, disruptions, alreadyCounted, freesUnready, minAvailable);
  }
}
