package dev.berth.cli.importing;

import dev.berth.cli.query.ManifestOptions;
import dev.berth.kube.manifest.Manifest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Parameters;

/** The files of an import that reads Kubernetes objects. */
final class ObjectFiles {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "YAML or JSON as applied or as kubectl get prints it, a directory, or - for standard"
              + " input.")
  List<Path> files = new ArrayList<>();

  List<Manifest> read() {
    return ManifestOptions.read(files);
  }
}
