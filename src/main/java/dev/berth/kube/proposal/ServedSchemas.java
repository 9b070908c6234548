package dev.berth.kube.proposal;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.berth.kube.manifest.Manifest;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** The fields that the API server has, by its OpenAPI documents. Each is fetched once at most. */
final class ServedSchemas {
  private final Function<String, JsonNode> fetch;
  private final Map<String, JsonNode> documents = new HashMap<>();

  ServedSchemas(Function<String, JsonNode> fetch) {
    this.fetch = fetch;
  }

  boolean have(Manifest manifest, String pointer) {
    JsonNode document = documents.computeIfAbsent(manifest.apiVersion(), fetch);
    JsonNode schema =
        document
            .at("/components/schemas")
            .valueStream()
            .filter(
                it ->
                    it.at("/x-kubernetes-group-version-kind/0/kind")
                        .asText()
                        .equals(manifest.kind()))
            .findFirst()
            .orElse(MissingNode.getInstance());
    for (JsonPointer rest = JsonPointer.compile(pointer); !rest.matches(); rest = rest.tail()) {
      if (schema.has("allOf") || schema.has("$ref")) {
        schema = document.at(schema.findPath("$ref").asText().substring(1));
      }
      schema =
          schema.has("properties")
              ? schema.get("properties").path(rest.getMatchingProperty())
              : schema.path(schema.has("items") ? "items" : "additionalProperties");
    }
    return schema.isObject();
  }
}
