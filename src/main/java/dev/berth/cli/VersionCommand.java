package dev.berth.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "version",
    description = "Print this command's version. 'status' has the service's.")
final class VersionCommand implements Runnable {
  @Spec CommandSpec command;

  @Override
  public void run() {
    command.root().commandLine().printVersionHelp(command.commandLine().getOut());
  }
}
