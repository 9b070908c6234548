package dev.berth.web.api;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.view.NodeView;
import dev.berth.web.api.Endpoint.Kind;
import dev.berth.web.api.Endpoint.Parameter;
import dev.berth.web.wire.NodeItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The nodes, and which queues use each. */
final class NodeRoutes {
  private static final int NODES_IN_A_SLICE = 100;
  private static final List<Parameter> FILTERS =
      List.of(
          new Parameter("name", "Only the node of this name"),
          new Parameter("zone", "Only those in this zone"),
          new Parameter("rack", "Only those in racks of this name"),
          new Parameter("partition", "Only those in this partition"),
          new Parameter("queue", "Only those where this queue has a pod"));

  private final Snapshots<NodeView> snapshots;

  NodeRoutes(InstantSource clock, Reader reader) {
    snapshots = new Snapshots<>(clock, reader, () -> read(reader));
  }

  Endpoint endpoint() {
    return new Endpoint(
        "listNodes", Kind.LIST, "/nodes", "Nodes by name", FILTERS, NodeItem.class, this::list);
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

  private Page<NodeItem> list(Request request) {
    String queue = request.get("queue");
    List<NodeView> matching =
        snapshots.get().stream()
            .filter(node -> request.accepts("name", node.name()))
            .filter(node -> request.accepts("zone", node.zone()))
            .filter(node -> request.accepts("rack", node.rack()))
            .filter(node -> request.accepts("partition", node.partition()))
            .filter(node -> queue == null || node.queues().containsKey(queue))
            .toList();
    return Paging.byName(request, matching, NodeView::name, NodeRoutes::toWire);
  }

  private static NodeItem toWire(NodeView node) {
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
        node.flakyUntil() == null
            ? null
            : node.flakyUntil().truncatedTo(ChronoUnit.SECONDS).toString(),
        WireAmounts.of(node.info().allocatable()),
        WireAmounts.of(node.used()),
        WireAmounts.of(node.held()),
        queues);
  }
}
