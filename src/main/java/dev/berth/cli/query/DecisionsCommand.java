package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.lookup.Subject;
import dev.berth.web.wire.DecisionItem;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "decisions",
    description =
        "List decisions by pod, workload, queue or node, newest first, or show one whole.")
public final class DecisionsCommand extends QueryCommand {
  enum Outcome {
    Placed,
    Waiting,
    Evicting,
    Evicted,
    WouldEvict,
    WouldBeEvicted,
    Warned
  }

  @Mixin NamespaceOptions namespace;

  @Parameters(arity = "0..1", paramLabel = "ID", description = "Show this one, with its tree.")
  @Nullable Long id;

  @Option(
      names = "--pod",
      paramLabel = "NAME",
      description = "Only those about this pod: NAME, pod/NAME or NAMESPACE/NAME.")
  @Nullable String pod;

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      description = "Only those about this workload: NAME, KIND/NAME or NAMESPACE/NAME.")
  @Nullable String workload;

  @Option(
      names = "--queue",
      converter = BareName.OfQueue.class,
      paramLabel = "NAME",
      description = "Only this queue's, in any namespace.")
  @Nullable String queue;

  @Option(
      names = "--node",
      converter = BareName.OfNode.class,
      paramLabel = "NAME",
      description = "Only this node's, in any namespace.")
  @Nullable String node;

  @Option(
      names = "--outcome",
      paramLabel = "OUTCOME",
      description = "One of ${COMPLETION-CANDIDATES}.")
  @Nullable Outcome outcome;

  @Option(names = "--limit", paramLabel = "COUNT", description = "At most so many (default: 50).")
  int limit = 50;

  @Override
  JsonNode fetch() {
    if (id != null) {
      require(
          Stream.of(pod, workload, queue, node, outcome).allMatch(Objects::isNull),
          "give either the ID of a decision or filters");
      Route route = Route.to("decisions", id.toString());
      return service.ask(berth -> berth.get(route));
    }
    require(limit > 0, "--limit must be 1 or more, not " + limit);
    if (pod != null) {
      Subject named = narrowTo(pod);
      require(
          named.mayBeAPod(),
          "--pod takes a pod, and %s is a %s. Use --workload, or give a namespace with -n"
              .formatted(pod, named.kind()));
      pod = named.name();
    }
    if (workload != null) {
      workload = narrowTo(workload).name();
    }
    // Queues and nodes belong to no namespace, whereas the name of a pod or workload needs one.
    namespace.all |=
        namespace.given == null
            && pod == null
            && workload == null
            && (queue != null || node != null);
    Route route =
        Route.to("decisions")
            .with("namespace", namespace.resolve(service))
            .with("pod", pod)
            .with("workload", workload)
            .with("queue", queue)
            .with("node", node)
            .with("outcome", outcome);
    return service.ask(berth -> berth.list(route, limit));
  }

  /** A namespace in the name goes ahead of {@code -n} and {@code -A}. */
  private Subject narrowTo(String typed) {
    Subject named = readings(typed, "").get(0);
    if (!named.namespace().isEmpty()) {
      namespace.given = named.namespace();
      namespace.all = false;
    }
    return named;
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    if (id != null) {
      new Explanation(out).print(Json.read(answer, DecisionItem.class));
      return;
    }
    Table<DecisionItem> table =
        new Table<DecisionItem>()
            .column("ID", DecisionItem::id)
            .column("AGE", it -> Text.age(it.at()))
            .columnIf(namespace.all, "NAMESPACE", DecisionItem::namespace)
            .column("POD", DecisionItem::pod)
            .columnIf(output.isWide(), "WORKLOAD", DecisionItem::workload)
            .column("QUEUE", DecisionItem::queue)
            .column("OUTCOME", DecisionItem::outcome)
            .column("REASON", DecisionItem::reason)
            .column("NODE", DecisionItem::node)
            .column("COUNTERPART", DecisionItem::counterpart)
            .columnIf(output.isWide(), "MESSAGE", DecisionItem::message);
    printList(
        answer, DecisionItem.class, table, "No decisions found" + namespace.where(service) + ".");
  }

  @Override
  int conclude(JsonNode answer) {
    long total = answer.path("total").asLong();
    if (total > limit && !output.isJson()) {
      note("These are the newest %s of %s. Use --limit for more.".formatted(limit, total));
    }
    return ExitCode.OK;
  }
}
