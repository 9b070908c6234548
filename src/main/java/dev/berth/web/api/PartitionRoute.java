package dev.berth.web.api;

import dev.berth.core.plan.Planner;
import dev.berth.core.queue.PartitionReport;
import dev.berth.web.wire.PartitionItem;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;

/** The pools of nodes. */
final class PartitionRoute {
  private final Snapshots<PartitionReport> snapshots;

  PartitionRoute(InstantSource clock, Reader reader) {
    snapshots =
        new Snapshots<>(
            clock,
            reader,
            () ->
                reader.read(Planner::partitionReports).stream()
                    .sorted(Comparator.comparing(PartitionReport::name))
                    .toList());
  }

  Endpoint endpoint() {
    return new Endpoint(
        "listPartitions",
        Endpoint.Kind.LIST,
        "/partitions",
        "Partitions by name, the default one too",
        List.of(),
        PartitionItem.class,
        request ->
            Paging.byName(request, snapshots.get(), PartitionReport::name, PartitionItem::of));
  }
}
