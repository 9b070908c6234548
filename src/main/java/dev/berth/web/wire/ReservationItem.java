package dev.berth.web.wire;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.ReservationReport;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** One booking of a queue's guarantee. */
public record ReservationItem(
    String name,
    String queue,
    @Schema(description = "Absent for the default partition") @Nullable String partition,
    @Schema(description = "Accepted, Clearing, Open, Ended, Refused or Invalid") String phase,
    @Schema(description = "Why it is refused") @Nullable String refusal,
    @Schema(description = "What is wrong with its spec") @Nullable String problem,
    Map<String, String> booked,
    @Schema(description = "Of the window that is open, else the next; absent once it has ended")
        @Nullable String opens,
    @Nullable String closes,
    @Schema(description = "From one opening to the next, such as 24h; absent if it does not repeat")
        @Nullable String every,
    @Schema(description = "What its bound pods request") Map<String, String> usage,
    @Schema(description = "The room that is set aside for pods that are not bound yet")
        Map<String, String> held,
    int runningPods,
    int waitingPods) {

  public static final String INVALID = "Invalid";

  /** One that has never had a valid spec, and so books nothing. */
  public static ReservationItem invalid(String name, String queue, String problem) {
    return new ReservationItem(
        name, queue, null, INVALID, null, problem, Map.of(), null, null, null, Map.of(), Map.of(),
        0, 0);
  }

  public static ReservationItem of(ReservationReport report) {
    return of(report, null);
  }

  public static ReservationItem of(ReservationReport report, @Nullable String problem) {
    ReservationSpec spec = report.spec();
    ReservationSpec.Window window = report.window();
    ReservationSpec.Repeat repeat = spec.repeat();
    return new ReservationItem(
        spec.name(),
        spec.queue(),
        spec.isInDefaultPartition() ? null : spec.partition(),
        report.phase().publicName(),
        report.refusal(),
        problem,
        WireAmounts.of(spec.resources()),
        window == null ? null : window.start().toString(),
        window == null ? null : window.end().toString(),
        repeat == null ? null : Durations.format(repeat.every()),
        WireAmounts.of(report.usage()),
        WireAmounts.of(report.held()),
        report.boundPods(),
        report.waitingPods());
  }
}
