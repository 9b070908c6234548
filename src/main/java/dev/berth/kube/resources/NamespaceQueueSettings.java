package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A leaf for each namespace. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@SchemaCustomizer(value = SchemaOverlay.class, input = "required: [namespaceSelector]")
public record NamespaceQueueSettings(
    @JsonPropertyDescription(
            "The namespaces that get a leaf, unless a Queue lists them. An empty one selects all.")
        @Nullable Selector namespaceSelector,
    @JsonPropertyDescription("What each leaf gets.") @Nullable Template template) {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "{\"properties\": {\"guarantee\": "
              + Schemas.AMOUNTS
              + ", \"max\": "
              + Schemas.AMOUNTS
              + "}}")
  public record Template(
      @JsonPropertyDescription(
              "Its part of this queue's guarantee, by resource, as a weight such as 1w.")
          @Nullable Map<String, JsonNode> guarantee,
      @JsonPropertyDescription(
              "The most that it may use, by resource: a quantity, or a share of this queue's maximum.")
          @Nullable Map<String, JsonNode> max,
      @JsonPropertyDescription("How high the annotation berth.dev/priority may go.")
          @Min(Integer.MIN_VALUE)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer maxPriority) {}
}
