package dev.berth.web.wire;

import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The record of why a pod was placed, kept waiting or evicted. */
public record DecisionItem(
    @Schema(description = "Grows with time, and starts again under a new leader") long id,
    String at,
    String namespace,
    String pod,
    String uid,
    String queue,
    @Schema(description = "Its name, without the namespace") String workload,
    @Schema(
            description =
                "Placed, Waiting, Evicting, Evicted, WouldEvict, WouldBeEvicted or Warned")
        String outcome,
    String reason,
    @Schema(description = "One sentence") String message,
    @Nullable String node,
    @Nullable Counterpart counterpart,
    @Schema(description = "What would change the outcome") @Nullable String remedy,
    @Schema(description = "Left out of lists") @Nullable TreeStep tree) {}
