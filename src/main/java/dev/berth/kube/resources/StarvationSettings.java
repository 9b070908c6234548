package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import org.jspecify.annotations.Nullable;

/** The policy's settings for units that lower-ranked work keeps overtaking. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StarvationSettings(
    @JsonPropertyDescription(
            "How long a pod or gang waits before nodes, or room under a limit, are held for it. Default: 30s.")
        @Pattern(Schemas.DURATION)
        @Nullable String after,
    @JsonPropertyDescription(
            "How much of each requested resource all held nodes together may offer. 0% turns holds off. Default: whatever the highest-ranked pod or gang needs, and 50% in all for the others.")
        @Pattern(DriverSettings.SHARE)
        @Nullable String maxHeldShare) {}
