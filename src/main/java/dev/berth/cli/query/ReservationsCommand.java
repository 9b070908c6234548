package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.model.PartitionSpec;
import dev.berth.web.wire.ReservationItem;
import java.io.PrintWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reservations",
    description = "List the reservations: what is booked, when, and what is used.")
public final class ReservationsCommand extends QueryCommand {
  @Mixin ClusterScoped scope;

  @Option(
      names = "--queue",
      converter = BareName.OfQueue.class,
      paramLabel = "NAME",
      description = "Only those that book this queue.")
  @Nullable String queue;

  @Option(
      names = "--phase",
      paramLabel = "PHASE",
      description = "Only those that are Accepted, Clearing, Open, Ended, Refused or Invalid.")
  @Nullable String phase;

  @Override
  JsonNode fetch() {
    return service.ask(
        berth -> berth.list(Route.to("reservations").with("queue", queue).with("phase", phase)));
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    printList(
        answer,
        ReservationItem.class,
        new Table<ReservationItem>()
            .column("NAME", ReservationItem::name)
            .column("QUEUE", ReservationItem::queue)
            .columnIf(
                Json.items(answer, ReservationItem.class).stream()
                    .anyMatch(it -> it.partition() != null),
                "PARTITION",
                it -> Objects.requireNonNullElse(it.partition(), PartitionSpec.DEFAULT))
            .column("PHASE", ReservationItem::phase)
            .column("OPENS", ReservationItem::opens)
            .column("CLOSES", ReservationItem::closes)
            .column("EVERY", ReservationItem::every)
            .column("BOOKED", it -> Text.amounts(it.booked()))
            .column("RUNNING", ReservationItem::runningPods)
            .column("WAITING", ReservationItem::waitingPods)
            .columnIf(output.isWide(), "USAGE", it -> Text.amounts(it.usage()))
            .columnIf(output.isWide(), "HELD", it -> Text.amounts(it.held())),
        "No reservations found.");
    Json.items(answer, ReservationItem.class).stream()
        .filter(it -> it.refusal() != null)
        .forEach(it -> note("Reservation %s is refused: %s".formatted(it.name(), it.refusal())));
    for (ReservationItem it : Json.items(answer, ReservationItem.class)) {
      noteInvalid(
          "reservation " + it.name(), it.problem(), !it.phase().equals(ReservationItem.INVALID));
    }
  }
}
