package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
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
