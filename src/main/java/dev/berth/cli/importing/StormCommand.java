package dev.berth.cli.importing;

import dev.berth.importer.Import;
import dev.berth.importer.storm.StormImporter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "storm", description = "Import the pools of Storm's Resource Aware Scheduler.")
final class StormCommand extends SourceCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "storm.yaml, user-resource-pools.yaml, or both. A later file's keys win.")
  List<Path> files = new ArrayList<>();

  @Mixin IdentityOptions identities = new IdentityOptions();

  @Override
  Import read() {
    return StormImporter.read(files, identities.read());
  }
}
