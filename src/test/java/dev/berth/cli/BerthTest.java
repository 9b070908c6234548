package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;

class BerthTest {
  private record Result(int exitCode, String out, String err) {}

  @Command(name = "fail")
  static final class Failing implements Runnable {
    @Override
    public void run() {
      throw new IllegalStateException("the cluster is unreachable");
    }
  }

  @Test
  void helpListsTheCommands() {
    Result result = run("--help");

    assertThat(result.exitCode()).isZero();
    assertThat(result.out()).contains("serve");
  }

  @ParameterizedTest
  @CsvSource({
    "help, --help",
    "help why, why --help",
    "help import yarn, import yarn --help",
    "version, --version"
  })
  void helpAndVersionAreCommandsToo(String words, String withOption) {
    assertThat(Cli.run(words.split(" ")).output())
        .isNotEmpty()
        .isEqualTo(Cli.run(withOption.split(" ")).output());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "qeues | Unknown command: 'qeues'. Did you mean 'queues'?",
        "whatif -f x | Unknown command: 'whatif'. Did you mean 'what-if'?",
        "-n lab wyh x | Unknown command: 'wyh'. Did you mean 'why'?",
        "help node | Unknown command: 'node'. Did you mean 'nodes'?",
        "import yran x | Unknown command: 'yran'. Did you mean 'yarn'?",
        "frobnicate | Unknown command: 'frobnicate'.",
        "why x --anmespace=lab | Unknown option: '--anmespace'. Did you mean '--namespace'?",
        "--namspace lab why x | Unknown option: '--namspace'. Did you mean '--namespace'?",
        "validate --file x | Unknown option: '--file'. Did you mean '--filename'?",
        "nodes --colour | Unknown option: '--colour'."
      })
  void aMisspeltWordGetsTheNearestRealOne(String words, String told) {
    Result result = run(words.split(" "));

    assertThat(result.err().lines().findFirst()).contains(told);
    assertThat(result.exitCode()).isEqualTo(2);
  }

  @Test
  void anOptionInSecondsTakesADurationToo() {
    assertThat(Stream.of("90", "30m", "1d").map(new Seconds()::convert))
        .containsExactly(90, 1_800, 86_400);
    assertThat(run("simulate", "x", "--checkpoint-seconds=1.5s").err())
        .contains("such as 90, 30m or 1d");
  }

  @Test
  void noCommandIsWrongUsage() {
    Result result = run();

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("Usage: berth");
  }

  @Test
  void aFailureIsOneLineAndExitCodeOne() {
    Result result = run("fail");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err().lines()).containsExactly("berth: the cluster is unreachable");
  }

  @Test
  void anImpossibleManagementPortIsWrongUsage() {
    Result result = run("serve", "--management-port", "0");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).startsWith("--management-port must be from 1 to 65535, not 0");
  }

  @Property(tries = 20, seed = "1")
  void anUnknownCommandIsWrongUsageAndIsNamed(
      @ForAll @AlphaChars @StringLength(max = 12) String suffix) {
    Result result = run("no-such-" + suffix);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("no-such-" + suffix);
  }

  private static Result run(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    CommandLine berth = Berth.commandLine().addSubcommand(new Failing());
    int exitCode = berth.setOut(new PrintWriter(out)).setErr(new PrintWriter(err)).execute(args);
    return new Result(exitCode, out.toString(), err.toString());
  }
}
