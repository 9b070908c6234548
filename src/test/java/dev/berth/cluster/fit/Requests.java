package dev.berth.cluster.fit;

import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What nodes offer, and what pods request: in each kind of container, and for the whole pod. */
record Requests(Draw draw, int minorVersion, DeviceLayout layout) implements Aspect {
  static final String HUGE_PAGES = "hugepages-2Mi";

  @Override
  public void vary(Node node) {
    Map<String, Quantity> offer = new TreeMap<>();
    offer.put("cpu", new Quantity(draw.oneOf("2", "3500m", "4", "8", "16")));
    offer.put("memory", new Quantity(draw.oneOf("4Gi", "8G", "8Gi", "32Gi")));
    offer.put("pods", new Quantity(draw.oneOf("3", "5", "110", "110", "110", "110")));
    if (draw.percent(70)) {
      offer.put(FakeNode.GPU, new Quantity(draw.oneOf("0", "2", "4", "8")));
    }
    if (draw.percent(70)) {
      offer.put("ephemeral-storage", new Quantity("10Gi"));
      offer.put(HUGE_PAGES, new Quantity("8Mi"));
    } else if (layout == DeviceLayout.GATED) {
      offer.put(HUGE_PAGES, new Quantity("0"));
    }
    node.getStatus().setAllocatable(offer);
    node.getStatus().setCapacity(offer);
  }

  @Override
  public void vary(Pod pod) {
    PodSpec spec = pod.getSpec();
    if (draw.percent(20)) {
      spec.getContainers().add(RandomCase.container("second"));
    }
    for (int i = draw.percent(30) ? draw.between(1, 3) : 0; i > 0; i--) {
      Container container = RandomCase.container("init-" + i);
      container.setRestartPolicy(draw.oneOf("Always", null));
      spec.getInitContainers().add(container);
    }
    if (draw.percent(8)) {
      spec.setRuntimeClassName(Stage.RUNTIME_CLASS);
    }
    if (draw.percent(6)) {
      // Before 1.34 the API server drops it.
      spec.setResources(requesting(Map.of("cpu", new Quantity(draw.oneOf("1", "2", "3")))));
      spec.getContainers().get(0).setResources(requesting(Map.of("cpu", new Quantity("500m"))));
      return;
    }
    Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
        .forEach(container -> container.setResources(resources()));
    if (!Aspect.isProbe(pod) && draw.percent(20) && minorVersion >= 33) {
      Later.setStatus(pod, resizing());
    }
  }

  private ResourceRequirements resources() {
    Map<String, Quantity> requests = new TreeMap<>();
    Map<String, Quantity> limits = new TreeMap<>();
    if (draw.percent(70)) {
      // A limit with no request is the request too.
      (draw.percent(85) ? requests : limits).put("cpu", cpu());
      if (draw.percent(8)) {
        limits.put(HUGE_PAGES, new Quantity(draw.oneOf("2Mi", "6Mi")));
      }
    }
    if (draw.percent(40)) {
      requests.put(
          "memory", new Quantity(draw.oneOf("0", "1500m", "512Mi", "1G", "1Gi", "2e9", "4Gi")));
    }
    if (draw.percent(15)) {
      limits.put(FakeNode.GPU, new Quantity(draw.oneOf("0", "1", "2")));
    }
    if (draw.percent(8)) {
      requests.put("ephemeral-storage", new Quantity(draw.oneOf("4Gi", "6Gi")));
    }
    return new ResourceRequirementsBuilder().withRequests(requests).withLimits(limits).build();
  }

  /** What a kubelet reports while the first container has other resources than it asks for. */
  private PodStatus resizing() {
    return new PodStatusBuilder()
        .addNewContainerStatus()
        .withName("main")
        .withResources(requesting(Map.of("cpu", cpu())))
        .withAllocatedResources(Map.of("cpu", cpu()))
        .endContainerStatus()
        .addNewCondition()
        .withType("PodResizePending")
        .withStatus("True")
        .withReason(draw.oneOf("Deferred", "Infeasible"))
        .endCondition()
        .build();
  }

  private Quantity cpu() {
    return new Quantity(draw.oneOf("0", "0.0001", "250m", "500m", "500m", "1", "1", "1.5", "2"));
  }

  private static ResourceRequirements requesting(Map<String, Quantity> requests) {
    return new ResourceRequirementsBuilder().withRequests(requests).build();
  }
}
