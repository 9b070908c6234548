package dev.berth.cluster;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One of Berth's resources as a user writes it, with none of the service's own classes. */
public final class BerthResource {
  private final String kind;
  private final String name;
  private final Map<String, Object> spec = new TreeMap<>();

  private BerthResource(String kind, String name) {
    this.kind = kind;
    this.name = name;
  }

  /** A Queue that claims the namespace of the same name. */
  public static BerthResource queue(String name) {
    return new BerthResource("Queue", name).namespaces(name);
  }

  public static BerthResource policy() {
    return new BerthResource("SchedulingPolicy", "default");
  }

  /** Takes the nodes that have its name in the label {@code pool}. */
  public static BerthResource partition(String name, String mode) {
    return new BerthResource("Partition", name)
        .with("nodeSelector", "matchLabels", Map.of("pool", name))
        .with("mode", mode);
  }

  public static BerthResource reservation(String name) {
    return new BerthResource("Reservation", name);
  }

  public BerthResource namespaces(String... namespaces) {
    return with("namespaces", List.of(namespaces));
  }

  public BerthResource guarantee(String resource, Object quantity) {
    return with("guarantee", resource, quantity);
  }

  public BerthResource max(String resource, Object quantity) {
    return with("max", resource, quantity);
  }

  public BerthResource eviction(String field, String value) {
    return with("eviction", field, value);
  }

  /** Sets a field of the spec. */
  public BerthResource with(String field, Object value) {
    spec.put(field, value);
    return this;
  }

  /** Sets one key of a map in the spec. */
  public BerthResource with(String field, String key, Object value) {
    Map<Object, Object> entries = new TreeMap<>((Map<?, ?>) spec.getOrDefault(field, Map.of()));
    entries.put(key, value);
    return with(field, entries);
  }

  public GenericKubernetesResource build() {
    return new GenericKubernetesResourceBuilder()
        .withApiVersion("berth.dev/v1alpha1")
        .withKind(kind)
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .addToAdditionalProperties("spec", new TreeMap<>(spec))
        .build();
  }

  /** Whether a status condition speaks of the current spec. */
  static boolean isObserved(GenericKubernetesResource resource) {
    List<Map<String, Object>> conditions = resource.get("status", "conditions");
    return conditions != null
        && conditions.stream()
            .anyMatch(
                condition ->
                    condition.get("observedGeneration") instanceof Number generation
                        && generation.longValue() == resource.getMetadata().getGeneration());
  }

  @Override
  public String toString() {
    return kind + " " + name;
  }
}
