package dev.berth.cluster.fit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.PodSpec;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Cuts a difference down, until nothing more can go from the cluster or from the probe. */
final class Shrinker {
  /** The probe is of no use without these. */
  private static final Set<String> KEPT = Set.of("schedulerName", "schedulingGates", "image");

  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  /** The verdicts on one probe in one cluster. */
  record Difference(List<HasMetadata> cluster, Stage.Verdicts verdicts) {
    @Override
    public String toString() {
      return "kube-scheduler finds %s feasible, and Berth %s, for the last pod of:%n%s"
          .formatted(
              verdicts.stock(),
              verdicts.berth(),
              Stream.concat(cluster.stream(), Stream.of(verdicts.probe()))
                  .map(JSON::asYaml)
                  .collect(Collectors.joining()));
    }
  }

  private final Stage stage;
  private final UnaryOperator<PodSpec> berthsReading;
  private Difference smallest;
  private int variants;

  private Shrinker(Stage stage, UnaryOperator<PodSpec> berthsReading, Difference found) {
    this.stage = stage;
    this.berthsReading = berthsReading;
    smallest = found;
  }

  static Difference shrink(Stage stage, UnaryOperator<PodSpec> berthsReading, Difference found) {
    Shrinker shrinker = new Shrinker(stage, berthsReading, found);
    Difference before;
    do {
      before = shrinker.smallest;
      shrinker.shrinkCluster();
      shrinker.shrinkProbe();
    } while (!before.equals(shrinker.smallest));
    return shrinker.smallest;
  }

  /** Drops runs of objects, the last first, and halves their length each time round. */
  private void shrinkCluster() {
    for (int run = Integer.highestOneBit(smallest.cluster().size()); run > 0; run /= 2) {
      for (int end = smallest.cluster().size(); end > 0; end -= run) {
        List<HasMetadata> fewer = new ArrayList<>(smallest.cluster());
        fewer.subList(Math.max(0, end - run), end).clear();
        if (!fewer.isEmpty()) {
          stage.build(fewer);
          takeFirstThatDiffers(fewer, List.of(smallest.verdicts().probe()));
        }
      }
    }
  }

  private void shrinkProbe() {
    stage.build(smallest.cluster());
    List<Pod> simpler;
    do {
      JsonNode probe = JSON.convertValue(smallest.verdicts().probe(), JsonNode.class);
      simpler =
          withOnePartLess(probe.get("spec"))
              .map(spec -> renamed(probe.<ObjectNode>deepCopy().set("spec", spec)))
              .filter(stage::accepts)
              .toList();
    } while (takeFirstThatDiffers(smallest.cluster(), simpler));
  }

  private boolean takeFirstThatDiffers(List<HasMetadata> cluster, List<Pod> probes) {
    Optional<Stage.Verdicts> found =
        stage.judge(probes, berthsReading).stream().filter(Stage.Verdicts::differ).findFirst();
    found.ifPresent(verdicts -> smallest = new Difference(cluster, verdicts));
    return found.isPresent();
  }

  private Pod renamed(JsonNode manifest) {
    Pod pod = JSON.convertValue(manifest, Pod.class);
    pod.getMetadata().setName("variant-" + ++variants);
    return pod;
  }

  /** Copies that each lack one field or element, at any depth. The outer ones come first. */
  private static Stream<JsonNode> withOnePartLess(JsonNode tree) {
    List<JsonNode> outer = new ArrayList<>();
    List<JsonNode> inner = new ArrayList<>();
    if (tree instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> field : object.properties()) {
        if (!KEPT.contains(field.getKey())) {
          outer.add(object.deepCopy().without(field.getKey()));
          withOnePartLess(field.getValue())
              .forEach(part -> inner.add(object.deepCopy().set(field.getKey(), part)));
        }
      }
    } else if (tree instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        ArrayNode shorter = array.deepCopy();
        shorter.remove(i);
        outer.add(shorter);
        for (JsonNode part : withOnePartLess(array.get(i)).toList()) {
          inner.add(shorter.deepCopy().insert(i, part));
        }
      }
    }
    return Stream.concat(outer.stream(), inner.stream());
  }
}
