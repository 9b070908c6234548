package dev.berth.cli.query;

import static dev.berth.cli.text.Text.amounts;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.client.ServiceOptions;
import dev.berth.cli.text.Table;
import dev.berth.web.wire.AccessItem;
import dev.berth.web.wire.UserItem;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@code queues -n} shows: all the queues that a namespace may use, or one. */
record NamespaceAccess(String namespace, @Nullable String queue) {
  JsonNode fetch(ServiceOptions service) {
    Route route =
        queue == null
            ? Route.to("namespaces", namespace, "queues")
            : Route.to("namespaces", namespace, "queues", queue);
    return service.ask(berth -> queue == null ? berth.list(route) : berth.get(route));
  }

  void print(JsonNode answer, PrintWriter out, Consumer<String> note) {
    List<AccessItem> queues =
        queue == null
            ? Json.items(answer, AccessItem.class)
            : List.of(Json.read(answer, AccessItem.class));
    if (queues.isEmpty()) {
      note.accept(
          "Namespace " + namespace + " may use no queue: the Queue that lists it is a parent.");
      return;
    }
    new Table<AccessItem>()
        .column("NAME", AccessItem::name)
        .column("WITHOUT-LABEL", item -> String.join(",", item.withoutLabel()))
        .column("WITH-LABEL", item -> String.join(",", item.withLabel()))
        .column("GUARANTEE-LEFT", item -> amounts(item.guaranteeLeft()))
        .column("MAXIMUM-LEFT", item -> amounts(item.maximumLeft()))
        .print(queues, out);
    printPartitions(queues, out);
    List<Map.Entry<String, UserItem>> users =
        queues.stream()
            .flatMap(item -> item.users().stream().map(user -> Map.entry(item.name(), user)))
            .toList();
    if (!users.isEmpty()) {
      out.println();
      QueueDetail.withUserColumns(
              new Table<Map.Entry<String, UserItem>>().column("QUEUE", Map.Entry::getKey),
              Map.Entry::getValue)
          .print(users, out);
    }
    queues.stream()
        .filter(AccessItem::stopped)
        .forEach(
            item ->
                note.accept(
                    "Warning: queue " + item.name() + " is stopped, and takes no new workload"));
  }

  private static void printPartitions(List<AccessItem> queues, PrintWriter out) {
    List<Map.Entry<String, AccessItem.Headroom>> rows =
        queues.stream()
            .flatMap(item -> item.partitions().stream().map(it -> Map.entry(item.name(), it)))
            .toList();
    if (rows.isEmpty()) {
      return;
    }
    out.println();
    new Table<Map.Entry<String, AccessItem.Headroom>>()
        .column("QUEUE", Map.Entry::getKey)
        .column("PARTITION", row -> row.getValue().partition())
        .column("WITHOUT-LABEL", row -> row.getValue().withoutLabel())
        .column("GUARANTEE-LEFT", row -> amounts(row.getValue().guaranteeLeft()))
        .column("MAXIMUM-LEFT", row -> amounts(row.getValue().maximumLeft()))
        .print(rows, out);
  }
}
