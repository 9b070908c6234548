package dev.berth.cli.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.berth.cli.text.Text;
import dev.berth.importer.Import;
import dev.berth.importer.InvalidImport;
import dev.berth.importer.ManifestWriter;
import dev.berth.importer.Names;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.TreeCheck;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Prints the manifests on standard output, and what did not carry over on standard error. */
abstract class SourceCommand implements Callable<Integer> {
  enum Format {
    YAML,
    JSON
  }

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "yaml (the default) or json.")
  Format format = Format.YAML;

  abstract Import read();

  CommandLine command() {
    return requireNonNull(spec).commandLine();
  }

  @Override
  public Integer call() throws JsonProcessingException {
    Import result = read();
    String yaml = ManifestWriter.yaml(result.manifests());
    // A Queue that the service refused would leave its namespaces in default, with no limits.
    InvalidImport.throwIfAny(
        TreeCheck.ofWholeTree(ManifestReader.read("the result", yaml.getBytes(UTF_8))).problems());
    PrintWriter out = command().getOut();
    out.print(format == Format.JSON ? ManifestWriter.json(result.manifests()) : yaml);
    out.flush();
    PrintWriter err = command().getErr();
    result
        .leftOut()
        .forEach(
            (reason, settings) -> {
              err.println("Not carried over: " + reason + ".");
              settings.forEach(setting -> err.println("  " + Text.printable(setting)));
            });
    result.notes().forEach(note -> err.println("Note: " + Text.printable(note) + "."));
    err.flush();
    return ExitCode.OK;
  }

  String extendedResource(String name) {
    return Names.extendedResource(name)
        .orElseThrow(
            () ->
                new ParameterException(
                    command(), "--resource takes a name such as nvidia.com/gpu, not " + name));
  }
}
