package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import org.jspecify.annotations.Nullable;

/** The policy's settings for the order History. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record HistorySettings(
    @JsonPropertyDescription(
            "After how long an hour of borrowing counts half, from 1h to 30d. Default: 7d.")
        @Pattern(Schemas.DURATION)
        @Nullable String halfLife,
    @JsonPropertyDescription(
            "How long a borrower runs before the queue whose turn it is may evict it. A job that"
                + " takes longer, and saves no checkpoints, may then never finish. Default: to its"
                + " end.")
        @Pattern(Schemas.DURATION)
        @Nullable String turn) {}
