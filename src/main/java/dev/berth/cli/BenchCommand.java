package dev.berth.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.bench.Bench;
import dev.berth.bench.Result;
import dev.berth.bench.Scenario;
import dev.berth.bench.Settings;
import dev.berth.cli.text.OutputOptions;
import dev.berth.sandbox.Programs;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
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
    name = "bench",
    description = "Compare Berth with the stock scheduler, on a control plane on this machine.")
final class BenchCommand implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin OutputOptions output = new OutputOptions();

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "Fake nodes, in racks of 40 (default: 5000).")
  int nodes = 5_000;

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "Jobs of 16 pods in each burst (default: one for 50 nodes).")
  @Nullable Integer jobs;

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Bursts for each contender, after a warm-up (default: 3).")
  int repeats = 3;

  @Option(
      names = "--backlog",
      paramLabel = "N",
      description = "Waiting pods in the scenarios backlog and crowded (default: 4800).")
  int backlog = 4_800;

  @Option(
      names = "--scenarios",
      split = ",",
      paramLabel = "NAME",
      description =
          "Any of empty, interleaved, fragmented, devices, backlog, crowded, costly and reclaim (default: empty).")
  Set<Scenario> scenarios = EnumSet.of(Scenario.EMPTY);

  @Option(
      names = "--bare",
      description = "Create bare pods, with no controller, kubelet or webhook, in place of Jobs.")
  boolean bare;

  @Override
  public Integer call() throws Programs.UnavailableException {
    Settings settings = settings();
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    List<Result> all = new ArrayList<>();
    Bench.run(
        Programs.find(err::println),
        settings,
        err::println,
        results -> {
          all.addAll(results);
          if (!output.isJson()) {
            BenchTables.print(results, out);
          }
        });
    if (output.isJson()) {
      OutputOptions.printJson(
          new ObjectMapper()
              .createObjectNode()
              .put("nodes", settings.nodes())
              .put("cores", Runtime.getRuntime().availableProcessors())
              .putPOJO("results", all),
          out);
    }
    return ExitCode.OK;
  }

  private Settings settings() {
    try {
      return new Settings(
          nodes, jobs != null ? jobs : Math.max(1, nodes / 50), repeats, backlog, scenarios, bare);
    } catch (IllegalArgumentException invalid) {
      throw new ParameterException(command.commandLine(), invalid.getMessage(), invalid);
    }
  }
}
