package dev.berth.kube.proposal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.resources.Schemas;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Refuses a spec as the API server would, by the patterns and bounds in the CRD of its kind. */
final class CrdSchema {
  private static final Map<String, JsonNode> SPECS = new ConcurrentHashMap<>();

  private CrdSchema() {}

  /** For a manifest whose types are known to be right. */
  static void check(String plural, Manifest manifest) {
    check(manifest, "/spec", SPECS.computeIfAbsent(plural, CrdSchema::load));
  }

  private static void check(Manifest manifest, String pointer, JsonNode schema) {
    JsonNode value = manifest.object().at(pointer);
    String problem = value.isObject() ? missingField(value, schema) : problem(value, schema);
    if (problem != null) {
      throw manifest.invalid(pointer, Manifest.fieldName(pointer) + " " + problem);
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      JsonNode own = schema.path("properties").path(field.getKey());
      check(
          manifest,
          Manifest.child(pointer, field.getKey()),
          own.isObject() ? own : schema.path("additionalProperties"));
    }
    for (int i = 0; value.isArray() && i < value.size(); i++) {
      check(manifest, pointer + "/" + i, schema.path("items"));
    }
  }

  private static @Nullable String missingField(JsonNode object, JsonNode schema) {
    for (JsonNode field : schema.path("required")) {
      if (!object.hasNonNull(field.asText())) {
        return "needs the field " + field.asText();
      }
    }
    return null;
  }

  private static @Nullable String problem(JsonNode value, JsonNode schema) {
    if (value.isArray() && value.size() > schema.path("maxItems").asInt(Integer.MAX_VALUE)) {
      return "has over %s items".formatted(schema.get("maxItems"));
    }
    if (value.isNumber()
        && (value.asDouble() < schema.path("minimum").asDouble(-Double.MAX_VALUE)
            || value.asDouble() > schema.path("maximum").asDouble(Double.MAX_VALUE))) {
      return "is %s, which is out of range".formatted(value);
    }
    if (!value.isTextual()) {
      return null;
    }
    if (value.asText().length() > schema.path("maxLength").asInt(Integer.MAX_VALUE)) {
      return "has over %s characters".formatted(schema.get("maxLength"));
    }
    if (schema.has("enum") && schema.get("enum").valueStream().noneMatch(value::equals)) {
      return "is %s, and must be one of %s".formatted(value, schema.get("enum"));
    }
    String pattern = schema.path("pattern").asText(".*");
    return !schema.has("pattern") || Pattern.matches(pattern, value.asText())
        ? null
        : "is %s, which the API server refuses: it must match %s".formatted(value, pattern);
  }

  private static JsonNode load(String plural) {
    String path = "/crds/%s.%s-v1.yml".formatted(plural, Schemas.GROUP);
    try (InputStream crd = requireNonNull(CrdSchema.class.getResourceAsStream(path), path)) {
      return new YAMLMapper()
          .readTree(crd)
          .at("/spec/versions/0/schema/openAPIV3Schema/properties/spec");
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }
}
