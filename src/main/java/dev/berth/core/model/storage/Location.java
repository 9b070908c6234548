package dev.berth.core.model.storage;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Requirement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a PersistentVolume can be used.
 *
 * @param zones what its zone and region labels demand
 */
public record Location(Reach affinity, List<Requirement> zones, @Nullable Migration migration) {
  public static final String ZONE = "topology.kubernetes.io/zone";
  public static final String REGION = "topology.kubernetes.io/region";
  public static final String OLD_ZONE = "failure-domain.beta.kubernetes.io/zone";
  public static final String OLD_REGION = "failure-domain.beta.kubernetes.io/region";
  public static final List<String> LABELS = List.of(ZONE, REGION, OLD_ZONE, OLD_REGION);

  public static final Location ANYWHERE = of(Reach.EVERYWHERE);

  /** The affinity of an in-tree volume on a node where a CSI driver has replaced its plugin. */
  public record Migration(String plugin, Reach affinity) {}

  public static Location of(Reach affinity) {
    return new Location(affinity, List.of(), null);
  }

  public Reach affinityWith(Set<String> migratedPlugins) {
    return migration != null && migratedPlugins.contains(migration.plugin())
        ? migration.affinity()
        : affinity;
  }

  /** A node with no zone or region at all is in every zone. */
  public boolean isInZoneOf(NodeInfo node) {
    Map<String, String> labels = node.labels();
    for (Requirement zone : zones) {
      if (!zone.accepts(labels.getOrDefault(zone.key(), labels.get(successorOf(zone.key()))))) {
        return LABELS.stream().noneMatch(labels::containsKey);
      }
    }
    return true;
  }

  private static String successorOf(String label) {
    return switch (label) {
      case OLD_ZONE -> ZONE;
      case OLD_REGION -> REGION;
      default -> label;
    };
  }
}
