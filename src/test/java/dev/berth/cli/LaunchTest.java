package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.main.Launch;
import io.quarkus.test.junit.main.LaunchResult;
import io.quarkus.test.junit.main.QuarkusMainTest;
import org.junit.jupiter.api.Test;

/** The command line from its entry point. Each launch builds the application, so there are few. */
@QuarkusMainTest
class LaunchTest {
  @Test
  @Launch({"-o", "json", "validate", "-f", "deploy/examples/queues.yaml"})
  void optionsMayLeadTheCommand(LaunchResult result) {
    assertThat(result.getOutput()).contains("\"queues\"");
  }

  @Test
  @Launch(
      value = {"serve", "--port", "70000"},
      exitCode = 2)
  void anImpossiblePortIsWrongUsage(LaunchResult result) {
    assertThat(result.getErrorOutput()).contains("--port must be from 1 to 65535, not 70000");
  }
}
