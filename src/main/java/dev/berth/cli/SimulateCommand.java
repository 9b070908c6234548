package dev.berth.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.cli.text.OutputOptions;
import dev.berth.cli.text.ProgressBar;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.kube.specs.Capacities;
import dev.berth.replay.Clockwork;
import dev.berth.replay.Comparison;
import dev.berth.replay.Configuration;
import dev.berth.replay.Figures;
import dev.berth.replay.Fleet;
import dev.berth.replay.Page;
import dev.berth.replay.Summary;
import dev.berth.replay.Trace;
import dev.berth.replay.Words;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "simulate",
    description =
        "Replay a trace of jobs under one or more configurations, and compare them. Offline.")
final class SimulateCommand implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin OutputOptions output = new OutputOptions();

  @Parameters(paramLabel = "TRACE", description = "A CSV file of jobs.")
  Path trace = Path.of("");

  @Option(
      names = {"-f", "--config"},
      paramLabel = "FILE",
      description =
          "Queues and a policy, as a file or a directory. Repeat it to compare several (default:"
              + " guarantees in proportion to the trace's work).")
  List<Path> configurations = new ArrayList<>();

  @Option(
      names = "--no-baselines",
      description = "Leave out fixed quotas and first come, first served.")
  boolean noBaselines;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "How many like nodes (default: as many as the trace keeps up to 80%% busy).")
  @Nullable Integer nodes;

  @Option(
      names = "--node-size",
      split = ",",
      paramLabel = "RESOURCE=QUANTITY",
      description = "Replaces amounts of cpu=128,memory=1Ti,nvidia.com/gpu=8.")
  Map<String, String> nodeSize = new LinkedHashMap<>();

  @Option(
      names = "--node-list",
      paramLabel = "FILE",
      description = "A CSV file of nodes, in place of like ones.")
  @Nullable Path nodeList;

  @Option(
      names = "--rack-size",
      paramLabel = "N",
      description = "Nodes in a constructed rack (default: 16).")
  int rackSize = 16;

  @Option(
      names = "--step-seconds",
      paramLabel = "N",
      converter = Seconds.class,
      description =
          "The clock's step. A longer one is faster (default: the trace's own, up to 60).")
  @Nullable Integer stepSeconds;

  @Option(
      names = "--checkpoint-seconds",
      paramLabel = "N",
      converter = Seconds.class,
      description = "How often a job saves its work, such as 600, 30m or 1d (default: never).")
  @Nullable Integer checkpointSeconds;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a report with plots.")
  @Nullable Path html;

  @Override
  public Integer call() throws IOException {
    checkOptions();
    Trace jobs = Trace.read(trace);
    Fleet fleet =
        nodeList != null
            ? Fleet.read(nodeList, rackSize)
            : Fleet.uniform(jobs, nodes, nodeSizeInUnits(), rackSize);
    List<Configuration> compared =
        configurations.isEmpty()
            ? List.of(Configuration.byWork(jobs))
            : configurations.stream().map(file -> Configuration.read(file, jobs)).toList();
    if (compared.stream().map(Configuration::name).distinct().count() < compared.size()) {
      throw usage("Each --config needs a file name of its own, which names it in the report");
    }
    Clockwork clockwork =
        new Clockwork(
            stepSeconds != null ? stepSeconds : jobs.resolutionSeconds(),
            checkpointSeconds != null ? checkpointSeconds : 0);
    Comparison comparison =
        Comparison.of(
            jobs,
            fleet,
            compared,
            !noBaselines,
            clockwork,
            new ProgressBar(command.commandLine().getErr(), Ansi.AUTO.enabled()));

    PrintWriter out = command.commandLine().getOut();
    if (output.isJson()) {
      OutputOptions.printJson(new ObjectMapper().valueToTree(comparison), out);
    } else {
      print(comparison, out);
    }
    if (html != null) {
      Files.writeString(html, Page.of(comparison));
    }
    return ExitCode.OK;
  }

  private void checkOptions() throws IOException {
    checkRange("--nodes", nodes, Fleet.MOST_NODES);
    checkRange("--rack-size", rackSize, Fleet.MOST_NODES);
    checkRange("--step-seconds", stepSeconds, 3_600);
    checkRange("--checkpoint-seconds", checkpointSeconds, Integer.MAX_VALUE);
    if (nodeList != null && (nodes != null || !nodeSize.isEmpty())) {
      throw usage("--node-list cannot go with --nodes or --node-size");
    }
    if (html == null) {
      return;
    }
    Path directory = html.toAbsolutePath().getParent();
    if (directory == null
        || Files.isDirectory(html)
        || !Files.isDirectory(directory)
        || !Files.isWritable(Files.exists(html) ? html : directory)) {
      throw usage("--html " + html + " is not a file that can be written");
    }
    for (Path input :
        Stream.concat(Stream.of(trace, nodeList), configurations.stream())
            .filter(Objects::nonNull)
            .toList()) {
      if (Files.exists(html) && Files.exists(input) && Files.isSameFile(html, input)) {
        throw usage("--html would overwrite " + input);
      }
    }
  }

  private void checkRange(String option, @Nullable Integer value, int most) {
    if (value != null && (value < 1 || value > most)) {
      throw usage("%s must be from 1 to %d, not %d".formatted(option, most, value));
    }
  }

  private Map<String, Long> nodeSizeInUnits() {
    try {
      Map<String, Long> size = Capacities.parse(nodeSize);
      Fleet.checkSize(size.keySet());
      return size;
    } catch (IllegalArgumentException invalid) {
      throw usage("--node-size: " + invalid.getMessage());
    }
  }

  private ParameterException usage(String message) {
    return new ParameterException(command.commandLine(), message);
  }

  private void print(Comparison comparison, PrintWriter out) {
    out.println(Text.printable(comparison.headline()));
    out.println();
    Table<Figures> summary = new Table<>();
    Summary.COLUMNS.forEach(
        column ->
            summary.column(
                column.heading().toUpperCase(Locale.ROOT).replace(' ', '-'), column.cell()::apply));
    summary.print(comparison.results(), out);
    for (Figures figures : output.isWide() ? comparison.results() : List.<Figures>of()) {
      out.printf("%n%s:%n", Text.printable(figures.name()));
      withWaits(
              new Table<Figures.OfQueue>()
                  .column("QUEUE", Figures.OfQueue::name)
                  .column("GUARANTEE", Figures.OfQueue::guarantee),
              Figures.OfQueue::waits)
          .column("BELOW-GUARANTEE", it -> Words.percent(it.belowGuarantee()))
          .column("EVICTIONS", Figures.OfQueue::evictions)
          .column("WORK-LOST", it -> Words.percent(it.lostWork()))
          .column("IN-USE", it -> Words.percent(it.utilization()))
          .print(figures.queues(), out);
      out.println();
      withWaits(
              new Table<Figures.OfSize>().column("SIZE-UP-TO", Figures.OfSize::upTo),
              Figures.OfSize::waits)
          .print(figures.sizes(), out);
    }
    out.println();
    comparison.notes().forEach(note -> out.println(Text.printable(note)));
    out.flush();
  }

  private static <T> Table<T> withWaits(Table<T> table, Function<T, Figures.Waits> waits) {
    return table
        .column("JOBS", it -> waits.apply(it).jobs())
        .column("MEAN-WAIT", it -> Words.meanWait(waits.apply(it)))
        .column("P95-WAIT", it -> Words.p95Wait(waits.apply(it)))
        .column("NEVER-RAN", it -> waits.apply(it).neverFinished());
  }
}
