package dev.berth.core.model.workload;

import java.util.Map;

/**
 * A pod's role in its gang.
 *
 * @param name empty if it has none
 * @param minimums how many pods of each role its framework asks for
 */
public record Role(String name, Map<String, Integer> minimums) {
  static final Role NONE = new Role("", Map.of());
}
