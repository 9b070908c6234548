package dev.berth.web.wire;

import dev.berth.core.lookup.Found;
import dev.berth.core.lookup.Resolution;
import dev.berth.core.lookup.Subject;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The pod or workload that a typed name stands for, and the explanation of one pod of it. */
public record WhyAnswer(
    boolean found,
    String namespace,
    @Schema(description = "Such as Pod or Job, or Workload if only its name is known")
        @Nullable String kind,
    String name,
    @Schema(description = "Of a workload") int runningPods,
    @Schema(description = "Of a workload") int waitingPods,
    @Schema(description = "A footnote to why, or the whole answer if that is absent")
        @Nullable String message,
    @Schema(description = "The name that was probably meant, to ask again with")
        @Nullable String suggestion,
    @Schema(description = "Of the pod, or of the workload's pod that most needs explaining")
        @Nullable Why why) {

  public static WhyAnswer of(Resolution resolution, @Nullable Why why) {
    Subject asked = resolution.subject();
    Found found = resolution.found();
    return new WhyAnswer(
        found != null,
        asked.namespace(),
        found == null ? null : found.kind(),
        found == null ? asked.name() : found.name(),
        found == null ? 0 : found.runningPods(),
        found == null ? 0 : found.waitingPods(),
        resolution.message(),
        resolution.suggestion(),
        why);
  }
}
