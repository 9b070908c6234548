package dev.berth.web.wire;

import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The explanation of one pod, as of now. */
public record Why(
    String namespace,
    String pod,
    @Schema(
            description =
                "Waiting, Starting, Running, Marked, Evicted, Ended, Gone, Unmanaged or Unknown")
        String state,
    @Nullable String reason,
    @Schema(description = "The answer in one line of at most 200 characters") String cause,
    @Schema(description = "The answer in one sentence, with the detail") String summary,
    @Schema(description = "What would change the outcome") @Nullable String remedy,
    @Schema(description = "Whether the remedy was played through on a copy of the planner")
        boolean remedyChecked,
    @Schema(description = "Shell commands for the remedy's first option") List<String> commands,
    @Schema(description = "Those for its second option, to run instead") List<String> otherCommands,
    @Schema(
            description =
                "When a waiting pod should start, if no more work arrives; absent if that cannot be"
                    + " said")
        @Nullable String expectedStart,
    @Schema(description = "What it waits for until then, or why there is no time")
        @Nullable String expectedStartNote,
    @Schema(description = "The pod that the note names") @Nullable Counterpart waitsFor,
    @Schema(description = "Where it runs, ran or has its hold") @Nullable String node,
    @Schema(description = "Its asker, if it is or was a victim") @Nullable Counterpart counterpart,
    @Nullable TreeStep tree,
    @Schema(description = "Newest first, without their trees") List<DecisionItem> decisions) {}
