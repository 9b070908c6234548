package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValidateDevicesTest {
  private static final String FILE =
      """
      apiVersion: berth.dev/v1alpha1
      kind: SchedulingPolicy
      metadata: {name: default}
      spec:
        devices:
          - {class: gpu.nvidia.com, countsAs: nvidia.com/gpu}
          - {class: vfio.gpu.nvidia.com, countsAs: nvidia.com/gpus}
      ---
      apiVersion: berth.dev/v1alpha1
      kind: Queue
      metadata: {name: lab}
      spec:
        max: {nvidia.com/gpus: 2, deviceclass.resource.kubernetes.io/mig.nvidia.com: 3}
      """;

  @TempDir Path folder;

  private Cli validate(String text) throws IOException {
    return Cli.run("validate", "-f", Files.writeString(folder.resolve("a.yaml"), text).toString());
  }

  @Test
  void whatAClassCountsAsIsNoMisspelling() throws IOException {
    Cli run = validate(FILE);

    assertThat(run.err()).isEmpty();
    assertThat(run.output()).contains("deviceclass.resource.kubernetes.io/mig.nvidia.com=3");
  }

  @Test
  void aFaultyRowIsNamedWithItsLine() throws IOException {
    Cli run = validate(FILE.replace("vfio.gpu", "gpu"));

    assertThat(run.exitCode()).isOne();
    assertThat(run.err())
        .contains("a.yaml:7", "devices[1].class is gpu.nvidia.com, which is listed twice");
  }
}
