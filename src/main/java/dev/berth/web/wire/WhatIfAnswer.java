package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** What would follow from applying some manifests, if nothing else changed. */
public record WhatIfAnswer(
    @Schema(description = "When the state was copied") String at,
    @Schema(description = "How far ahead it looked: an hour, unless time ran short")
        long horizonSeconds,
    @Schema(description = "One for each Pod, Job, Deployment and StatefulSet")
        List<Submitted> workloads,
    @Schema(description = "Those that would not happen anyway, earliest first")
        List<Eviction> evictions,
    @Schema(description = "Other workloads that gain or lose, greatest loss first")
        List<Affected> affected,
    @Schema(description = "The queues whose figures change") List<QueueChange> queues,
    @Schema(description = "Those in the manifests, and those whose verdict changes")
        List<ReservationItem> reservations,
    @Schema(description = "What Events and conditions would warn of. A queue's are under queues")
        List<Warning> warnings,
    @Schema(description = "What was left out or taken for granted") List<String> notes) {

  /** An older service sends no warnings. */
  public WhatIfAnswer {
    warnings = Objects.requireNonNullElse(warnings, List.of());
  }

  /** One warning, however many pods of a workload would get it. */
  public record Warning(
      @Schema(description = "Workload, Namespace, Partition or SchedulingPolicy") String kind,
      @Nullable String namespace,
      String name,
      @Schema(description = "The Event's reason, or the condition's type") String reason,
      String message) {}

  /** How one workload of the manifests would fare. */
  public record Submitted(
      String kind,
      String namespace,
      String name,
      @Nullable String queue,
      @Schema(description = "Starts, PartlyStarts, Waits, Unchanged, NoPods or Unmanaged")
          String outcome,
      @Schema(description = "How many it runs at once") int pods,
      @Schema(description = "How many of those would run in the end") int runningPods,
      @Schema(description = "How many of those exist already") int keptPods,
      @Schema(description = "Its present pods that the manifest would delete") int deletedPods,
      @Schema(
              description =
                  "When the last pod would start, with victims using all their grace period")
          @Nullable Long afterSeconds,
      List<Seat> nodes,
      @Schema(description = "Why the first of the other pods would wait") @Nullable String reason,
      @Nullable String summary,
      @Nullable String remedy,
      @Schema(
              description =
                  "When that pod should start, if no more work arrives; absent if that cannot be"
                      + " said")
          @Nullable String expectedStart,
      @Schema(description = "What it waits for until then, or why there is no time")
          @Nullable String expectedStartNote,
      @Schema(description = "The pod that the note names") @Nullable Counterpart waitsFor) {}

  /** Some of a workload's pods on one node. */
  public record Seat(
      String node,
      @Nullable String rack,
      @Schema(description = "Absent unless a Partition is declared") @Nullable String partition,
      int pods) {}

  /** One victim. Names that the caller may not see are hidden. */
  public record Eviction(
      String namespace,
      String pod,
      String workload,
      String queue,
      String node,
      String reason,
      @Schema(description = "The pod or gang that gets the room, as namespace/name")
          @Nullable String asker,
      long afterSeconds,
      @Schema(description = "Where its replacement would run, if it would")
          @Nullable String movesTo) {}

  /** A workload that the manifests do not name. */
  public record Affected(
      String namespace,
      String name,
      String queue,
      @Schema(description = "How many more of its pods would run; negative for fewer")
          int runningPodsChange,
      @Schema(description = "How many more would be evicted; negative for fewer")
          int evictionsChange) {}

  /** A queue as it would end up without the manifests, and with them. */
  public record QueueChange(
      String name,
      @Schema(description = "Absent for the default partition") @Nullable String partition,
      @Schema(description = "Absent for a new queue") @Nullable Figures without,
      Figures with,
      List<String> warnings) {}

  /** One queue's figures. */
  public record Figures(
      Map<String, String> guarantee,
      Map<String, String> maximum,
      Map<String, String> usage,
      int runningPods,
      int waitingPods,
      @Schema(description = "Absent unless the order is History") @Nullable CreditItem credit) {}
}
