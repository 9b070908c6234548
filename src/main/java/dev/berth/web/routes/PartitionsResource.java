package dev.berth.web.routes;

import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.plan.Planner;
import dev.berth.kube.resources.PartitionResource;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Reader;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.PartitionItem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The pools of nodes. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class PartitionsResource {
  private final Snapshots<PartitionItem> snapshots;

  PartitionsResource(Reader reader) {
    snapshots = new Snapshots<>(InstantSource.system(), reader, () -> read(reader));
  }

  private static List<PartitionItem> read(Reader reader) {
    Map<String, PartitionItem> items = new TreeMap<>();
    reader
        .invalid(PartitionResource.class)
        .forEach((name, it) -> items.put(name, PartitionItem.invalid(name, it.problem())));
    for (PartitionReport report : reader.read(Planner::partitionReports)) {
      items.compute(
          report.name(),
          (name, invalid) -> PartitionItem.of(report, invalid == null ? null : invalid.problem()));
    }
    return List.copyOf(items.values());
  }

  @GET
  @Path("partitions")
  @Operation(summary = "Partitions by name, the default one and invalid ones too")
  public Page<PartitionItem> listPartitions(@BeanParam Paging paging) {
    return paging.byName(snapshots.get(), PartitionItem::name, item -> item);
  }
}
