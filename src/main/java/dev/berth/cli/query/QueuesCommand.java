package dev.berth.cli.query;

import static dev.berth.cli.text.Text.amounts;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.web.wire.QueueItem;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "queues", description = "List the queues: guarantee, maximum, usage and borrowing.")
public final class QueuesCommand extends QueryCommand {
  @Mixin ClusterScoped scope;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Show where this namespace may submit, and the headroom there.")
  @Nullable String namespace;

  @Parameters(
      arity = "0..1",
      paramLabel = "QUEUE",
      converter = BareName.OfQueue.class,
      description = "Only this one, with its options, limits and users.")
  @Nullable String name;

  @Override
  JsonNode fetch() {
    if (namespace != null && !scope.allNamespaces) {
      require(!namespace.isBlank(), "--namespace needs a name");
      return new NamespaceAccess(namespace, name).fetch(service);
    }
    Route queues = name == null ? Route.to("queues") : Route.to("queues", name);
    return service.ask(berth -> name == null ? berth.list(queues) : berth.get(queues));
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    if (namespace != null && !scope.allNamespaces) {
      new NamespaceAccess(namespace, name).print(answer, out, this::note);
      return;
    }
    List<QueueItem> queues =
        name == null
            ? Json.items(answer, QueueItem.class)
            : List.of(Json.read(answer, QueueItem.class));
    printTable(queues, out);
    if (name != null) {
      if (isInForce(queues.get(0))) {
        QueueDetail.print(queues.get(0), out);
      }
      Integer hidden = queues.get(0).hiddenUsers();
      if (hidden != null && hidden > 0) {
        note("Users in namespaces that you may not see: " + hidden);
      }
    }
    for (QueueItem queue : queues) {
      noteInvalid("queue " + queue.name(), queue.problem(), isInForce(queue));
      queue.warnings().forEach(warning -> note("Warning: queue " + queue.name() + ": " + warning));
    }
  }

  private void printTable(List<QueueItem> queues, PrintWriter out) {
    QueueOutline outline = new QueueOutline(queues);
    List<QueueRow> rows =
        outline.rows().stream()
            .flatMap(queue -> QueueRow.of(queue, output.isWide() || name != null))
            .toList();
    new Table<QueueRow>()
        .column("NAME", row -> outline.indentedName(row.queue()))
        .columnIf(
            output.isWide() && queues.stream().anyMatch(queue -> queue.parent() != null),
            "PARENT",
            row -> row.queue().parent())
        .columnIf(
            queues.stream().anyMatch(queue -> queue.priority() != 0),
            "PRIORITY",
            row -> row.queue().priority())
        .columnIf(
            output.isWide()
                || queues.stream()
                    .anyMatch(queue -> queue.stoppedBy() != null || queue.problem() != null),
            "STATE",
            row -> stateOf(row.queue()))
        .columnIf(rows.size() > queues.size(), "PARTITION", row -> row.share().partition())
        .column("RUNNING", row -> row.share().runningPods())
        .column("WAITING", row -> row.share().waitingPods())
        .columnIf(output.isWide(), "ENTITLED-WAITING", row -> row.share().entitledWaitingPods())
        .column("GUARANTEE", row -> amounts(row.share().guarantee()))
        .column("MAXIMUM", row -> amounts(row.share().maximum()))
        .columnIf(
            queues.stream().anyMatch(queue -> queue.limits().maxRuntime() != null),
            "MAX-RUNTIME",
            row -> row.queue().limits().maxRuntime())
        .column("USAGE", row -> amounts(row.share().usage()))
        .column("BORROWING", row -> amounts(row.share().borrowing()))
        .columnIf(
            queues.stream().anyMatch(queue -> queue.credit() != null),
            "CREDIT",
            row -> QueueRow.credit(row.share().credit()))
        .columnIf(
            rows.stream().anyMatch(row -> !row.share().guests().isEmpty()),
            "AS-GUEST",
            row -> amounts(row.share().guests()))
        .columnIf(
            output.isWide() || (name != null && rows.size() > 1),
            "WAITING-FOR",
            row -> amounts(row.share().waiting()))
        .print(rows, out);
  }

  private static String stateOf(QueueItem queue) {
    return queue.state() + (queue.problem() != null && isInForce(queue) ? ",Invalid" : "");
  }

  private static boolean isInForce(QueueItem queue) {
    return !queue.state().equals("Invalid");
  }
}
