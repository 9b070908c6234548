package dev.berth.web.wire;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.queue.PartitionReport;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pool of nodes. */
public record PartitionItem(
    String name,
    @Meaning("Exclusive or Lendable; absent for the default partition") @Nullable String mode,
    int nodes,
    @Meaning("What its nodes offer to managed pods") Map<String, String> capacity,
    @Meaning("What managed pods and the room held for them take up there")
        Map<String, String> usage,
    @Meaning("The part of the usage by guests") Map<String, String> lent,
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
