package dev.berth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.berth.cli.importing.ImportCommand;
import dev.berth.cli.query.DecisionsCommand;
import dev.berth.cli.query.NodesCommand;
import dev.berth.cli.query.PartitionsCommand;
import dev.berth.cli.query.QueuesCommand;
import dev.berth.cli.query.ReservationsCommand;
import dev.berth.cli.query.StatusCommand;
import dev.berth.cli.query.UsageCommand;
import dev.berth.cli.query.WhatIfCommand;
import dev.berth.cli.query.WhyCommand;
import dev.berth.cli.query.WorkloadsCommand;
import dev.berth.cli.text.Text;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.logging.ConsoleHandler;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;

/**
 * The entry point. Only a command that serves boots Quarkus, so the others start sooner. Exits with
 * 0 for success, 1 for a failure and 2 for wrong usage.
 */
@QuarkusMain
@Command(
    name = "berth",
    description = "Rack-aware placement, guarantees and lending for the stock kube-scheduler.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Berth.Version.class,
    preprocessor = LeadingOptions.class)
public final class Berth {
  private static final List<Class<?>> COMMANDS =
      List.of(
          WhyCommand.class,
          QueuesCommand.class,
          WorkloadsCommand.class,
          NodesCommand.class,
          DecisionsCommand.class,
          UsageCommand.class,
          PartitionsCommand.class,
          ReservationsCommand.class,
          StatusCommand.class,
          WhatIfCommand.class,
          ServeCommand.class,
          DemoCommand.class,
          SimulateCommand.class,
          BenchCommand.class,
          ValidateCommand.class,
          ImportCommand.class,
          LiftGatesCommand.class,
          CompletionCommand.class,
          VersionCommand.class,
          HelpCommand.class,
          KubectlCompleteCommand.class);

  public static void main(String[] args) {
    CommandLine berth = commandLine();
    // JSON is UTF-8, whatever the locale.
    berth.setOut(new PrintWriter(System.out, true, UTF_8));
    Boot.exit(berth.setExecutionStrategy(Berth::execute).execute(args));
  }

  /** The whole command tree, for callers that capture its output. */
  public static CommandLine commandLine() {

    CommandLine berth = new CommandLine(new Berth());
    COMMANDS.forEach(berth::addSubcommand);
    return berth
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(Berth::reportWrongUsage)
        .setExecutionExceptionHandler(Berth::reportFailure);
  }

  private static int execute(ParseResult parsed) {
    if (!(parsed.hasSubcommand() && parsed.subcommand().commandSpec().name().equals("serve"))) {
      logWarningsToStandardError();
    }
    return new RunLast().execute(parsed);
  }

  /** Until it boots, Quarkus holds back every log record of every level, traces included. */
  private static void logWarningsToStandardError() {
    Logger root = Logger.getLogger("");
    root.setLevel(Level.WARNING);
    Arrays.stream(root.getHandlers()).forEach(root::removeHandler);
    ConsoleHandler console = new ConsoleHandler();
    // fabric8 warns of every alpha resource, Berth's own too, and Vert.x of a slow start.
    List<String> noisy = List.of("VersionUsageUtils", "BlockedThreadChecker");
    console.setFilter(
        record -> noisy.stream().noneMatch(String.valueOf(record.getLoggerName())::endsWith));
    root.addHandler(console);
    // On Ctrl-C a sandbox goes first, and its clients would each report that.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> console.setLevel(Level.OFF)));
  }

  private static int reportWrongUsage(ParameterException wrong, String[] args) {
    CommandLine command = wrong.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(Text.printable(Misspellings.explain(wrong)));
    if (args.length == 0) {
      command.usage(err);
    } else {
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return ExitCode.USAGE;
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) {
    if (failure.getMessage() == null || System.getenv("BERTH_DEBUG") != null) {
      failure.printStackTrace(command.getErr());
    } else {
      command.getErr().println("berth: " + Text.printableLines(failure.getMessage()));
    }
    return ExitCode.SOFTWARE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      try (InputStream version = requireNonNull(Berth.class.getResourceAsStream("version.txt"))) {
        return new String[] {"berth " + new String(version.readAllBytes(), UTF_8).strip()};
      }
    }
  }
}
