package dev.berth.cli.importing;

import dev.berth.importer.Identities;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import dev.berth.importer.yarn.YarnImporter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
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

  @Override
  Import read(Identities identities) {
    return YarnImporter.read(
        file, site, identities, resources.stream().map(this::extendedResource).toList());
  }

  private String extendedResource(String name) {
    return Names.extendedResource(name)
        .orElseThrow(
            () ->
                new ParameterException(
                    command(), "--resource takes a name such as nvidia.com/gpu, not " + name));
  }
}
