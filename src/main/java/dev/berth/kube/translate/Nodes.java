package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.core.model.Taint;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Quantities;
import dev.berth.kube.translate.storage.NodeAttachLimits;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads nodes. */
public final class Nodes {
  private Nodes() {}

  public static NodeInfo translate(Node node) {
    NodeSpec spec = Objects.requireNonNullElseGet(node.getSpec(), NodeSpec::new);
    NodeStatus status = Objects.requireNonNullElseGet(node.getStatus(), NodeStatus::new);
    boolean notReady =
        Fields.orEmpty(status.getConditions()).stream()
            .anyMatch(
                condition ->
                    "Ready".equals(condition.getType()) && !"True".equals(condition.getStatus()));
    Map<String, String> annotations = Fields.orEmpty(node.getMetadata().getAnnotations());
    return new NodeInfo(
        node.getMetadata().getName().intern(),
        Fields.labels(node),
        Fields.orEmpty(spec.getTaints()).stream()
            .map(
                taint ->
                    new Taint(
                        taint.getKey(),
                        requireNonNullElse(taint.getValue(), ""),
                        effect(taint.getEffect())))
            .toList(),
        Quantities.resources(
            Quantities.values(status.getAllocatable()), Quantities.MOST_FOR_A_NODE),
        Fields.createdAt(node),
        Boolean.TRUE.equals(spec.getUnschedulable()),
        !notReady,
        marks(annotations),
        NodeAttachLimits.of(status, Fields.orEmpty(node.getMetadata().getLabels())),
        MaintenanceTime.parse(annotations.get(MaintenanceTime.KEY)));
  }

  private static ScaleDownMarks marks(Map<String, String> annotations) {
    List<String> listed =
        List.of(annotations.getOrDefault(ScaleDownMarks.MARKER, "").split(",", -1));
    return new ScaleDownMarks(
        ScaleDownMarks.KEYS.stream().filter(annotations::containsKey).toList(),
        ScaleDownMarks.KEYS.stream().filter(listed::contains).toList());
  }

  static Taint.Effect effect(String name) {
    return switch (name) {
      case "PreferNoSchedule" -> Taint.Effect.PREFER_NO_SCHEDULE;
      case "NoExecute" -> Taint.Effect.NO_EXECUTE;
      default -> Taint.Effect.NO_SCHEDULE;
    };
  }
}
