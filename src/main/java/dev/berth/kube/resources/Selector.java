package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Pattern;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A label selector, as Kubernetes writes one. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Selector(
    @JsonPropertyDescription("Labels that must all be there, with these values.")
        @Nullable Map<String, String> matchLabels,
    @JsonPropertyDescription("Tests that must all hold.")
        @Nullable List<Expression> matchExpressions) {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "required: [key, operator]\nproperties: {operator: {enum: [In, NotIn, Exists, DoesNotExist]}}")
  public record Expression(
      @JsonPropertyDescription("The label's key.") @Pattern(Schemas.LABEL_KEY) @Nullable String key,
      @JsonPropertyDescription("How it is tested.") @Nullable String operator,
      @JsonPropertyDescription("The values, for In and NotIn.") @Nullable List<String> values) {}
}
