package dev.berth.sandbox;

import java.util.List;
import java.util.stream.Stream;

/** Which of Kubernetes' features a sandbox has, in all its programs. */
public enum Features {
  /** Those that its version turns on by itself. */
  DEFAULT,

  /**
   * Also the parts of Dynamic Resource Allocation that are off in 1.34: extended resources,
   * partitions, consumable capacity, and taints with their rules. No older version starts with it.
   */
  ALPHA_DEVICES;

  List<String> gates() {
    return this == DEFAULT
        ? List.of()
        : List.of(
            "--feature-gates=DRAExtendedResource=true,DRAPartitionableDevices=true,"
                + "DRAConsumableCapacity=true,DRADeviceTaints=true");
  }

  List<String> ofApiServer() {
    return this == DEFAULT
        ? List.of()
        : Stream.concat(
                gates().stream(), Stream.of("--runtime-config=resource.k8s.io/v1alpha3=true"))
            .toList();
  }
}
