package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.web.wire.Status;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Show the leader, its watches, its last decisions and counts.")
public final class StatusCommand extends QueryCommand {
  @Override
  JsonNode fetch() {
    return service.ask(berth -> berth.get(Route.to("status")));
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    Status status = Json.read(answer, Status.class);
    List<List<String>> facts = new ArrayList<>();
    facts.add(List.of("Version:", status.version()));
    facts.add(List.of("Leader:", leader(status.leader())));
    facts.add(List.of("Ready:", status.ready() ? "yes" : "no, it is still reading the cluster"));
    if (status.mode() != null) {
      facts.add(List.of("Eviction mode:", status.mode()));
    }
    if (status.counts() != null) {
      facts.addAll(work(status, status.counts()));
    }
    Table.align(facts, out);
    if (!status.watches().isEmpty()) {
      out.println();
      new Table<Status.Watch>()
          .column("WATCH", Status.Watch::kind)
          .column(
              "LAST-HEARD", watch -> String.format(Locale.ROOT, "%.1fs ago", watch.lagSeconds()))
          .column("CURRENT", Status.Watch::current)
          .print(status.watches(), out);
    }
    noteInvalid("the SchedulingPolicy", status.policyProblem(), false);
    if (status.recordProblems() != null) {
      status.recordProblems().forEach(problem -> note("Warning: " + problem));
    }
  }

  private static List<List<String>> work(Status status, Status.Counts counts) {
    return List.of(
        List.of("Nodes:", Integer.toString(counts.nodes())),
        List.of(
            "Capacity:", status.capacity().isEmpty() ? "none" : Text.amounts(status.capacity())),
        List.of("Queues:", Integer.toString(counts.queues())),
        List.of(
            "Pods:",
            "%s running, %s waiting, of which %s with a hold"
                .formatted(counts.runningPods(), counts.waitingPods(), counts.heldPods())),
        List.of("Placements:", counts.placements() + last(status.lastPlacement())),
        List.of("Holds:", counts.holds() + last(status.lastHold())),
        List.of("Evictions:", counts.evictions() + last(status.lastEviction())));
  }

  private static String leader(Status.Leader leader) {
    if (leader.identity() == null) {
      return leader.self() ? "this one, which runs alone" : "unknown (a standby answered)";
    }
    return leader.identity() + (leader.self() ? "" : " (a standby answered)");
  }

  private static String last(Status.@Nullable Last last) {
    if (last == null) {
      return "";
    }
    return ", the last %s ago: %s of queue %s%s"
        .formatted(
            Text.age(last.at()),
            last.pod() == null ? "a pod" : last.namespace() + "/" + last.pod(),
            last.queue(),
            last.node() == null ? "" : " on " + last.node());
  }
}
