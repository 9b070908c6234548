package dev.berth.simulator;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Volume;
import dev.berth.simulator.cluster.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Nodes that are alike, named {@code prefix-1} and up. Each has 64 cpus and 256Gi at first. */
public final class Nodes {
  public static final String RACK = "berth.dev/rack";

  private final String prefix;
  private final int count;
  private final Map<String, Long> allocatable = new TreeMap<>();
  private final Map<String, String> labels = new TreeMap<>();
  private final List<Taint> taints = new ArrayList<>();
  private List<String> models = List.of();
  private int attachLimit;
  private boolean hostnames;
  private int rackSize;

  private Nodes(String prefix, int count) {
    this.prefix = prefix;
    this.count = count;
  }

  public static Nodes named(String prefix, int count) {
    return new Nodes(prefix, count).cpu(64).memoryGi(256).offering(Resources.PODS, 110);
  }

  public Nodes offering(String resource, long amount) {
    allocatable.put(resource, amount);
    return this;
  }

  public Nodes cpu(int cores) {
    return offering(Resources.CPU, cores * 1000L);
  }

  public Nodes memoryGi(int gibibytes) {
    return offering(Resources.MEMORY, (long) gibibytes << 30);
  }

  public Nodes gpus(int gpus) {
    return offering(Workload.GPU, gpus);
  }

  /** Each has a slice with a device of each of these models, and no device plugin. */
  public Nodes devices(List<String> its) {
    models = its;
    return gpus(0);
  }

  /** Each can attach so many volumes. */
  public Nodes attaching(int volumes) {
    attachLimit = volumes;
    return this;
  }

  public Nodes withHostnames() {
    hostnames = true;
    return this;
  }

  /** Writes the node's slice and its CSINode, where it has them. */
  void publishFor(String node, ApiServer api) {
    if (!models.isEmpty()) {
      api.putDevices(Gpus.slice(node, models, 1));
    }
    if (attachLimit > 0) {
      api.putStorage(
          new StorageFact.NodeDrivers(node, Map.of(Volume.DRIVER, attachLimit), Set.of()));
    }
  }

  /** For the history. Empty if they have neither. */
  String describeEquipment() {
    return (models.isEmpty() ? "" : " with devices " + models)
        + (attachLimit == 0 ? "" : " attaching " + attachLimit);
  }

  /** The racks are named {@code prefix-rack-1} and up. */
  public Nodes inRacksOf(int nodes) {
    rackSize = nodes;
    return this;
  }

  public Nodes label(String key, String value) {
    labels.put(key, value);
    return this;
  }

  public Nodes tainted(String key) {
    taints.add(new Taint(key, "", Taint.Effect.NO_SCHEDULE));
    return this;
  }

  List<NodeInfo> build() {
    List<NodeInfo> nodes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Map<String, String> own = new TreeMap<>(labels);
      if (hostnames) {
        own.put(PeerFilters.HOSTNAME, prefix + "-" + (i + 1));
      }
      if (rackSize > 0) {
        own.put(RACK, prefix + "-rack-" + (i / rackSize + 1));
      }
      nodes.add(
          new NodeInfo(
              prefix + "-" + (i + 1), own, List.copyOf(taints), Resources.of(allocatable), true));
    }
    return nodes;
  }
}
