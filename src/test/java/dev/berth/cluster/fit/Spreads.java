package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
import java.util.List;

/** Topology spread constraints, most of them hard. */
record Spreads(Draw draw) implements Aspect {
  @Override
  public void vary(Pod pod) {
    if (draw.percent(Aspect.isProbe(pod) ? 35 : 5)) {
      pod.getSpec()
          .setTopologySpreadConstraints(
              draw.several(1, 2, () -> Labels.topologyKey(draw)).stream().map(this::over).toList());
    }
  }

  private TopologySpreadConstraint over(String key) {
    boolean hard = draw.percent(90);
    LabelSelector pods = Labels.podSelector(draw);
    return new TopologySpreadConstraintBuilder()
        .withTopologyKey(key)
        .withWhenUnsatisfiable(hard ? "DoNotSchedule" : "ScheduleAnyway")
        .withMaxSkew(draw.oneOf(1, 1, 1, 2))
        .withMinDomains(hard && draw.percent(25) ? draw.between(2, 5) : null)
        .withLabelSelector(pods)
        .withMatchLabelKeys(pods != null && draw.percent(25) ? List.of("revision") : List.of())
        .withNodeAffinityPolicy(draw.oneOf(null, "Honor", "Ignore"))
        .withNodeTaintsPolicy(draw.oneOf(null, "Honor", "Ignore"))
        .build();
  }
}
