package dev.berth.core.volumes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.core.model.NodeInfo;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link NodeInfo#attachLimits} of all nodes. */
final class OwnLimits {
  private static final int LONGEST_WHOLE_NAME = 39;

  private final Map<String, Map<String, Integer>> byNode = new HashMap<>();
  private final Map<String, Integer> nodesByKey = new HashMap<>();

  void set(String node, Map<String, Integer> limits) {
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

  /** A resource's name has no room for a long name of a driver, so Kubernetes hashes that. */
  private static String keyOf(String driver) {
    if (driver.length() <= LONGEST_WHOLE_NAME) {
      return driver;
    }
    try {
      byte[] hash = MessageDigest.getInstance("SHA-1").digest(driver.getBytes(UTF_8));
      return driver.substring(0, 23) + HexFormat.of().formatHex(hash, 0, 8);
    } catch (NoSuchAlgorithmException everyJavaHasIt) {
      throw new IllegalStateException(everyJavaHasIt);
    }
  }
}
