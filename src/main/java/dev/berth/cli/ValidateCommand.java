package dev.berth.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.cli.query.ManifestOptions;
import dev.berth.cli.text.OutputOptions;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.queue.Outline;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.proposal.TreeCheck;
import dev.berth.kube.specs.Capacities;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "validate",
    description = "Judge Berth's resources as the service would, and print the tree. Offline.")
final class ValidateCommand implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin ManifestOptions files = new ManifestOptions();
  @Mixin OutputOptions output = new OutputOptions();

  @Option(
      names = "--capacity",
      split = ",",
      paramLabel = "RESOURCE=QUANTITY",
      description = "Show shares as quantities of such a cluster, as in cpu=200,memory=1Ti.")
  Map<String, String> capacity = new LinkedHashMap<>();

  @Override
  public Integer call() {
    Map<String, Long> units = capacityInUnits();
    TreeCheck check = check(units);
    List<Outline.Row> rows = Outline.of(check.inForce(), units);
    Map<String, List<Outline.Row>> partitions = Outline.ofPartitions(check.inForce());
    PrintWriter out = command.commandLine().getOut();
    if (output.isJson()) {
      ObjectMapper json = new ObjectMapper();
      OutputOptions.printJson(
          json.createObjectNode()
              .put("valid", check.problems().isEmpty())
              .putPOJO("problems", check.problems())
              .putPOJO("notes", check.notes())
              .putPOJO("queues", rows)
              .putPOJO("partitions", partitions),
          out);
    } else if (!rows.isEmpty()) {
      print(rows, out);
      partitions.forEach(
          (name, shares) -> {
            out.printf("%nIn partition %s:%n", name);
            print(shares, out);
          });
    }
    out.flush();
    PrintWriter err = command.commandLine().getErr();
    check.notes().forEach(note -> err.println("Note: " + Text.printable(note)));
    check.problems().forEach(problem -> err.println(Text.printable(problem)));
    err.flush();
    return check.problems().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** A file that cannot be read is a problem like any other, and leaves no tree to judge. */
  private TreeCheck check(Map<String, Long> units) {
    List<Manifest> manifests;
    try {
      manifests = files.read();
    } catch (InvalidManifest unreadable) {
      return new TreeCheck(
          List.of(), Map.of(), List.of(String.valueOf(unreadable.getMessage())), List.of());
    }
    return TreeCheck.ofWholeTree(manifests)
        .withSpelling(manifests, units.keySet())
        .withBookings(units, Instant.now());
  }

  private static void print(List<Outline.Row> rows, PrintWriter out) {
    new Table<Outline.Row>()
        .column("QUEUE", row -> "  ".repeat(row.depth()) + row.name())
        .column("GUARANTEE", row -> Text.amounts(row.guarantee()))
        .column("MAX", row -> Text.amounts(row.max()))
        .columnIf(
            rows.stream().anyMatch(row -> row.maxRuntime() != null),
            "MAX-RUNTIME",
            Outline.Row::maxRuntime)
        .print(rows, out);
  }

  private Map<String, Long> capacityInUnits() {
    try {
      return Capacities.parse(capacity);
    } catch (IllegalArgumentException invalid) {
      throw new ParameterException(command.commandLine(), invalid.getMessage(), invalid);
    }
  }
}
