package dev.berth.cli.query;

import static java.util.stream.Collectors.joining;

import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.decision.Advice;
import dev.berth.web.wire.ReservationItem;
import dev.berth.web.wire.WhatIfAnswer;
import dev.berth.web.wire.WhatIfAnswer.Affected;
import dev.berth.web.wire.WhatIfAnswer.Eviction;
import dev.berth.web.wire.WhatIfAnswer.Figures;
import dev.berth.web.wire.WhatIfAnswer.QueueChange;
import dev.berth.web.wire.WhatIfAnswer.Seat;
import dev.berth.web.wire.WhatIfAnswer.Submitted;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** A what-if's answer for people: a sentence for each workload, then the tables. */
final class WhatIfReport {
  private static final int NODES_SHOWN = 6;
  private static final int ROWS_SHOWN = 20;

  private final WhatIfAnswer answer;
  private final boolean wide;
  private final PrintWriter out;

  WhatIfReport(WhatIfAnswer answer, boolean wide, PrintWriter out) {
    this.answer = answer;
    this.wide = wide;
    this.out = out;
  }

  void print() {
    answer.workloads().forEach(this::print);
    for (ReservationItem it : answer.reservations()) {
      say(
          "Reservation %s would be %s."
              .formatted(
                  it.name(),
                  it.refusal() != null
                      ? "refused: " + it.refusal()
                      : it.opens() == null ? "over" : "accepted"));
    }
    int victims = answer.evictions().size();
    say(
        victims == 0
            ? "Nothing would be evicted for it."
            : count(victims, "pod") + " would be evicted.");
    if (answer.workloads().isEmpty() && answer.affected().isEmpty()) {
      say("No workload would gain or lose a pod.");
    }
    print(
        answer.evictions(),
        new Table<Eviction>()
            .column("NAMESPACE", Eviction::namespace)
            .column("VICTIM", Eviction::pod)
            .column("QUEUE", Eviction::queue)
            .column("NODE", Eviction::node)
            .column("AFTER", it -> duration(it.afterSeconds()))
            .column("REASON", Eviction::reason)
            .column("FOR", Eviction::asker)
            .column("MOVES-TO", Eviction::movesTo));
    print(
        answer.affected(),
        new Table<Affected>()
            .column("NAMESPACE", Affected::namespace)
            .column("WORKLOAD", Affected::name)
            .column("QUEUE", Affected::queue)
            .column("RUNNING", it -> signed(it.runningPodsChange()))
            .column("EVICTIONS", it -> signed(it.evictionsChange())));
    print(
        answer.queues(),
        new Table<QueueChange>()
            .column("QUEUE", it -> it.name() + (it.without() == null ? " (new)" : ""))
            .columnIf(
                answer.queues().stream().anyMatch(it -> it.partition() != null),
                "PARTITION",
                QueueChange::partition)
            .column("RUNNING", it -> change(it, figures -> "" + figures.runningPods()))
            .column("WAITING", it -> change(it, figures -> "" + figures.waitingPods()))
            .column("GUARANTEE", it -> change(it, figures -> Text.amounts(figures.guarantee())))
            .column("MAXIMUM", it -> change(it, figures -> Text.amounts(figures.maximum())))
            .column("USAGE", it -> change(it, figures -> Text.amounts(figures.usage())))
            .columnIf(
                answer.queues().stream().anyMatch(it -> it.with().credit() != null),
                "CREDIT",
                it -> change(it, figures -> QueueRow.credit(figures.credit()))));
    for (QueueChange queue : answer.queues()) {
      queue.warnings().forEach(warning -> say("Warning: queue " + queue.name() + ": " + warning));
    }
    printWarnings();
  }

  private void printWarnings() {
    List<WhatIfAnswer.Warning> warnings = answer.warnings();
    int shown = wide ? warnings.size() : Math.min(warnings.size(), ROWS_SHOWN);
    for (WhatIfAnswer.Warning it : warnings.subList(0, shown)) {
      String name =
          it.namespace() == null ? it.kind() + " " + it.name() : it.namespace() + "/" + it.name();
      say("Warning: %s: %s (%s)".formatted(name, it.message(), it.reason()));
    }
    if (shown < warnings.size()) {
      say("and %s, which -o wide shows".formatted(count(warnings.size() - shown, "more warning")));
    }
  }

  private void print(Submitted workload) {
    say(
        "%s %s/%s %s."
            .formatted(workload.kind(), workload.namespace(), workload.name(), verdict(workload)));
    if (!workload.nodes().isEmpty()) {
      say("  Nodes: " + nodes(workload.nodes()));
      printPartitions(workload.nodes());
    }
    if (workload.keptPods() > 0 || workload.deletedPods() > 0) {
      say(
          "  It exists: %s would stay, and %d would be deleted."
              .formatted(count(workload.keptPods(), "pod"), workload.deletedPods()));
    }
    if (workload.keptPods() > 0 && Set.of("Deployment", "StatefulSet").contains(workload.kind())) {
      say("  Images and commands are not compared. A new one would replace those that stay.");
    }
    if (workload.summary() != null) {
      say("  %s: %s".formatted(workload.reason(), workload.summary()));
    }
    if (workload.remedy() != null) {
      say("  " + Advice.unchecked(workload.remedy()).line());
    }
    if (workload.expectedStartNote() != null) {
      say("  " + StartText.line(workload.expectedStart(), workload.expectedStartNote()));
    }
  }

  private void printPartitions(List<Seat> seats) {
    Map<String, Integer> pods = new TreeMap<>();
    for (Seat seat : seats) {
      if (seat.partition() != null) {
        pods.merge(seat.partition(), seat.pods(), Integer::sum);
      }
    }
    if (!pods.isEmpty()) {
      say(
          "  Partitions: "
              + pods.entrySet().stream()
                  .map(it -> "%s (%s)".formatted(it.getKey(), count(it.getValue(), "pod")))
                  .collect(joining(", ")));
    }
  }

  private static String verdict(Submitted workload) {
    Long after = workload.afterSeconds();
    String when = after == null ? "" : after < 2 ? " at once" : " within " + duration(after);
    String pods = count(workload.pods(), "pod");
    String queue = workload.queue() == null ? "" : " in queue " + workload.queue();
    return switch (workload.outcome()) {
      case "Starts" -> "would run %s%s%s".formatted(pods, queue, when);
      case "PartlyStarts" ->
          "would run only %d of %s%s%s".formatted(workload.runningPods(), pods, queue, when);
      case "Waits" -> "would wait%s, with none of %s running".formatted(queue, pods);
      case "Unchanged" -> "would go on as it is";
      case "NoPods" -> "would have no pods";
      case "Unmanaged" ->
          "would not be managed by Berth, because of its schedulerName or its namespace";
      default -> workload.outcome();
    };
  }

  private String nodes(List<Seat> seats) {
    int shown = wide ? seats.size() : Math.min(seats.size(), NODES_SHOWN);
    List<String> racks =
        seats.stream().map(Seat::rack).filter(Objects::nonNull).distinct().toList();
    return seats.subList(0, shown).stream()
            .map(seat -> seat.node() + (seat.pods() > 1 ? " (" + seat.pods() + " pods)" : ""))
            .collect(joining(", "))
        + (shown < seats.size() ? " and " + (seats.size() - shown) + " more" : "")
        + (racks.isEmpty()
            ? ""
            : racks.size() == 1 ? ", in rack " + racks.get(0) : ", in " + racks.size() + " racks");
  }

  private <T> void print(List<T> rows, Table<T> table) {
    if (rows.isEmpty()) {
      return;
    }
    int shown = wide ? rows.size() : Math.min(rows.size(), ROWS_SHOWN);
    out.println();
    table.print(rows.subList(0, shown), out);
    if (shown < rows.size()) {
      say("and %d more, which -o wide shows".formatted(rows.size() - shown));
    }
  }

  private static String change(QueueChange queue, Function<Figures, String> figure) {
    String with = figure.apply(queue.with());
    String without = queue.without() == null ? with : figure.apply(queue.without());
    return with.equals(without) ? with : orNone(without) + " -> " + orNone(with);
  }

  private static String orNone(String figure) {
    return figure.isEmpty() ? "none" : figure;
  }

  private static String signed(int change) {
    return change > 0 ? "+" + change : "" + change;
  }

  private static String duration(long seconds) {
    return seconds < 60
        ? seconds + "s"
        : seconds / 60 + "m" + (seconds % 60 == 0 ? "" : seconds % 60 + "s");
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private void say(String line) {
    out.println(Text.printable(line));
  }
}
