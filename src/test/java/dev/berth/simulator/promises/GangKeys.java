package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The checker's own reading of roles and segments. Every pod of a gang lists all its roles. */
final class GangKeys {
  private GangKeys() {}

  /** Which run of its workload's indexes the pod is in; -1 for none. */
  static int segmentOf(PodInfo pod) {
    String size = pod.annotations().get(Keys.SEGMENT_SIZE);
    return size == null
        ? -1
        : Integer.parseInt(
                pod.labels().getOrDefault("batch.kubernetes.io/job-completion-index", ""))
            / Integer.parseInt(size);
  }

  static @Nullable String levelOf(PodInfo pod) {
    return pod.annotations().get(Keys.SEGMENT_WITHIN);
  }

  /** The earliest candidates that leave a place for each pod that a role is still short of. */
  static List<PodInfo> members(List<PodInfo> candidates, List<PodInfo> succeeded, int needed) {
    List<PodInfo> members = new ArrayList<>();
    List<PodInfo> counted = new ArrayList<>(succeeded);
    for (PodInfo pod : candidates) {
      int before = shortfall(pod, counted);
      counted.add(pod);
      int after = shortfall(pod, counted);
      if (members.size() < needed && (after < before || members.size() + after < needed)) {
        members.add(pod);
      } else {
        counted.remove(counted.size() - 1);
      }
    }
    return members;
  }

  private static int shortfall(PodInfo any, List<PodInfo> pods) {
    String stated = any.annotations().get(Keys.ROLE_MIN_PODS);
    if (stated == null) {
      return 0;
    }
    Map<String, Integer> lacking = new HashMap<>();
    for (String role : stated.split(",", -1)) {
      lacking.put(
          role.substring(0, role.indexOf('=')),
          Integer.valueOf(role.substring(role.indexOf('=') + 1)));
    }
    pods.forEach(pod -> lacking.merge(pod.labels().getOrDefault(Keys.ROLE, ""), -1, Integer::sum));
    return lacking.values().stream().mapToInt(count -> Math.max(0, count)).sum();
  }
}
