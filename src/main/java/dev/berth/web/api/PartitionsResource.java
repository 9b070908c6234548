package dev.berth.web.api;

import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.plan.Planner;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.PartitionItem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.InstantSource;
import java.util.Comparator;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The pools of nodes. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class PartitionsResource {
  private final Snapshots<PartitionReport> snapshots;

  PartitionsResource(Reader reader) {
    snapshots =
        new Snapshots<>(
            InstantSource.system(),
            reader,
            () ->
                reader.read(Planner::partitionReports).stream()
                    .sorted(Comparator.comparing(PartitionReport::name))
                    .toList());
  }

  @GET
  @Path("partitions")
  @Operation(summary = "Partitions by name, the default one too")
  public Page<PartitionItem> listPartitions(@BeanParam Paging paging) {
    return paging.byName(snapshots.get(), PartitionReport::name, PartitionItem::of);
  }
}
