package dev.berth.cli;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import dev.berth.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A user's machine: Berth laid out as in the archive, and links to its plugin on PATH. */
record Workstation(Path home, Path kubectl) {
  static Workstation at(Path home, Cluster cluster) throws IOException {
    Path unpacked = Files.createDirectories(home.resolve("berth 0.1/bin"));
    Path onPath = Files.createDirectories(home.resolve("bin"));
    for (String script : List.of("berth", "kubectl-berth", "kubectl_complete-berth")) {
      Files.copy(Path.of("bin", script), unpacked.resolve(script), COPY_ATTRIBUTES);
      Files.createSymbolicLink(onPath.resolve(script), unpacked.resolve(script));
    }
    Files.createSymbolicLink(
        unpacked.resolveSibling("lib"), Path.of(System.getProperty("berth.jar")).getParent());
    return new Workstation(home, cluster.sandbox().programs().path("kubectl"));
  }

  Cli kubectl(Map<String, String> environment, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(kubectl.toString()));
    command.addAll(List.of(arguments));
    Path out = home.resolve("out");
    Path err = home.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().put("PATH", home.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().putAll(environment);
    int exitCode = builder.start().onExit().join().exitValue();
    return new Cli(exitCode, Files.readString(out), Files.readString(err));
  }
}
