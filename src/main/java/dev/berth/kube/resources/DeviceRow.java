package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** What the policy says the devices of one DeviceClass count as. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DeviceRow(
    @JsonProperty("class")
        @JsonPropertyDescription("The name of a DeviceClass.")
        @Required
        @Pattern(Schemas.OBJECT_NAME)
        @Nullable String deviceClass,
    @JsonPropertyDescription(
            "The resource that each of its devices counts as, such as nvidia.com/gpu.")
        @Required
        @Pattern(Schemas.EXTENDED_RESOURCE)
        @Nullable String countsAs) {}
