package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.web.wire.PartitionItem;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "partitions",
    description = "List the pools of nodes: what each offers, uses and lends.")
public final class PartitionsCommand extends QueryCommand {
  @Mixin ClusterScoped scope;

  @Override
  JsonNode fetch() {
    return service.ask(berth -> berth.list(Route.to("partitions")));
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    printList(
        answer,
        PartitionItem.class,
        new Table<PartitionItem>()
            .column("NAME", PartitionItem::name)
            .column("MODE", PartitionItem::mode)
            .column("NODES", PartitionItem::nodes)
            .column("CAPACITY", it -> Text.amounts(it.capacity()))
            .column("USAGE", it -> Text.amounts(it.usage()))
            .column("LENT", it -> Text.amounts(it.lent()))
            .columnIf(
                Json.items(answer, PartitionItem.class).stream()
                    .anyMatch(it -> !it.fallback().isEmpty()),
                "FALLBACK",
                it -> Text.amounts(it.fallback())),
        "No partitions found.");
    for (PartitionItem partition : Json.items(answer, PartitionItem.class)) {
      noteInvalid("partition " + partition.name(), partition.problem(), partition.mode() != null);
      partition
          .warnings()
          .forEach(warning -> note("Partition %s: %s".formatted(partition.name(), warning)));
    }
  }
}
