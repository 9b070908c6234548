package dev.berth.cli;

import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "help", description = "List the commands, or describe one, as in: berth help why")
final class HelpCommand implements Runnable {
  @Spec CommandSpec command;

  @Parameters(paramLabel = "COMMAND", description = "Such as why, or import yarn.")
  List<String> words = List.of();

  @Override
  public void run() {
    CommandLine described = command.root().commandLine();
    for (String word : words) {
      CommandLine next = described.getSubcommands().get(word);
      if (next == null) {
        throw new ParameterException(described, Misspellings.noSuchCommand(word, described));
      }
      described = next;
    }
    described.usage(command.commandLine().getOut());
  }
}
