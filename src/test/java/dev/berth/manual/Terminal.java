package dev.berth.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.sandbox.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A reader's shell beside the demo. It knows the demo's cluster, and no other. */
final class Terminal implements AutoCloseable {
  /** Standard output and standard error together. */
  record Result(int exitCode, String output) {}

  private final Path home;
  private final Programs programs;
  private final Process demo;
  private final StringBuilder printed = new StringBuilder();

  /** Starts the demo, and takes up the exports that it prints. */
  Terminal(Path home, Programs programs, String demoCommand) throws IOException {
    this.home = home;
    this.programs = programs;
    demo = shell("exec " + demoCommand).start();
    StringBuilder exports = new StringBuilder();
    BufferedReader lines = demo.inputReader(UTF_8);
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      printed.append(line).append('\n');
      if (line.strip().startsWith("export ")) {
        exports.append(line).append('\n');
      } else if (!exports.isEmpty()) {
        break;
      }
    }
    assertThat(exports).as(printed.toString()).contains("KUBECONFIG");
    Files.writeString(home.resolve("exports"), exports);
  }

  /** What the demo printed, up to its exports. */
  String greeting() {
    return printed.toString();
  }

  /** What a command exports holds for the later ones. */
  Result run(String command) throws IOException {
    Path output = home.resolve("output");
    String script = "source ~/exports\n%s\nexport -p >~/exports".formatted(command);
    Process process = shell(script).redirectOutput(output.toFile()).start();
    process.getOutputStream().close();
    return new Result(
        process.onExit().orTimeout(3, TimeUnit.MINUTES).join().exitValue(),
        Files.readString(output));
  }

  private ProcessBuilder shell(String script) {
    ProcessBuilder builder = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", script);
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.matches("(?i)(HELM_|KUBE|XDG_).*|.*_PROXY"));
    environment.put("HOME", home.toString());
    environment.put("XDG_CACHE_HOME", home.toString());
    environment.put("KUBECONFIG", home.resolve("none").toString());
    environment.put("BERTH_SANDBOX_BIN", programs.path("kube-apiserver").getParent().toString());
    environment.put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    return builder.redirectErrorStream(true);
  }

  @Override
  public void close() {
    demo.destroy();
    demo.onExit().join();
  }
}
