package dev.berth.web.wire;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.partitions.PartitionReport;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A pool of nodes. */
public record PartitionItem(
    String name,
    @Schema(description = "Exclusive or Lendable; absent for the default partition")
        @Nullable String mode,
    int nodes,
    @Schema(description = "What its nodes offer to managed pods") Map<String, String> capacity,
    @Schema(description = "What managed pods and the room held for them take up there")
        Map<String, String> usage,
    @Schema(description = "The part of the usage by guests") Map<String, String> lent,
    List<String> warnings) {
  public static PartitionItem of(PartitionReport report) {
    PartitionSpec.Mode mode = report.mode();
    return new PartitionItem(
        report.name(),
        mode == null ? null : mode == PartitionSpec.Mode.LENDABLE ? "Lendable" : "Exclusive",
        report.nodes(),
        WireAmounts.of(report.capacity()),
        WireAmounts.of(report.usage()),
        WireAmounts.of(report.lent()),
        report.overlaps());
  }
}
