package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** One replica's health. A standby gives no last decisions and no counts. */
public record Status(
    String version,
    Leader leader,
    @Schema(description = "Whether it has read and planned the whole cluster") boolean ready,
    @Schema(description = "Enforce, Observe or Disabled") @Nullable String mode,
    @Schema(
            description =
                "Why the SchedulingPolicy is refused. Its last valid spec, else the defaults, stay"
                    + " in force")
        @Nullable String policyProblem,
    @Schema(description = "Why usage, evictions or ages are not stored. Absent if all is well")
        @Nullable List<String> recordProblems,
    List<Watch> watches,
    @Nullable Last lastPlacement,
    @Nullable Last lastHold,
    @Nullable Last lastEviction,
    @Nullable Counts counts,
    @Schema(description = "What the queues share") Map<String, String> capacity) {

  /** Who decides. */
  public record Leader(
      @Schema(description = "The pod that leads; absent if unknown, or if Berth runs alone")
          @Nullable String identity,
      @Schema(description = "Whether the replica that answers is the leader") boolean self) {}

  /** The watch of one kind of object. */
  public record Watch(
      String kind,
      @Schema(
              description =
                  "Since the API server last spoke of this kind; a quiet watch hears once a minute")
          double lagSeconds,
      @Schema(description = "Whether it keeps up. No eviction begins while a watch does not")
          boolean current) {}

  /** The last event of its kind. The pod is absent if the caller may not see its namespace. */
  public record Last(
      String at,
      @Nullable String namespace,
      @Nullable String pod,
      String queue,
      @Nullable String node) {}

  /** Only managed pods count. */
  public record Counts(
      int nodes,
      int queues,
      int runningPods,
      int waitingPods,
      @Schema(description = "Waiting pods that have a hold") int heldPods,
      @Schema(description = "Pods bound since this replica began to lead") long placements,
      @Schema(description = "Holds given since then") long holds,
      @Schema(description = "Pods evicted since then") long evictions) {}
}
