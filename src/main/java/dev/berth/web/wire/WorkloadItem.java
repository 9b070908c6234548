package dev.berth.web.wire;

import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A workload's pods in one queue. Each of its units has a rank of its own. */
public record WorkloadItem(
    @Schema(
            description =
                "Of its highest unit, from 1; absent if it could not start on an empty cluster")
        @Nullable Integer rank,
    @Schema(
            description =
                "Of its lowest unit. A victim ranks below its asker; queues/NAME/victims says who"
                    + " it would be")
        @Nullable Integer lastRank,
    String namespace,
    String name,
    @Schema(
            description =
                "Its framework's or controller's kind, or Pod; absent if berth.dev/workload names"
                    + " it")
        @Nullable String kind,
    String queue,
    @Schema(description = "Running, Waiting, Partial (some pods of each) or Evicting") String state,
    int runningPods,
    int waitingPods,
    @Schema(description = "The size of its gang") @Nullable Integer minPods,
    @Schema(description = "How many of its gang's pods must have each role")
        @Nullable Map<String, Integer> roles,
    @Schema(description = "How many pods each of its segments has") @Nullable Integer segmentSize,
    @Schema(description = "The level at which each segment shares a domain")
        @Nullable String segmentWithin,
    @Schema(description = "Of all its pods") Map<String, String> requests,
    int priority,
    @Schema(
            description =
                "Its queue's score when its highest unit was ranked. The lowest goes first, and"
                    + " zero or less is within the guarantee. Absent where age decides")
        @Nullable Double score,
    @Schema(description = "Whether the guarantee covers all of its pods") boolean entitled,
    int entitledPods,
    String createdAt,
    @Schema(description = "Its queue's limits.maxRuntime") @Nullable String maxRuntime,
    @Schema(description = "When the first of its running pods is to be ended for that")
        @Nullable String endsAt,
    @Schema(description = "Its highest waiting pod, else its highest pod: one to ask why about")
        String pod,
    @Schema(description = "Why that pod waits") @Nullable String reason,
    @Nullable String message,
    @Schema(
            description =
                "When that pod should start, if no more work arrives; absent if that cannot be"
                    + " said")
        @Nullable String expectedStart,
    @Schema(description = "What it waits for until then, or why there is no time")
        @Nullable String expectedStartNote,
    @Schema(description = "The pod that the note names") @Nullable Counterpart waitsFor) {}
