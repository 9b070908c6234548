package dev.berth.core.placement;

import dev.berth.core.model.Resources;

/** Free devices are stranded when their node has too little cpu or memory left to use them. */
public final class Stranding {
  /** Of the cpu and memory that a node has for each device. Most pods ask for less than all. */
  private static final double LEAST_SHARE = 0.5;

  private Stranding() {}

  /** Whether so little is left beside {@code freeShare} of a node's devices. */
  static boolean strands(
      double freeShare, long freeCpuMillis, long freeMemoryBytes, Resources allocatable) {
    double needed = freeShare * LEAST_SHARE;
    return needed > 0
        && (freeCpuMillis < needed * allocatable.cpuMillis()
            || freeMemoryBytes < needed * allocatable.memoryBytes());
  }
}
