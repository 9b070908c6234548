package dev.berth.cluster;

import dev.berth.core.speed.RealisticPods;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The manifests of GPUs as NVIDIA's driver for Dynamic Resource Allocation has them. */
public final class Gpus {
  public static final String CLASS = "gpu.nvidia.com";

  private Gpus() {}

  /** The API server keeps its extended resource only with a feature gate. */
  public static HasMetadata deviceClass() {
    return read(
        """
        kind: DeviceClass
        metadata: {name: gpu.nvidia.com}
        spec:
          extendedResourceName: nvidia.com/gpu
          selectors:
            - cel: {expression: "device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'"}
        """);
  }

  /** One GPU of each product, from {@code gpu-0} on. */
  public static HasMetadata slice(String node, List<String> products) {
    List<String> devices =
        IntStream.range(0, products.size())
            .mapToObj(
                i ->
                    """
                    {name: gpu-%1$d, capacity: {memory: {value: 80Gi}}, attributes: {
                       type: {string: gpu}, uuid: {string: GPU-%2$s}, productName: {string: %3$s},
                       brand: {string: Nvidia}, architecture: {string: Hopper},
                       cudaComputeCapability: {version: 9.0.0}, driverVersion: {version: 570.86.15},
                       cudaDriverVersion: {version: 12.8.0},
                       resource.kubernetes.io/pciBusID: {string: '0000:1%1$d:00.0'},
                       resource.kubernetes.io/pcieRoot: {string: 'pci0000:1%1$d'}}}"""
                        .formatted(i, RealisticPods.uidOf(node + "/" + i), products.get(i)))
            .toList();
    return read(
        """
        kind: ResourceSlice
        metadata: {name: %1$s-gpu.nvidia.com}
        spec: {driver: gpu.nvidia.com, nodeName: %1$s, pool: {name: %1$s, generation: 1, resourceSliceCount: 1}, devices: %2$s}
        """
            .formatted(node, devices));
  }

  public static HasMetadata slice(String node, int gpus) {
    return slice(node, Collections.nCopies(gpus, "H100"));
  }

  /** A request for GPUs of the class, with these further fields. */
  public static String exactly(String fields) {
    return "exactly: {deviceClassName: " + CLASS + ", " + fields + "}";
  }

  public static String where(String expression) {
    return "selectors: [{cel: {expression: \"" + expression + "\"}}]";
  }

  public static HasMetadata template(String namespace, String name, String request) {
    return read(
        """
        kind: ResourceClaimTemplate
        metadata: {namespace: %s, name: %s}
        spec: {spec: {devices: {requests: [{name: gpus, %s}]}}}
        """
            .formatted(namespace, name, request));
  }

  public static HasMetadata claim(String namespace, String name, String request) {
    return read(
        """
        kind: ResourceClaim
        metadata: {namespace: %s, name: %s}
        spec: {devices: {requests: [{name: gpus, %s}]}}
        """
            .formatted(namespace, name, request));
  }

  /** Any manifest of {@code resource.k8s.io/v1}. */
  public static HasMetadata read(String fields) {
    return Manifests.read("apiVersion: resource.k8s.io/v1\n" + fields, HasMetadata.class);
  }
}
