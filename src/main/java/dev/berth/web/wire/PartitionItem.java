package dev.berth.web.wire;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.partitions.PartitionReport;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A pool of nodes. */
public record PartitionItem(
    String name,
    @Schema(
            description =
                "Exclusive or Lendable; absent for the default partition, and one that has never"
                    + " been valid")
        @Nullable String mode,
    int nodes,
    @Schema(description = "What its nodes offer to managed pods") Map<String, String> capacity,
    @Schema(description = "What managed pods and the room held for them take up there")
        Map<String, String> usage,
    @Schema(description = "The part of the usage by guests") Map<String, String> lent,
    @Schema(description = "The part of the usage by pods that fell back to it")
        Map<String, String> fallback,
    List<String> warnings,
    @Schema(description = "Why its spec is refused. The last valid one, if any, stays in force")
        @Nullable String problem) {
  /** An older service sends no fallback. */
  public PartitionItem {
    fallback = Objects.requireNonNullElse(fallback, Map.of());
  }

  /** One that has never had a valid spec, and so has no nodes. */
  public static PartitionItem invalid(String name, String problem) {
    return new PartitionItem(
        name, null, 0, Map.of(), Map.of(), Map.of(), Map.of(), List.of(), problem);
  }

  public static PartitionItem of(PartitionReport report, @Nullable String problem) {
    PartitionSpec.Mode mode = report.mode();
    return new PartitionItem(
        report.name(),
        mode == null ? null : mode == PartitionSpec.Mode.LENDABLE ? "Lendable" : "Exclusive",
        report.nodes(),
        WireAmounts.of(report.capacity()),
        WireAmounts.of(report.usage()),
        WireAmounts.of(report.lent()),
        WireAmounts.of(report.fallback()),
        report.overlaps(),
        problem);
  }
}
