package dev.berth.cli.importing;

import dev.berth.importer.Import;
import dev.berth.importer.yarn.YarnImporter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "yarn", description = "Import the queues of YARN's CapacityScheduler.")
final class YarnCommand extends SourceCommand {
  @Parameters(paramLabel = "FILE", description = "capacity-scheduler.xml")
  Path file = Path.of("");

  @Option(
      names = "--site",
      paramLabel = "FILE",
      description =
          "yarn-site.xml, for preemption, priorities, resource types and the largest container.")
  @Nullable Path site;

  @Option(
      names = "--resource",
      paramLabel = "NAME",
      description =
          "A resource such as nvidia.com/gpu to share out as cpu and memory are. Repeatable.")
  List<String> resources = new ArrayList<>();

  @Mixin IdentityOptions identities = new IdentityOptions();

  @Override
  Import read() {
    return YarnImporter.read(
        file, site, identities.read(), resources.stream().map(this::extendedResource).toList());
  }
}
