package dev.berth.cli.query;

import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code -f} of every command that takes manifests. */
public final class ManifestOptions {
  @Option(
      names = {"-f", "--filename"},
      required = true,
      paramLabel = "FILE",
      description = "YAML or JSON, a directory of such files, or - for standard input. Repeatable.")
  List<Path> files = new ArrayList<>();

  public List<Manifest> read() {
    return files.stream().flatMap(file -> read(file).stream()).toList();
  }

  private static List<Manifest> read(Path file) {
    boolean piped = file.toString().equals("-");
    String name = piped ? "standard input" : file.toString();
    try {
      List<Manifest> manifests =
          piped ? ManifestReader.read(name, System.in) : ManifestReader.read(file);
      if (manifests.isEmpty()) {
        throw new IllegalArgumentException(name + ": there are no objects in it");
      }
      return manifests;
    } catch (IOException failure) {
      throw new UncheckedIOException(name + ": " + failure.getMessage(), failure);
    }
  }
}
