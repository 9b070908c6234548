package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import java.util.List;

/** Taints, cordons and nodes that are not ready, with the tolerations for them. */
record Taints(Draw draw) implements Aspect {
  private static final String CORDON = "node.kubernetes.io/unschedulable";
  private static final String NOT_READY = "node.kubernetes.io/not-ready";
  private static final String UNREACHABLE = "node.kubernetes.io/unreachable";

  @Override
  public void vary(Node node) {
    for (String key : List.of("gpu", "spot")) {
      if (draw.percent(12)) {
        taint(node, key, draw.oneOf("yes", "no", null), effect());
      }
    }
    if (draw.percent(15)) {
      node.getSpec().setUnschedulable(true);
      if (draw.percent(50)) {
        taint(node, CORDON, null, "NoSchedule");
      }
    }
    // Berth does not wait for the taint of such a node, so here it always has it.
    if (draw.percent(12)) {
      boolean answers = draw.percent(50);
      node.getStatus().getConditions().get(0).setStatus(answers ? "False" : "Unknown");
      taint(node, answers ? NOT_READY : UNREACHABLE, null, "NoSchedule");
      if (draw.percent(70)) {
        taint(node, answers ? NOT_READY : UNREACHABLE, null, "NoExecute");
      }
    }
  }

  @Override
  public void vary(Pod pod) {
    if (Aspect.isProbe(pod) && draw.percent(60)) {
      pod.getSpec().setTolerations(draw.several(1, 4, this::toleration));
    }
  }

  private Toleration toleration() {
    String key = draw.oneOf("gpu", "spot", CORDON, CORDON, NOT_READY, UNREACHABLE, null);
    String operator = key == null ? "Exists" : draw.oneOf("Exists", "Exists", "Equal", null);
    return new TolerationBuilder()
        .withKey(key)
        .withOperator(operator)
        .withValue("Exists".equals(operator) ? null : draw.oneOf("yes", null))
        .withEffect(draw.percent(50) ? null : effect())
        .build();
  }

  private String effect() {
    return draw.oneOf("NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule");
  }

  private static void taint(Node node, String key, String value, String effect) {
    node.getSpec()
        .getTaints()
        .add(new TaintBuilder().withKey(key).withValue(value).withEffect(effect).build());
  }
}
