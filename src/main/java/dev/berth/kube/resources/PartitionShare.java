package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Pattern;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a Queue may use of one partition. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        "{\"required\": [\"name\"], \"properties\": {\"guarantee\": "
            + Schemas.AMOUNTS
            + ", \"max\": "
            + Schemas.AMOUNTS
            + "}}")
public record PartitionShare(
    @JsonPropertyDescription("The Partition.") @Pattern(Schemas.QUEUE_NAME) @Nullable String name,
    @JsonPropertyDescription(
            "What the queue can always get there: quantities, shares or weights, as in its own guarantee. The root's guarantee is the partition.")
        @Nullable Map<String, JsonNode> guarantee,
    @JsonPropertyDescription("The most that it may use there. If left out, no limit.")
        @Nullable Map<String, JsonNode> max) {
  public record Status(
      @JsonPropertyDescription("The Partition.") String name,
      @JsonPropertyDescription("The guarantee there, as quantities.") Map<String, String> guarantee,
      @JsonPropertyDescription("The maximum there, as quantities.") Map<String, String> max,
      @JsonPropertyDescription("What the queue's pods and the room held for them take up there.")
          Map<String, String> usage,
      @JsonPropertyDescription("What its pods that wait for this partition request.")
          Map<String, String> demand) {}
}
