package dev.berth.cli.importing;

import dev.berth.importer.Import;
import dev.berth.importer.kueue.KueueImporter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "kueue",
    description =
        "Import Kueue's ClusterQueues, Cohorts, LocalQueues, ResourceFlavors and Topologies.")
final class KueueCommand extends SourceCommand {
  @Mixin ObjectFiles files = new ObjectFiles();

  @Override
  Import read() {
    return KueueImporter.read(files.read());
  }
}
