package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;

/** The labels of nodes and pods, from few enough values that selectors often match. */
record Labels(Draw draw) implements Aspect {
  static final String HOST = "kubernetes.io/hostname";
  static final String ZONE = "topology.kubernetes.io/zone";
  static final String RACK = "berth.dev/rack";

  /** Each namespace, with its labels. */
  static final Map<String, Map<String, String>> NAMESPACES =
      Map.of(
          "red",
          Map.of("team", "a", "resource.kubernetes.io/admin-access", "true"),
          "green",
          Map.of("team", "b"),
          "blue",
          Map.of());

  @Override
  public void vary(Node node) {
    Map<String, String> labels = node.getMetadata().getLabels();
    put(labels, ZONE, draw.oneOf("a", "a", "a", "b", "b", "b", "c", "c", "", null));
    put(labels, RACK, draw.oneOf("1", "2", "3", "4", null));
    put(labels, "cores", draw.oneOf("4", "8", "016", "many", null));
  }

  @Override
  public void vary(Pod pod) {
    pod.getMetadata().setNamespace(draw.oneOf("red", "red", "red", "red", "green", "blue"));
    Map<String, String> labels = pod.getMetadata().getLabels();
    put(labels, "app", draw.oneOf("web", "web", "db", "db", "cache", "", null));
    put(labels, "revision", draw.oneOf("1", "2", null));
    if (draw.percent(8)) {
      Later.relabel(pod, "revision", draw.oneOf("1", "2", null));
    }
  }

  static String topologyKey(Draw draw) {
    return draw.oneOf(HOST, ZONE, ZONE, RACK);
  }

  /** Selects pods. It never reads {@code revision}, which is left to {@code matchLabelKeys}. */
  static LabelSelector podSelector(Draw draw) {
    LabelSelectorBuilder selector = new LabelSelectorBuilder();
    if (draw.percent(55)) {
      selector.addToMatchLabels("app", app(draw));
    } else if (draw.percent(85)) {
      String operator = draw.oneOf("In", "In", "NotIn", "Exists", "DoesNotExist");
      selector
          .addNewMatchExpression()
          .withKey("app")
          .withOperator(operator)
          .withValues(operator.endsWith("In") ? draw.several(1, 3, () -> app(draw)) : List.of())
          .endMatchExpression();
    }
    return draw.percent(4) ? null : selector.build();
  }

  private static String app(Draw draw) {
    return draw.oneOf("web", "web", "db", "db", "cache", "", "rare");
  }

  private static void put(Map<String, String> labels, String key, String value) {
    labels.compute(key, (unused, old) -> value);
  }
}
