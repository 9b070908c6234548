package dev.berth.kube.translate.fields;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads fields that the API server leaves out when they are empty. */
public final class Fields {
  private Fields() {}

  public static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  public static <V> Map<String, V> orEmpty(@Nullable Map<String, V> map) {
    return map == null ? Map.of() : map;
  }

  public static @Nullable String textOrNull(@Nullable String text) {
    return text == null || text.isEmpty() ? null : text.intern();
  }

  public static @Nullable Instant instantOrNull(@Nullable String timestamp) {
    return timestamp == null ? null : Instant.parse(timestamp);
  }

  public static Instant createdAt(HasMetadata object) {
    return requireNonNullElse(
        instantOrNull(object.getMetadata().getCreationTimestamp()), Instant.EPOCH);
  }

  /** A compact copy, whose strings are shared with every other object's. */
  public static Map<String, String> labels(HasMetadata object) {
    Map<String, String> labels = new HashMap<>();
    orEmpty(object.getMetadata().getLabels())
        .forEach((key, value) -> labels.put(key.intern(), requireNonNullElse(value, "").intern()));
    return Map.copyOf(labels);
  }
}
