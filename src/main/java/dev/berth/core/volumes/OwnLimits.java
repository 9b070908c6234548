package dev.berth.core.volumes;

import dev.berth.core.model.NodeInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link NodeInfo#attachLimits} of all nodes. */
final class OwnLimits {
  // A resource's name has no room for a driver's long name, so Kubernetes ends that with a hash.
  private static final int SHORTEST_CUT_NAME = 39;
  private static final int KEPT_OF_A_LONG_NAME = 23;

  private final Map<String, Map<String, Integer>> byNode = new HashMap<>();
  private final Map<String, Integer> nodesByKey = new HashMap<>();

  void set(String node, Map<String, Integer> given) {
    Map<String, Integer> limits =
        given.keySet().stream().allMatch(name -> name.length() < SHORTEST_CUT_NAME)
            ? given
            : given.entrySet().stream()
                .collect(
                    Collectors.toMap(it -> keyOf(it.getKey()), Map.Entry::getValue, Math::min));
    Map<String, Integer> before = limits.isEmpty() ? byNode.remove(node) : byNode.put(node, limits);
    if (before != null) {
      count(before, -1);
    }
    count(limits, 1);
  }

  private void count(Map<String, Integer> limits, int sign) {
    for (String key : limits.keySet()) {
      nodesByKey.merge(key, sign, (sum, more) -> sum + more == 0 ? null : sum + more);
    }
  }

  boolean anyFor(String driver) {
    return !nodesByKey.isEmpty() && nodesByKey.containsKey(keyOf(driver));
  }

  @Nullable Integer of(String node, String driver) {
    Map<String, Integer> limits = byNode.get(node);
    return limits == null ? null : limits.get(keyOf(driver));
  }

  private static String keyOf(String driver) {
    return driver.length() < SHORTEST_CUT_NAME ? driver : driver.substring(0, KEPT_OF_A_LONG_NAME);
  }
}
