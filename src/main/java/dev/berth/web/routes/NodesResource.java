package dev.berth.web.routes;

import static dev.berth.web.api.Parameters.accepts;
import static java.util.Objects.requireNonNull;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.NodeView;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.NodeItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** The nodes, and which queues use each. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class NodesResource {
  private static final int NODES_IN_A_SLICE = 100;

  private final Reader reader;
  private final Viewer viewer;
  private final Snapshots<NodeView> snapshots;

  NodesResource(Reader reader, Viewer viewer) {
    this.reader = reader;
    this.viewer = viewer;
    snapshots = new Snapshots<>(InstantSource.system(), reader, () -> read(reader));
  }

  private static List<NodeView> read(Reader reader) {
    return reader
        .readInSlices(
            reader.read(planner -> planner.view().listNodes()),
            NODES_IN_A_SLICE,
            (planner, slice) -> planner.view().copyNodes(slice))
        .stream()
        .sorted(Comparator.comparing(NodeView::name))
        .toList();
  }

  @GET
  @Path("nodes")
  @Operation(summary = "Nodes by name")
  public Page<NodeItem> listNodes(
      @Parameter(description = "Only the node of this name") @QueryParam("name")
          @Nullable String name,
      @Parameter(description = "Only those in this zone") @QueryParam("zone") @Nullable String zone,
      @Parameter(description = "Only those in racks of this name") @QueryParam("rack")
          @Nullable String rack,
      @Parameter(description = "Only those in this partition") @QueryParam("partition")
          @Nullable String partition,
      @Parameter(description = "Only those where this queue, or one under it, has a pod")
          @QueryParam("queue")
          @Nullable String queue,
      @BeanParam Paging paging) {
    Predicate<String> inQueue = reader.queuesUnder(queue);
    Redaction redaction = new Redaction(viewer);
    List<NodeView> matching =
        snapshots.get().stream()
            .filter(node -> accepts(name, node.name()) && accepts(partition, node.partition()))
            .filter(node -> accepts(zone, node.zone()) && accepts(rack, node.rack()))
            .filter(node -> queue == null || node.queues().keySet().stream().anyMatch(inQueue))
            .toList();
    return paging.byName(matching, NodeView::name, node -> toWire(node, redaction));
  }

  private static NodeItem toWire(NodeView node, Redaction redaction) {
    Map<String, Map<String, String>> queues = new TreeMap<>();
    node.queues().forEach((queue, used) -> queues.put(queue, WireAmounts.of(used)));
    return new NodeItem(
        node.name(),
        node.zone(),
        node.rack(),
        node.host(),
        node.partition().equals(PartitionSpec.DEFAULT) ? null : node.partition(),
        node.levels().isEmpty() ? null : node.levels(),
        node.info().schedulable(),
        toWire(node.flakyUntil()),
        WireAmounts.of(node.allocatable()),
        WireAmounts.of(node.used()),
        WireAmounts.of(node.held()),
        queues,
        node.nodeHold() == null ? null : toWire(node.nodeHold(), redaction),
        node.maintenance() == null ? null : toWire(node.maintenance()));
  }

  private static @Nullable String toWire(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static NodeItem.Maintenance toWire(MaintenanceView view) {
    Map<String, Integer> blocked = new TreeMap<>();
    view.obstacles().forEach((cause, pods) -> blocked.put(cause.publicName(), pods));
    return new NodeItem.Maintenance(
        toWire(view.time().at()),
        view.time().problem(),
        view.pods(),
        toWire(view.nextNotice()),
        blocked);
  }

  private static NodeItem.Hold toWire(NodeView.Hold hold, Redaction redaction) {
    return new NodeItem.Hold(
        hold.cause() == NodeHold.Cause.STARVATION ? "Starvation" : "Arrival",
        hold.since().truncatedTo(ChronoUnit.SECONDS).toString(),
        requireNonNull(redaction.counterpart(hold.holder())),
        redaction.maySee(hold.holder().namespace()) ? hold.pod() : null);
  }
}
