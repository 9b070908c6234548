package dev.berth.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttributeBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Eight GPUs in a slice on each node, and pods that claim half of them. */
final class Gpus {
  private static final String API = "apis/resource.k8s.io/v1/";
  private static final String TEMPLATES =
      "namespaces/" + Rounds.NAMESPACE + "/resourceclaimtemplates";
  private static final String DRIVER = "gpu.nvidia.com";
  private static final Map<String, String> MANIFESTS =
      Map.of(
          "deviceclasses",
          """
          {"metadata": {"name": "gpu.nvidia.com"}, "spec": {"selectors": [{"cel": {"expression":
            "device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'"}}]}}""",
          TEMPLATES,
          """
          {"metadata": {"name": "gpus"}, "spec": {"spec": {"devices": {"requests": [
            {"name": "gpus", "exactly": {"deviceClassName": "gpu.nvidia.com", "count": 4}}]}}}}""");

  private Gpus() {}

  static void publish(Writer writer, List<Node> nodes) {
    KubernetesSerialization json = new KubernetesSerialization();
    writer.each(
        List.copyOf(MANIFESTS.entrySet()),
        it -> writer.create(API + it.getKey(), json.unmarshal(it.getValue(), JsonNode.class)));
    writer.each(
        nodes,
        node -> writer.create(API + "resourceslices", sliceOf(node.getMetadata().getName())));
  }

  static void withdraw(Writer writer, List<Node> nodes) {
    writer.each(
        nodes, node -> writer.delete(API + "resourceslices/" + node.getMetadata().getName()));
    writer.each(
        List.of(TEMPLATES + "/gpus", "deviceclasses/" + DRIVER), it -> writer.delete(API + it));
  }

  static Pod claiming(Pod pod) {
    pod.getSpec().setResourceClaims(List.of(new PodResourceClaim("gpus", null, "gpus")));
    return pod;
  }

  private static ResourceSlice sliceOf(String node) {
    var attributes = Map.of("type", new DeviceAttributeBuilder().withString("gpu").build());
    return new ResourceSliceBuilder()
        .withNewMetadata()
        .withName(node)
        .endMetadata()
        .withNewSpec()
        .withDriver(DRIVER)
        .withNodeName(node)
        .withNewPool(1L, node, 1L)
        .withDevices(
            IntStream.range(0, 8)
                .mapToObj(
                    i ->
                        new DeviceBuilder().withName("gpu-" + i).withAttributes(attributes).build())
                .toList())
        .endSpec()
        .build();
  }
}
