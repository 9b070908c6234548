package dev.berth.web.wire;

import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A node and who uses it. */
public record NodeItem(
    String name,
    @Schema(description = "Absent if the node lacks the label") @Nullable String zone,
    @Schema(description = "Absent if the node lacks the label") @Nullable String rack,
    String host,
    @Schema(description = "Absent in the default partition") @Nullable String partition,
    @Schema(
            description =
                "Its domain at each further level, widest first. Absent if it has no such label")
        @Nullable Map<String, String> levels,
    @Schema(description = "Ready and not cordoned") boolean schedulable,
    @Schema(description = "Until when it is tried last for dropping out. Absent unless it is flaky")
        @Nullable String flakyUntil,
    Map<String, String> allocatable,
    @Schema(description = "By all bound pods, unmanaged and terminating ones too")
        Map<String, String> used,
    @Schema(description = "Set aside for pods that are not bound yet") Map<String, String> held,
    @Schema(description = "By queue, what its bound pods use here")
        Map<String, Map<String, String>> queues,
    @Schema(description = "Absent unless the whole node is kept for one waiting pod or gang")
        @Nullable Hold nodeHold,
    @Schema(description = "Absent unless it has the annotation berth.dev/maintenance-at")
        @Nullable Maintenance maintenance) {
  /** How the emptying of a node stands. */
  public record Maintenance(
      @Schema(description = "When it must be empty. Absent if the annotation cannot be read")
          @Nullable String at,
      @Schema(description = "Why the annotation cannot be read, if it cannot")
          @Nullable String problem,
      @Schema(description = "How many pods have yet to leave") int pods,
      @Schema(description = "When the next of them gets its notice. Absent if none is to get one")
          @Nullable String nextNotice,
      @Schema(description = "By cause, how many of them will not be gone in time")
          Map<String, Integer> blocked) {}

  /** Whom a node is kept for. */
  public record Hold(
      @Schema(
              description =
                  "Starvation if later work kept taking its room, Arrival if the node joined while"
                      + " it waited")
          String cause,
      String since,
      Counterpart holder,
      @Schema(description = "One of its pods, to ask why about; absent if the holder is hidden")
          @Nullable String pod) {}
}
