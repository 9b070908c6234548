package dev.berth.kube.proposal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.Resources;
import dev.berth.kube.manifest.Manifest;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks and fills in a pod's spec where the API server would, as far as scheduling can tell. */
final class PodDefaults {
  private static final Pattern QUANTITY =
      Pattern.compile(
          "\\+?([0-9]{1,30}(\\.[0-9]{0,30})?|\\.[0-9]{1,30})([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?");

  private final Map<String, PriorityClass> classes = new HashMap<>();

  /** Of two classes with one name, the later counts. */
  PodDefaults(List<PriorityClass> priorityClasses) {
    priorityClasses.forEach(it -> classes.put(it.getMetadata().getName(), it));
  }

  /** {@code pointer} is where the manifest has the spec. */
  void apply(PodSpec spec, Manifest manifest, String pointer) {
    if (spec.getContainers() == null || spec.getContainers().isEmpty()) {
      throw manifest.invalid(pointer, Manifest.fieldName(pointer) + " has no containers");
    }
    checkQuantities(manifest, pointer);
    List<Container> containers =
        Stream.concat(
                spec.getContainers().stream(),
                requireNonNullElse(spec.getInitContainers(), List.<Container>of()).stream())
            .toList();
    for (Container container : containers) {
      requestLimits(container.getResources(), List.of());
      if (Boolean.TRUE.equals(spec.getHostNetwork()) && container.getPorts() != null) {
        container.getPorts().stream()
            .filter(port -> requireNonNullElse(port.getHostPort(), 0) == 0)
            .forEach(port -> port.setHostPort(port.getContainerPort()));
      }
    }
    requestLimits(spec.getResources(), containers);
    resolvePriority(spec, manifest, pointer + "/priorityClassName");
  }

  /** A limit stands for a missing request, unless containers inside it make one. */
  private static void requestLimits(
      @Nullable ResourceRequirements resources, List<Container> inside) {
    if (resources == null || resources.getLimits() == null) {
      return;
    }
    Map<String, Quantity> requests = new HashMap<>(requestsOf(resources));
    resources
        .getLimits()
        .forEach(
            (resource, limit) -> {
              if (inside.stream()
                  .noneMatch(it -> requestsOf(it.getResources()).containsKey(resource))) {
                requests.putIfAbsent(resource, limit);
              }
            });
    resources.setRequests(requests);
  }

  private static Map<String, Quantity> requestsOf(@Nullable ResourceRequirements resources) {
    return resources == null ? Map.of() : requireNonNullElse(resources.getRequests(), Map.of());
  }

  private void resolvePriority(PodSpec spec, Manifest manifest, String pointer) {
    String name = requireNonNullElse(spec.getPriorityClassName(), "");
    PriorityClass chosen = name.isEmpty() ? globalDefault() : classes.get(name);
    if (chosen != null) {
      spec.setPriority(chosen.getValue());
      spec.setPreemptionPolicy(chosen.getPreemptionPolicy());
    } else if (!name.isEmpty()) {
      throw manifest.invalid(pointer, "there is no PriorityClass \"%s\"".formatted(name));
    } else if (requireNonNullElse(spec.getPriority(), 0) != 0
        || "Never".equals(spec.getPreemptionPolicy())) {
      throw manifest.invalid(
          pointer,
          "the API server takes priority and preemptionPolicy only from a priorityClassName");
    }
  }

  private @Nullable PriorityClass globalDefault() {
    return classes.values().stream()
        .filter(it -> Boolean.TRUE.equals(it.getGlobalDefault()))
        .min(Comparator.comparing(it -> requireNonNullElse(it.getValue(), 0)))
        .orElse(null);
  }

  private static void checkQuantities(Manifest manifest, String spec) {
    checkAmounts(manifest, spec + "/overhead");
    checkResources(manifest, spec);
    for (String list : List.of(spec + "/containers", spec + "/initContainers")) {
      for (int i = 0; i < manifest.object().at(list).size(); i++) {
        checkResources(manifest, list + "/" + i);
      }
    }
  }

  private static void checkResources(Manifest manifest, String owner) {
    checkAmounts(manifest, owner + "/resources/requests");
    checkAmounts(manifest, owner + "/resources/limits");
  }

  private static void checkAmounts(Manifest manifest, String pointer) {
    for (Map.Entry<String, JsonNode> amount : manifest.object().at(pointer).properties()) {
      if (amount.getValue().isNull()) {
        continue;
      }
      String resource = amount.getKey();
      String field = Manifest.child(pointer, resource);
      String text = amount.getValue().asText();
      if (!QUANTITY.matcher(text).matches()) {
        throw manifest.invalid(
            field,
            "%s is %s: use a quantity such as 2, 500m or 4Gi"
                .formatted(Manifest.fieldName(field), amount.getValue()));
      }
      if (Resources.isExtended(resource)
          && new Quantity(text).getNumericalAmount().stripTrailingZeros().scale() > 0) {
        throw manifest.invalid(field, Manifest.fieldName(field) + " must be a whole number");
      }
    }
  }
}
