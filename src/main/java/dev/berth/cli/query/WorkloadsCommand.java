package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.web.wire.WorkloadItem;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "workloads", description = "List workloads in rank order: the first starts first.")
public final class WorkloadsCommand extends QueryCommand {
  enum State {
    Running,
    Waiting,
    Partial,
    Evicting
  }

  @Mixin NamespaceOptions namespace;

  @Option(
      names = "--queue",
      converter = BareName.OfQueue.class,
      paramLabel = "NAME",
      description = "Only those of this queue.")
  @Nullable String queue;

  @Option(names = "--state", paramLabel = "STATE", description = "One of ${COMPLETION-CANDIDATES}.")
  @Nullable State state;

  @Override
  JsonNode fetch() {
    Route route =
        Route.to("workloads")
            .with("namespace", namespace.resolve(service))
            .with("queue", queue)
            .with("state", state);
    return service.ask(berth -> berth.list(route));
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    boolean wide = output.isWide();
    boolean anyWaits = answer.findParent("expectedStartNote") != null;
    boolean limited = answer.findParent("maxRuntime") != null;
    Table<WorkloadItem> table =
        new Table<WorkloadItem>()
            .column("RANK", WorkloadsCommand::ranks)
            .columnIf(namespace.all, "NAMESPACE", WorkloadItem::namespace)
            .column("NAME", WorkloadItem::name)
            .columnIf(wide, "KIND", WorkloadItem::kind)
            .column("QUEUE", WorkloadItem::queue)
            .column("STATE", WorkloadItem::state)
            .column("RUNNING", it -> it.runningPods() + "/" + pods(it))
            .columnIf(wide, "GANG", WorkloadItem::minPods)
            .column("PRIORITY", WorkloadItem::priority)
            .column("SCORE", WorkloadsCommand::score)
            .column("ENTITLED", WorkloadsCommand::entitlement)
            .column("AGE", it -> Text.age(it.createdAt()))
            .columnIf(limited, "MAX-RUNTIME", WorkloadItem::maxRuntime)
            .columnIf(limited, "TIME-LEFT", WorkloadsCommand::timeLeft)
            .column("REASON", WorkloadItem::reason)
            .columnIf(wide, "POD", WorkloadItem::pod)
            .columnIf(wide, "REQUESTS", it -> Text.amounts(it.requests()))
            .columnIf(anyWaits, "STARTS-IN", WorkloadsCommand::startsIn)
            .columnIf(anyWaits, "WAITS-FOR", WorkloadItem::waitsFor);
    printList(
        answer, WorkloadItem.class, table, "No workloads found" + namespace.where(service) + ".");
  }

  private static @Nullable String timeLeft(WorkloadItem workload) {
    String left = workload.endsAt() == null ? null : StartText.waitFor(workload.endsAt());
    return "now".equals(left) ? "0s" : left;
  }

  private static @Nullable Object ranks(WorkloadItem workload) {
    return workload.lastRank() == null || workload.lastRank().equals(workload.rank())
        ? workload.rank()
        : workload.rank() + "-" + workload.lastRank();
  }

  private static @Nullable String startsIn(WorkloadItem workload) {
    if (workload.expectedStart() != null) {
      return StartText.waitFor(workload.expectedStart());
    }
    return workload.expectedStartNote() == null ? null : "unknown";
  }

  private static @Nullable String score(WorkloadItem workload) {
    return workload.score() == null ? null : String.format(Locale.ROOT, "%.3f", workload.score());
  }

  private static Object entitlement(WorkloadItem workload) {
    return workload.entitled() || workload.entitledPods() == 0
        ? workload.entitled()
        : workload.entitledPods() + "/" + pods(workload);
  }

  private static int pods(WorkloadItem workload) {
    return workload.runningPods() + workload.waitingPods();
  }
}
