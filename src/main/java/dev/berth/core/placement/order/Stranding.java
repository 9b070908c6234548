package dev.berth.core.placement.order;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Node;

/** Free devices are stranded when their node has too little cpu or memory left to use them. */
public final class Stranding {
  /** Of the cpu and memory that a node has for each device. Most pods ask for less than all. */
  private static final double LEAST_SHARE = 0.5;

  private Stranding() {}

  /** Whether what the node has free of this extended resource is stranded. */
  public static boolean isStranded(String device, Node node) {
    Resources free = node.free();
    Resources allocatable = node.allocatable();
    double share = (double) free.get(device) / (double) Math.max(1, allocatable.get(device));
    return strands(share, free.cpuMillis(), free.memoryBytes(), allocatable);
  }

  /** Whether so little is left beside {@code freeShare} of a node's devices. */
  static boolean strands(
      double freeShare, long freeCpuMillis, long freeMemoryBytes, Resources allocatable) {
    double needed = freeShare * LEAST_SHARE;
    return needed > 0
        && (freeCpuMillis < needed * allocatable.cpuMillis()
            || freeMemoryBytes < needed * allocatable.memoryBytes());
  }
}
