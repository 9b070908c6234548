package dev.berth.kube.specs;

import static dev.berth.core.model.policy.TopologyKeys.BUILT_IN;
import static dev.berth.core.model.policy.TopologyKeys.DEFAULT;
import static dev.berth.core.model.policy.TopologyKeys.HOST;
import static dev.berth.core.model.policy.TopologyKeys.RACK;
import static dev.berth.core.model.policy.TopologyKeys.ZONE;

import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.model.policy.TopologyKeys.Level;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.Schemas;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes the policy's {@code topology.levels}. */
final class Levels {
  private Levels() {}

  /** Where they are left out, the zone goes first, and the rack and the host last. */
  static List<Level> read(@Nullable List<PolicyResource.Level> listed) {
    if (listed == null) {
      return DEFAULT.levels();
    }
    List<Level> levels = new ArrayList<>();
    for (PolicyResource.Level each : listed) {
      Level level = read(each);
      if (lists(levels, level.name())) {
        throw invalid("lists " + level.name() + " twice");
      }
      levels.add(level);
    }
    if (!lists(levels, ZONE)) {
      levels.add(0, Level.of(ZONE));
    }
    if (!lists(levels, HOST)) {
      levels.add(Level.of(HOST));
    }
    if (!lists(levels, RACK)) {
      levels.add(levels.size() - 1, Level.of(RACK));
    }
    List<String> names = levels.stream().map(Level::name).toList();
    if (!names.stream().filter(BUILT_IN::contains).toList().equals(BUILT_IN)
        || names.indexOf(HOST) != names.size() - 1) {
      throw invalid("must go from the widest level down: zone before rack, and host last");
    }
    if (levels.size() > Schemas.MOST_LEVELS) {
      throw invalid("has more than " + Schemas.MOST_LEVELS + " levels with zone, rack and host");
    }
    return List.copyOf(levels);
  }

  static List<PolicyResource.Level> spelledOut(TopologyKeys keys) {
    return keys.levels().stream()
        .map(
            level ->
                new PolicyResource.Level(
                    level.name(), level.labels().isEmpty() ? null : level.labels()))
        .toList();
  }

  private static Level read(PolicyResource.@Nullable Level listed) {
    String name = listed == null ? null : listed.name();
    if (listed == null || name == null || !name.matches(Schemas.LEVEL_NAME)) {
      throw invalid("needs for each level a name of lower-case letters, digits and dashes");
    }
    if (BUILT_IN.contains(name)) {
      if (listed.labels() != null) {
        throw invalid("gives labels for %s, which belong in topology.%s".formatted(name, name));
      }
      return Level.of(name);
    }
    List<String> labels = Specs.distinct(listed.labels(), DEFAULT.labelsOf(name));
    if (labels.isEmpty()) {
      throw invalid("gives no labels for " + name);
    }
    return new Level(name, labels);
  }

  private static boolean lists(List<Level> levels, String name) {
    return levels.stream().anyMatch(level -> level.name().equals(name));
  }

  private static IllegalArgumentException invalid(String problem) {
    return new IllegalArgumentException("topology.levels " + problem);
  }
}
