package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.NodeAffinityBuilder;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;

/** Node selectors and required node affinity. */
record NodeAffinities(Draw draw, int minorVersion) implements Aspect {
  @Override
  public void vary(Pod pod) {
    if (!Aspect.isProbe(pod)) {
      return;
    }
    if (draw.percent(12)) {
      pod.getSpec().setNodeSelector(Map.of(Labels.ZONE, zone()));
    }
    if (draw.percent(30)) {
      Aspect.affinityOf(pod)
          .setNodeAffinity(
              new NodeAffinityBuilder()
                  .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                  .withNodeSelectorTerms(draw.several(1, 3, this::term))
                  .endRequiredDuringSchedulingIgnoredDuringExecution()
                  .build());
    }
  }

  private NodeSelectorTerm term() {
    return new NodeSelectorTermBuilder()
        .withMatchExpressions(draw.several(0, 2, this::ofALabel))
        .withMatchFields(draw.percent(25) ? draw.several(1, 2, this::ofTheName) : List.of())
        .build();
  }

  private NodeSelectorRequirement ofALabel() {
    String operator = draw.oneOf("In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt");
    return switch (operator) {
      case "In", "NotIn" ->
          test(Labels.ZONE, operator, draw.several(1, 3, () -> orInvalid(zone(), "no such")));
      case "Gt", "Lt" ->
          test("cores", operator, List.of(orInvalid(draw.oneOf("4", "8", "10", "few"), "-1")));
      default -> test(draw.oneOf(Labels.RACK, "cores"), operator, List.of());
    };
  }

  private NodeSelectorRequirement ofTheName() {
    return test("metadata.name", draw.oneOf("In", "NotIn"), List.of("n" + draw.between(0, 9)));
  }

  /** Later API servers refuse a value that no label could have. */
  private String orInvalid(String value, String invalid) {
    return draw.percent(10) && minorVersion < 33 ? invalid : value;
  }

  private String zone() {
    return draw.oneOf("a", "a", "b", "b", "c", "");
  }

  private static NodeSelectorRequirement test(String key, String operator, List<String> values) {
    return new NodeSelectorRequirement(key, operator, values);
  }
}
