package dev.berth.web.wire;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A part of a list. */
public record Page<T>(
    List<T> items,
    @Schema(description = "How many items match, on all pages") int total,
    @Schema(description = "Asks for the next page; absent on the last") @JsonProperty("continue")
        @Nullable String next) {}
