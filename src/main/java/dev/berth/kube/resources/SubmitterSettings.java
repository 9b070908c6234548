package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whose pods may ask for a queue. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        "{\"properties\": {\"namespaces\": "
            + Schemas.NAMESPACES
            + ", \"serviceAccounts\": {\"items\": {\"type\": \"string\", \"pattern\": \""
            + SubmitterSettings.SERVICE_ACCOUNT
            + "\"}}}}")
public record SubmitterSettings(
    @JsonPropertyDescription("The namespaces whose pods may ask.")
        @Nullable List<String> namespaces,
    @JsonPropertyDescription(
            "Selects more such namespaces by their labels. An empty one selects all.")
        @Nullable Selector namespaceSelector,
    @JsonPropertyDescription("The service accounts whose pods may ask, each as namespace/name.")
        @Nullable List<String> serviceAccounts) {
  public static final String NAMESPACE = Schemas.NAMESPACE;
  public static final String LABEL_KEY = Schemas.LABEL_KEY;
  public static final String SERVICE_ACCOUNT =
      "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$";
}
