package dev.berth.kube.translate;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.keys.Frameworks;
import java.util.Map;

/** Picks out the annotations that the table of frameworks reads, with each size as a number. */
public final class FrameworkAnnotations {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Kueue's mark on a group whose pods are created one after the other. */
  private static final String FAST_ADMISSION = "kueue.x-k8s.io/pod-group-fast-admission";

  private FrameworkAnnotations() {}

  /** Whether the annotation has a say in a pod's gang or queue. */
  public static boolean counts(String key) {
    return Frameworks.ANNOTATIONS.contains(key)
        || key.equals(FAST_ADMISSION)
        || key.equals(Frameworks.YUNIKORN_TASK_GROUP);
  }

  static void copy(Map<String, String> all, Map<String, String> kept) {
    all.forEach(
        (key, value) -> {
          if (value != null && Frameworks.ANNOTATIONS.contains(key)) {
            kept.put(key, value);
          }
        });
    String taskGroup = all.get(Frameworks.YUNIKORN_TASK_GROUP);
    if (taskGroup != null) {
      kept.put(Frameworks.YUNIKORN_TASK_GROUP, taskGroup);
    }
    if ("true".equals(all.get(FAST_ADMISSION))) {
      kept.remove(Frameworks.KUEUE_SIZE);
    }
    kept.computeIfPresent(Frameworks.YUNIKORN_SIZE, (key, json) -> sizeOfTaskGroups(json));
  }

  /**
   * Several task groups give the size 0, since one may be what creates the others. Text that cannot
   * be read is kept, so that the pod's reason to wait can quote it.
   */
  private static String sizeOfTaskGroups(String json) {
    try {
      JsonNode groups = JSON.readTree(json);
      if (groups.isArray() && groups.size() != 1) {
        return "0";
      }
      JsonNode size = groups.path(0).path("minMember");
      return size.isValueNode() ? size.asText() : json;
    } catch (JsonProcessingException unreadable) {
      return json;
    }
  }
}
