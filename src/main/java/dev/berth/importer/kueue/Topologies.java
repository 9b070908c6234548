package dev.berth.importer.kueue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import dev.berth.importer.objects.Field;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Topologies as the policy's levels, of which a cluster has one list. */
final class Topologies {
  private static final String HOSTNAME = "kubernetes.io/hostname";

  private Topologies() {}

  static void write(List<Field> topologies, ObjectNode policy, Import result) {
    List<String> deepest =
        topologies.stream()
            .map(Topologies::labelsOf)
            .max(Comparator.comparing(List::size))
            .orElse(List.of());
    for (Field topology : topologies) {
      if (!deepest.containsAll(labelsOf(topology))) {
        result.leaveOut(topology.title(), "Berth has one list of levels, and takes the longest");
      }
    }
    if (deepest.stream().allMatch(Topologies::isBuiltIn)) {
      return;
    }
    ObjectNode written = policy.putObject("topology");
    // Berth always has racks, below the zone.
    String lowest = deepest.get(deepest.size() - 1);
    String rack =
        deepest.stream().filter(label -> label.endsWith("rack")).findFirst().orElse(lowest);
    Names names = new Names();
    Stream.of(TopologyKeys.ZONE, TopologyKeys.RACK, TopologyKeys.HOST).forEach(names::claim);
    for (String label : deepest) {
      ObjectNode level = written.withArrayProperty("levels").addObject();
      if (isZone(label)) {
        level.put("name", TopologyKeys.ZONE);
      } else if (label.equals(rack)) {
        level.put("name", TopologyKeys.RACK);
        written.putArray("rack").add(label);
      } else {
        level
            .put("name", names.claim(label.substring(label.indexOf('/') + 1)))
            .putArray("labels")
            .add(label);
      }
    }
  }

  private static List<String> labelsOf(Field topology) {
    return topology.at("spec", "levels").items().stream()
        .map(level -> level.at("nodeLabel").text())
        .filter(label -> !label.equals(HOSTNAME))
        .toList();
  }

  private static boolean isZone(String label) {
    return TopologyKeys.DEFAULT.zone().contains(label);
  }

  private static boolean isBuiltIn(String label) {
    return TopologyKeys.DEFAULT.levels().stream()
        .anyMatch(level -> TopologyKeys.DEFAULT.labelsOf(level.name()).contains(label));
  }
}
