package dev.berth.cli.importing;

import dev.berth.importer.Identities;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** For an import from a scheduler that knows users rather than namespaces. */
final class IdentityOptions {
  @Option(
      names = "--namespaces",
      paramLabel = "FILE",
      description = "YAML that gives the namespaces of users and groups.")
  @Nullable Path namespaces;

  Identities read() {
    return namespaces == null ? Identities.none() : Identities.read(namespaces);
  }
}
