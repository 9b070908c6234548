package dev.berth.core.model.policy;

import java.util.List;

/**
 * For each level, the node labels that name a domain. The first that a node has counts.
 *
 * @param levels all levels, widest first and ending in the host. Zone, rack and host are listed
 *     without labels
 */
public record TopologyKeys(
    List<String> zone, List<String> rack, List<String> host, List<Level> levels) {
  public static final String ZONE = "zone";
  public static final String RACK = "rack";
  public static final String HOST = "host";

  /** The levels that every topology has, widest first. */
  public static final List<String> BUILT_IN = List.of(ZONE, RACK, HOST);

  private static final List<Level> DEFAULT_LEVELS =
      List.of(
          Level.of("region", "topology.kubernetes.io/region"),
          Level.of(ZONE),
          Level.of("datacenter", "topology.rook.io/datacenter"),
          Level.of("room", "topology.rook.io/room"),
          Level.of("pod", "topology.rook.io/pod"),
          Level.of("pdu", "topology.rook.io/pdu"),
          Level.of("row", "topology.rook.io/row"),
          Level.of(
              "superblock",
              "topology.k8s.aws/network-node-layer-1",
              "fabric.topograph.run/tier-2",
              "network.topology.nvidia.com/core"),
          Level.of(
              "block",
              "berth.dev/block",
              "oci.oraclecloud.com/host.network_block_id",
              "cloud.google.com/gce-topology-block",
              "topology.k8s.aws/network-node-layer-2",
              "fabric.topograph.run/tier-1",
              "network.topology.nvidia.com/spine"),
          // On the instance types that have only three layers, this is the rack again.
          Level.of("aggregation", "topology.k8s.aws/network-node-layer-3"),
          Level.of(RACK),
          Level.of(
              "clique",
              "accelerator.topograph.run/domain",
              "network.topology.nvidia.com/accelerator",
              "nvidia.com/gpu.clique",
              "topology.k8s.aws/ultraserver-id"),
          Level.of("chassis", "topology.rook.io/chassis"),
          Level.of(HOST));

  public static final TopologyKeys DEFAULT =
      new TopologyKeys(
          List.of("topology.kubernetes.io/zone"),
          List.of(
              "berth.dev/rack",
              "topology.kubernetes.io/rack",
              "topology.rook.io/rack",
              "oci.oraclecloud.com/host.rack_id",
              "cloud.google.com/gce-topology-subblock",
              "topology.k8s.aws/network-node-layer-4",
              "topology.k8s.aws/network-node-layer-3",
              "fabric.topograph.run/tier-0",
              "network.topology.nvidia.com/leaf"),
          List.of("berth.dev/host"));

  public record Level(String name, List<String> labels) {
    public static Level of(String name, String... labels) {
      return new Level(name, List.of(labels));
    }
  }

  /** With the default levels. */
  public TopologyKeys(List<String> zone, List<String> rack, List<String> host) {
    this(zone, rack, host, DEFAULT_LEVELS);
  }

  /** None if there is no such level. */
  public List<String> labelsOf(String level) {
    return switch (level) {
      case ZONE -> zone;
      case RACK -> rack;
      case HOST -> host;
      default ->
          levels.stream()
              .filter(each -> each.name().equals(level))
              .findFirst()
              .map(Level::labels)
              .orElse(List.of());
    };
  }
}
