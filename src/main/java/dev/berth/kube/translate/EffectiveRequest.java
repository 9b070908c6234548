package dev.berth.kube.translate;

import dev.berth.core.model.Resources;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Quantities;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The room that kube-scheduler counts for a pod. Sums are exact, and rounded once at the end. */
final class EffectiveRequest {
  private EffectiveRequest() {}

  static Resources of(Pod pod) {
    Map<String, BigDecimal> sidecars = new HashMap<>();
    Map<String, BigDecimal> whileStarting = new HashMap<>();
    for (Container container : Fields.orEmpty(pod.getSpec().getInitContainers())) {
      if (isSidecar(container)) {
        add(sidecars, resized(pod, container));
      } else {
        raise(whileStarting, add(requests(container.getResources()), sidecars));
      }
    }
    Map<String, BigDecimal> total = new HashMap<>(sidecars);
    for (Container container : Fields.orEmpty(pod.getSpec().getContainers())) {
      add(total, resized(pod, container));
    }
    raise(total, whileStarting);

    Map<String, BigDecimal> podLevel = requests(pod.getSpec().getResources());
    podLevel.keySet().removeIf(resource -> !canBeSetForTheWholePod(resource));
    total.putAll(podLevel);

    add(total, Quantities.values(pod.getSpec().getOverhead()));
    total.remove(Resources.PODS);
    return Quantities.resources(total, Quantities.MOST_FOR_A_POD);
  }

  static boolean isSidecar(Container initContainer) {
    return "Always".equals(initContainer.getRestartPolicy());
  }

  private static boolean canBeSetForTheWholePod(String resource) {
    return resource.equals(Resources.CPU)
        || resource.equals(Resources.MEMORY)
        || resource.startsWith("hugepages-");
  }

  /** During a resize, the larger of what it asks for and what it has. */
  private static Map<String, BigDecimal> resized(Pod pod, Container container) {
    ContainerStatus status = statusOf(pod, container);
    if (status == null || status.getResources() == null) {
      return requests(container.getResources());
    }
    Map<String, BigDecimal> has =
        raise(requests(status.getResources()), Quantities.values(status.getAllocatedResources()));
    PodCondition pending = PodStatuses.condition(pod, "PodResizePending");
    boolean infeasible = pending != null && "Infeasible".equals(pending.getReason());
    return infeasible ? has : raise(has, requests(container.getResources()));
  }

  private static @Nullable ContainerStatus statusOf(Pod pod, Container container) {
    if (pod.getStatus() == null) {
      return null;
    }
    return Stream.concat(
            Fields.orEmpty(pod.getStatus().getContainerStatuses()).stream(),
            Fields.orEmpty(pod.getStatus().getInitContainerStatuses()).stream())
        .filter(status -> Objects.equals(status.getName(), container.getName()))
        .findFirst()
        .orElse(null);
  }

  private static Map<String, BigDecimal> requests(@Nullable ResourceRequirements resources) {
    return Quantities.values(resources == null ? null : resources.getRequests());
  }

  private static Map<String, BigDecimal> add(
      Map<String, BigDecimal> to, Map<String, BigDecimal> more) {
    more.forEach((resource, value) -> to.merge(resource, value, BigDecimal::add));
    return to;
  }

  private static Map<String, BigDecimal> raise(
      Map<String, BigDecimal> to, Map<String, BigDecimal> floor) {
    floor.forEach((resource, value) -> to.merge(resource, value, BigDecimal::max));
    return to;
  }
}
