package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.model.TableAmounts;
import dev.berth.web.wire.NodeItem;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "nodes", description = "List the nodes: rack, what is used and held, and by whom.")
public final class NodesCommand extends QueryCommand {
  @Mixin ClusterScoped scope;

  @Option(names = "--zone", paramLabel = "NAME", description = "Only those in this zone.")
  @Nullable String zone;

  @Option(names = "--rack", paramLabel = "NAME", description = "Only those in this rack.")
  @Nullable String rack;

  @Option(
      names = "--partition",
      converter = BareName.OfPartition.class,
      paramLabel = "NAME",
      description = "Only those in this partition.")
  @Nullable String partition;

  @Option(
      names = "--queue",
      converter = BareName.OfQueue.class,
      paramLabel = "NAME",
      description = "Only those that this queue uses.")
  @Nullable String queue;

  @Override
  JsonNode fetch() {
    Route route =
        Route.to("nodes")
            .with("zone", zone)
            .with("rack", rack)
            .with("partition", partition)
            .with("queue", queue);
    return service.ask(berth -> berth.list(route));
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    boolean anyFlaky =
        Json.items(answer, NodeItem.class).stream().anyMatch(node -> node.flakyUntil() != null);
    boolean anyLevels =
        Json.items(answer, NodeItem.class).stream().anyMatch(node -> node.levels() != null);
    boolean anyPool =
        Json.items(answer, NodeItem.class).stream().anyMatch(node -> node.partition() != null);
    boolean anyHold =
        Json.items(answer, NodeItem.class).stream().anyMatch(node -> node.nodeHold() != null);
    boolean anyMaintenance =
        Json.items(answer, NodeItem.class).stream().anyMatch(node -> node.maintenance() != null);
    Table<NodeItem> table =
        new Table<NodeItem>()
            .column("NAME", NodeItem::name)
            .column("ZONE", NodeItem::zone)
            .column("RACK", NodeItem::rack)
            .columnIf(output.isWide(), "HOST", NodeItem::host)
            .columnIf(output.isWide() && anyLevels, "LEVELS", NodesCommand::levels)
            .columnIf(anyPool, "PARTITION", NodeItem::partition)
            .column("SCHEDULABLE", NodeItem::schedulable)
            .columnIf(anyFlaky, "FLAKY-UNTIL", NodeItem::flakyUntil)
            .columnIf(anyMaintenance, "MAINTENANCE", NodesCommand::maintenanceTime)
            .columnIf(anyMaintenance, "TO-LEAVE", NodesCommand::toLeave);
    for (String resource : resources(answer)) {
      table.column(resource.toUpperCase(Locale.ROOT), node -> usedOfAll(node, resource));
    }
    table
        .column("HELD", node -> Text.amounts(node.held()))
        .columnIf(
            anyHold, "HELD-FOR", node -> node.nodeHold() == null ? null : node.nodeHold().holder())
        .column("QUEUES", node -> String.join(",", node.queues().keySet()));
    printList(answer, NodeItem.class, table, "No nodes found.");
  }

  /** Nodes offer huge pages and the like that nobody uses, so those are left to the wide table. */
  private Set<String> resources(JsonNode answer) {
    Set<String> resources = new TreeSet<>(List.of("cpu", "memory"));
    for (NodeItem node : Json.items(answer, NodeItem.class)) {
      resources.addAll(node.used().keySet());
      node.allocatable().keySet().stream()
          .filter(resource -> output.isWide() || resource.contains("/"))
          .forEach(resources::add);
    }
    return resources;
  }

  private static @Nullable String maintenanceTime(NodeItem node) {
    NodeItem.Maintenance maintenance = node.maintenance();
    return maintenance == null ? null : Objects.requireNonNullElse(maintenance.at(), "invalid");
  }

  /** Such as "3 (Budget=2)". */
  private static @Nullable String toLeave(NodeItem node) {
    NodeItem.Maintenance maintenance = node.maintenance();
    if (maintenance == null || maintenance.at() == null) {
      return null;
    }
    String blocked =
        maintenance.blocked().entrySet().stream()
            .map(cause -> cause.getKey() + "=" + cause.getValue())
            .collect(Collectors.joining(","));
    return maintenance.pods() + (blocked.isEmpty() ? "" : " (" + blocked + ")");
  }

  private static @Nullable String levels(NodeItem node) {
    return node.levels() == null
        ? null
        : node.levels().entrySet().stream()
            .map(level -> level.getKey() + "=" + level.getValue())
            .collect(Collectors.joining(","));
  }

  private static @Nullable String usedOfAll(NodeItem node, String resource) {
    return node.allocatable().containsKey(resource) || node.used().containsKey(resource)
        ? TableAmounts.rounded(resource, node.used().getOrDefault(resource, "0"))
            + "/"
            + TableAmounts.rounded(resource, node.allocatable().getOrDefault(resource, "0"))
        : null;
  }
}
