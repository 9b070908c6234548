package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.sandbox.Loopback;
import dev.berth.tls.Certificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code berth serve} says when it cannot start. No API server listens at its address. */
class FailedStartIT {
  @TempDir Path scratch;

  @Test
  void aBadSettingIsOneLine() throws IOException {
    assertThat(serve(Map.of("BERTH_LEADERSHIP", "yes")))
        .isEqualTo("berth: BERTH_LEADERSHIP must be none, follow or elect, not \"yes\"\n");
  }

  @Test
  void aMissingCertificateIsNamed() throws IOException {
    assertThat(serve(Map.of("BERTH_EXTENDER_TLS_DIR", scratch.toString())))
        .contains(scratch + "/tls.")
        .doesNotContain("\tat ");
  }

  @Test
  void anEmptyAuthorityStopsTheListenerThatNeedsOne() throws IOException {
    Path volume = Certificate.forName("a.test", scratch).mount(scratch.resolve("tls"));

    assertThat(serve(Map.of("BERTH_EXTENDER_TLS_DIR", volume.toString())))
        .contains("trust", "'extender'")
        .doesNotContain("\tat ");
  }

  private String serve(Map<String, String> settings) throws IOException {
    Path kubeconfig =
        Files.writeString(
            scratch.resolve("kubeconfig"),
            """
    current-context: here
    contexts: [{name: here, context: {cluster: here}}]
    clusters: [{name: here, cluster: {server: "http://127.0.0.1:%d"}}]
    """
                .formatted(Loopback.freePort()));
    ProcessBuilder builder =
        new ProcessBuilder(
                "bin/berth",
                "serve",
                "--port=" + Loopback.freePort(),
                "--management-port=" + Loopback.freePort())
            .redirectErrorStream(true)
            .redirectOutput(scratch.resolve("output").toFile());
    builder.environment().putAll(settings);
    builder.environment().put("KUBECONFIG", kubeconfig.toString());
    Process berth = builder.start();
    try {
      assertThat(berth.onExit().orTimeout(2, TimeUnit.MINUTES).join().exitValue()).isOne();
    } finally {
      berth.destroy();
    }
    return Files.readString(scratch.resolve("output"));
  }
}
