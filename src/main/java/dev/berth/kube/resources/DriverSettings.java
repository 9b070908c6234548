package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import org.jspecify.annotations.Nullable;

/** The policy's settings for pods that create their own workers. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DriverSettings(
    @JsonPropertyDescription(
            "How much of a queue's maximum, and of the cluster, drivers may take. 100% turns this off. Default: 50%.")
        @Pattern(DriverSettings.SHARE)
        @Nullable String maxShare,
    @JsonPropertyDescription(
            "How long room is kept for the workers that a driver declares, and how long it waits for that room. 0s turns this off. Default: 2m.")
        @Pattern(Schemas.DURATION)
        @Nullable String workersTimeout) {
  public static final String SHARE = "^(100|[0-9]{1,2}) ?%$";
}
