package dev.berth.cluster.fit;

/** How a cluster's devices are published. Each leaves kube-scheduler only one right answer. */
enum DeviceLayout {
  /** Several pools and slices for a node, which kube-scheduler tries in a random order. */
  POOLS,
  /** One slice for a node, so that it matters which device comes first. */
  ONE_SLICE,
  /** One slice of each driver, with all that needs a feature gate. */
  GATED,
  NONE;

  static DeviceLayout of(long seed, int minorVersion) {
    return minorVersion < 34 ? NONE : values()[Math.floorMod(seed, values().length)];
  }
}
