package dev.berth.cli.importing;

import dev.berth.importer.Import;
import dev.berth.importer.volcano.VolcanoImporter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "volcano", description = "Import Volcano's Queues, with its scheduler's ConfigMap.")
final class VolcanoCommand extends SourceCommand {
  @Mixin ObjectFiles files = new ObjectFiles();

  @Option(
      names = "--resource",
      paramLabel = "NAME",
      description =
          "A resource such as nvidia.com/gpu to share out by weight, as cpu and memory are."
              + " Repeatable.")
  List<String> resources = new ArrayList<>();

  @Override
  Import read() {
    return VolcanoImporter.read(
        files.read(), resources.stream().map(this::extendedResource).toList());
  }
}
