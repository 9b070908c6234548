package dev.berth.web.wire;

import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The body of every answer that is not a success. */
@Schema(name = "Problem")
public record Problem(
    @Schema(description = "A sentence that names the cause") String error,
    @Schema(description = "From a standby: the pod that leads, if known")
        @Nullable String leader) {}
