package dev.berth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest {
  @ParameterizedTest
  @CsvSource({
    "wor, workloads",
    "why --kube, --kubeconfig",
    "nodes -o j, json",
    "usage -o c, csv",
    "usage --by n, namespace",
    "usage --month l, last",
    "decisions --outcome Pl, Placed"
  })
  void bashAndKubectlCompleteTheLastWord(String typed, String completed, @TempDir Path scratch)
      throws IOException {
    Path script =
        Files.writeString(scratch.resolve("completion"), Cli.run("completion", "bash").output());
    String pressTab =
        """
        source "$1"
        COMP_LINE="berth $2"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_berth
        echo "${COMPREPLY[@]}"
        """;
    Process bash =
        new ProcessBuilder("bash", "-c", pressTab, "bash", script.toString(), typed).start();

    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).strip())
        .isEqualTo(completed);
    assertThat(Cli.run(("__complete -- " + typed).split(" ")).output().lines())
        .containsExactly(completed, ":4");
  }
}
