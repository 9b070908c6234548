package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.Route;
import dev.berth.cli.client.ServiceOptions;
import dev.berth.cli.text.OutputOptions;
import dev.berth.cli.text.Text;
import dev.berth.cli.usage.UsageCsv;
import dev.berth.cli.usage.UsageTables;
import dev.berth.web.usage.Periods;
import dev.berth.web.wire.UsageAnswer;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "usage",
    description = "Say who used what: resource-hours by queue, namespace or partition.")
public final class UsageCommand implements Callable<Integer> {
  enum By {
    queue,
    namespace,
    partition
  }

  enum Format {
    table,
    wide,
    json,
    csv
  }

  static final class Months implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("last", "this").iterator();
    }
  }

  @Spec CommandSpec command;
  @Mixin ServiceOptions service;
  @Mixin ClusterScoped scope;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "The start: a time ago such as 30d, a date such as 2026-12-01, or a time (default: 7d"
              + " before the end).")
  @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description =
          "The end, in the same forms. A date is its first moment, in UTC (default: now).")
  @Nullable String until;

  @Option(
      names = "--month",
      paramLabel = "MONTH",
      completionCandidates = Months.class,
      description = "A whole month: last, this, or one such as 2026-12.")
  @Nullable String month;

  @Option(
      names = "--by",
      paramLabel = "KIND",
      description = "One of ${COMPLETION-CANDIDATES} (default: queue).")
  By by = By.queue;

  @Option(
      names = "--resource",
      paramLabel = "NAME",
      description = "Only this one, such as cpu, nvidia.com/gpu or just gpu.")
  @Nullable String resource;

  @Option(
      names = "--queue",
      converter = BareName.OfQueue.class,
      paramLabel = "NAME",
      description = "Only this queue, and those that were under it.")
  @Nullable String queue;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Only this namespace (default: every one that you may see).")
  @Nullable String namespace;

  @Option(
      names = "--partition",
      converter = BareName.OfPartition.class,
      paramLabel = "NAME",
      description = "Only this partition.")
  @Nullable String partition;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "One of ${COMPLETION-CANDIDATES} (default: table).")
  Format format = Format.table;

  @Override
  public Integer call() throws IOException {
    JsonNode json = fetch();
    UsageAnswer answer = Json.read(json, UsageAnswer.class);
    PrintWriter out = command.commandLine().getOut();
    switch (format) {
      case json -> OutputOptions.printJson(json, out);
      case csv -> UsageCsv.print(answer, out);
      case table, wide -> new UsageTables(format == Format.wide, out).print(answer);
    }
    out.flush();
    if (format != Format.json) {
      addNotes(answer);
    }
    return ExitCode.OK;
  }

  /** The service reads the period again, by its own clock. */
  private JsonNode fetch() {
    try {
      new Periods(Instant.now(), "--").read(since, until, month);
    } catch (IllegalArgumentException wrong) {
      throw new ParameterException(command.commandLine(), wrong.getMessage(), wrong);
    }
    Route route =
        Route.to("usage")
            .with("since", since)
            .with("until", until)
            .with("month", month)
            .with("by", by)
            .with("resource", resource)
            .with("queue", queue)
            .with("namespace", scope.allNamespaces ? null : namespace)
            .with("partition", partition);
    return service.ask(berth -> berth.get(route));
  }

  private void addNotes(UsageAnswer answer) {
    if (answer.resources().isEmpty() && UsageTables.hasMeasuredTime(answer)) {
      boolean filtered =
          resource != null || queue != null || namespace != null || partition != null;
      note(
          filtered
              ? "No usage matches in the time that was measured. Check the names."
              : "No usage found in the time that was measured.");
    }
    if (answer.partial() && namespace == null) {
      note("These are the hours of the namespaces in which you may list pods.");
    }
    if (format == Format.csv && !answer.gaps().isEmpty()) {
      note("Warning: some of the period was not measured. The rows of kind gap say when.");
    }
    answer.warnings().forEach(warning -> note("Warning: " + warning));
  }

  private void note(String text) {
    command.commandLine().getErr().println(Text.printable(text));
  }
}
