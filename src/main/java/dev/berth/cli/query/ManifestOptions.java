package dev.berth.cli.query;

import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.ManifestReader;
import java.io.IOException;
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

  /** Throws an {@link InvalidManifest} for the first that cannot be read. */
  public List<Manifest> read() {
    return read(files);
  }

  public static List<Manifest> read(List<Path> files) {
    return files.stream().flatMap(file -> read(file).stream()).toList();
  }

  private static List<Manifest> read(Path file) {
    boolean piped = file.toString().equals("-");
    String name = piped ? "standard input" : file.toString();
    try {
      List<Manifest> manifests =
          piped ? ManifestReader.read(name, System.in) : ManifestReader.read(file);
      if (manifests.isEmpty()) {
        throw new InvalidManifest(name, "there are no objects in it");
      }
      return manifests;
    } catch (IOException failure) {
      throw ManifestReader.unreadable(Path.of(name), failure);
    }
  }
}
