package dev.berth.kube.translate;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.keys.RoleMinimums;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.Segmenting;
import java.util.HashMap;
import java.util.Map;

/** Picks out the annotations that the table of frameworks reads, with each size as a number. */
public final class FrameworkAnnotations {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Kueue's mark on a group whose pods are created one after the other. */
  private static final String FAST_ADMISSION = "kueue.x-k8s.io/pod-group-fast-admission";

  /** Kueue's slices within slices, the widest first. */
  private static final String SLICE_LAYERS = Segmenting.KUEUE_LEVEL + "-constraints";

  private FrameworkAnnotations() {}

  /** Whether the annotation has a say in a pod's gang, domain or queue. */
  public static boolean counts(String key) {
    return isKept(key) || key.equals(FAST_ADMISSION) || key.equals(SLICE_LAYERS);
  }

  private static boolean isKept(String key) {
    return Frameworks.ANNOTATIONS.contains(key)
        || Segmenting.ANNOTATIONS.contains(key)
        || key.equals(Membership.KUEUE_WITHIN);
  }

  static void copy(Map<String, String> all, Map<String, String> kept) {
    all.forEach(
        (key, value) -> {
          if (value != null && isKept(key)) {
            kept.put(key, value);
          }
        });

    if ("true".equals(all.get(FAST_ADMISSION))) {
      kept.remove(Frameworks.KUEUE_SIZE);
    }
    String layers = all.get(SLICE_LAYERS);
    if (layers != null) {
      copyInnermostLayer(parse(layers), kept);
    }
    String taskGroups = kept.get(Frameworks.YUNIKORN_SIZE);
    if (taskGroups != null) {
      copyTaskGroups(taskGroups, kept);
    }
  }

  /**
   * Several task groups give the size 0, since one may be what creates the others. Text that cannot
   * be read is kept, so that the pod's reason to wait can quote it.
   */
  private static void copyTaskGroups(String json, Map<String, String> kept) {
    JsonNode groups = parse(json);
    if (groups.isArray() && groups.size() != 1) {
      Map<String, Integer> roles = new HashMap<>();
      groups.forEach(
          group -> roles.put(group.path("name").asText(), group.path("minMember").asInt()));
      kept.put(Frameworks.YUNIKORN_SIZE, "0");
      kept.put(Frameworks.YUNIKORN_ROLES, RoleMinimums.write(RoleMinimums.usable(roles)));
    } else if (groups.path(0).path("minMember").isValueNode()) {
      kept.put(Frameworks.YUNIKORN_SIZE, groups.path(0).path("minMember").asText());
    }
  }

  private static void copyInnermostLayer(JsonNode layers, Map<String, String> kept) {
    JsonNode layer = layers.path(layers.size() - 1);
    if (layer.has("topology") && layer.has("size")) {
      kept.put(Segmenting.KUEUE_LEVEL, layer.path("topology").asText());
      kept.put(Segmenting.KUEUE_SIZE, layer.path("size").asText());
    }
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException unreadable) {
      return JSON.missingNode();
    }
  }
}
