package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import org.jspecify.annotations.Nullable;

/** The policy's settings for units that lower-ranked work keeps overtaking. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StarvationSettings(
    @JsonPropertyDescription(
            "How long a unit waits before nodes, or room under a limit, are held for it. Default: 30s.")
        @Pattern(Schemas.DURATION)
        @Nullable String after,
    @JsonPropertyDescription(
            "How much of the cluster may be held so, for all units together. 0% turns this off. Default: whatever the first unit in rank needs, and for the others 50% in all.")
        @Pattern(DriverSettings.SHARE)
        @Nullable String maxHeldShare) {}
