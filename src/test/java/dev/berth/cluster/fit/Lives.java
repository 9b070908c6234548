package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;

/** Residents that are terminating, soon or slowly, and ones that have finished. */
record Lives(Draw draw) implements Aspect {
  @Override
  public void vary(Pod pod) {
    if (Aspect.isProbe(pod)) {
      return;
    }
    if (draw.percent(20)) {
      pod.getSpec().setTerminationGracePeriodSeconds(draw.oneOf(30L, 30L, 3600L));
      Later.delete(pod);
    } else if (draw.percent(8)) {
      Later.setStatus(
          pod, new PodStatusBuilder().withPhase(draw.oneOf("Succeeded", "Failed")).build());
    }
  }
}
