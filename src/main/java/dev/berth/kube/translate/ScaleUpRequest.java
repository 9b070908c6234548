package dev.berth.kube.translate;

import dev.berth.core.model.Keys;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;

/**
 * The condition that shows a gated pod to autoscalers. Cluster Autoscaler and Karpenter go by its
 * reason, and kube-scheduler by the gate.
 */
public final class ScaleUpRequest {
  private static final String MESSAGE =
      "It waits behind the gate " + Keys.GATE + ", and more nodes may help. Its Events say why.";

  private ScaleUpRequest() {}

  public static PodCondition condition() {
    return new PodConditionBuilder()
        .withType("PodScheduled")
        .withStatus("False")
        .withReason("Unschedulable")
        .withMessage(MESSAGE)
        .build();
  }

  /** It stays after the gate is lifted, until kube-scheduler has tried the pod. */
  static boolean isWrittenIn(PodCondition scheduled) {
    return MESSAGE.equals(scheduled.getMessage());
  }
}
