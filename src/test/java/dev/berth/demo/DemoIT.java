package dev.berth.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import dev.berth.cluster.RealCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/berth demo} from another directory, as a new user would. */
@RealCluster
class DemoIT {
  private record Result(int exitCode, String output) {}

  @TempDir Path elsewhere;
  private Path home = Path.of("");

  @Test
  void theUnpackedArchiveTellsItsStoryOnARealControlPlane() throws IOException {
    Path archive = Path.of(System.getProperty("berth.archive"));
    assertThat(run(Map.of(), List.of("tar", "-xzf", archive.toString())).exitCode()).isZero();
    home = elsewhere.resolve(archive.getFileName().toString().replace(".tar.gz", ""));
    for (String file :
        List.of("LICENSE", "helm/berth/Chart.yaml", "deploy/berth.yaml", "docs/tasks/install.md")) {
      assertThat(home.resolve(file)).isNotEmptyFile();
    }

    Result result = demo(Map.of(), "--cluster=real");

    assertToldInFull(result);
    assertThat(result.output()).contains("kube-scheduler").doesNotContain("WARN");
  }

  @Test
  void fallsBackOnTheSimulatorAndSaysWhy() throws IOException {
    Result result = demo(Map.of("BERTH_SANDBOX_BIN", elsewhere.toString()));

    assertToldInFull(result);
    assertThat(result.output())
        .contains("Using the simulator", "lacks etcd", "start in 12 hours")
        // Vision: 8 GPUs for 24 hours, and 16, 10 and 16 borrowed for 6 each. It lost 6 pods of 6
        // hours.
        .containsPattern("research +36 +0 +252 +0 +0\n +vision +444 +252 +0 +36 +36\n");
  }

  @Test
  void doesNotFallBackWhenTheRealClusterWasAskedFor() throws IOException {
    Result result = demo(Map.of("BERTH_SANDBOX_BIN", elsewhere.toString()), "--cluster=real");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.output()).startsWith("berth: ").contains("lacks etcd");
  }

  @Test
  void anEmptyClusterThatWouldStopAtOnceIsWrongUsage() {
    Cli refused = Cli.run("demo", "--empty", "--exit");

    assertThat(refused.exitCode()).isEqualTo(2);
    assertThat(refused.err()).startsWith("--empty goes with neither");
  }

  @Test
  void theSimulatorServesTheConsoleAtTheAddressItPrints() throws IOException {
    Process demo =
        new ProcessBuilder("bin/berth", "demo", "--cluster=simulator")
            .redirectErrorStream(true)
            .start();
    try {
      String lead = "The console is at ";
      URI console =
          demo.inputReader(UTF_8)
              .lines()
              .filter(line -> line.startsWith(lead))
              .map(line -> URI.create(line.substring(lead.length())))
              .findFirst()
              .orElseThrow();

      assertThat(console.toURL().openStream()).asString(UTF_8).contains("<title>Berth</title>");
      assertThat(console.resolve("api/v1/decisions?outcome=Evicted").toURL().openStream())
          .asString(UTF_8)
          .contains("\"total\":6");
      assertThat(Cli.run("usage", "--server=" + console).output()).containsPattern("vision +444 ");
      assertThat(Cli.run("why", "vision/evaluate", "-nvision", "--server=" + console).output())
          .contains("Expected start: in 12h");
    } finally {
      demo.destroy();
      demo.onExit().join();
    }
  }

  private static void assertToldInFull(Result result) {
    assertThat(result.output())
        .containsSubsequence(
            "[TTTT] [TTTT]",
            "Racks used: 1.",
            "16 of them are borrowed",
            "[FFFS] [FFFS]",
            "Pods evicted: 6.",
            "still running: 4.",
            "takes back its guarantee",
            "Research deletes finetune",
            "rack-3  [SSSS] [SSSS]",
            "Pods of sweep running: 16.",
            "expects evaluate to start in",
            "vision/train-",
            "Who used what")
        .containsPattern("vision +[1-9]\\d* +[1-9]\\d* +0 ");
    assertThat(result.exitCode()).isZero();
  }

  private Result demo(Map<String, String> environment, String... options) throws IOException {
    String berth = home.resolve("bin/berth").toAbsolutePath().toString();
    List<String> command = new ArrayList<>(List.of(berth, "demo", "--exit"));
    command.addAll(List.of(options));
    return run(environment, command);
  }

  private Result run(Map<String, String> environment, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(elsewhere.toFile()).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Result(process.onExit().join().exitValue(), output);
  }
}
