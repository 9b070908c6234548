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
    QueueOutline outline = new QueueOutline(queues);
    new Table<QueueItem>()
        .column("NAME", outline::indentedName)
        .columnIf(
            output.isWide() && queues.stream().anyMatch(queue -> queue.parent() != null),
            "PARENT",
            QueueItem::parent)
        .columnIf(
            queues.stream().anyMatch(queue -> queue.priority() != 0),
            "PRIORITY",
            QueueItem::priority)
        .columnIf(
            output.isWide()
                || queues.stream()
                    .anyMatch(queue -> queue.stoppedBy() != null || queue.problem() != null),
            "STATE",
            queue ->
                queue.state() + (queue.problem() != null && isInForce(queue) ? ",Invalid" : ""))
        .column("RUNNING", QueueItem::runningPods)
        .column("WAITING", QueueItem::waitingPods)
        .columnIf(output.isWide(), "ENTITLED-WAITING", QueueItem::entitledWaitingPods)
        .column("GUARANTEE", queue -> amounts(queue.guarantee()))
        .column("MAXIMUM", queue -> amounts(queue.maximum()))
        .column("USAGE", queue -> amounts(queue.usage()))
        .column("BORROWING", queue -> amounts(queue.borrowing()))
        .columnIf(output.isWide(), "WAITING-FOR", queue -> amounts(queue.waiting()))
        .print(outline.rows(), out);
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

  private static boolean isInForce(QueueItem queue) {
    return !queue.state().equals("Invalid");
  }
}
