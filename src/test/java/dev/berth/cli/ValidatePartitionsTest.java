package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidatePartitionsTest {
  private static final Path EXAMPLE = Path.of("deploy/examples/partitions/pools.yaml");

  @TempDir Path folder;

  @Test
  void eachPartitionHasItsOwnTableOfTheQueuesThatMayUseIt() throws IOException {
    Cli run =
        validate(
            Files.readString(EXAMPLE)
                + queue("lab", "parent: research")
                + queue("closed", "parent: research, partitions: [], defaultPartition: default")
                + queue("other", "maxPriority: 1"));

    assertThat(run.err()).isEmpty();
    assertThat(run.output().replaceAll(" +", " "))
        .containsSubsequence(
            "other",
            "In partition fast:",
            "research nvidia.com/gpu=100%",
            " lab",
            "In partition secure:",
            "research",
            "nvidia.com/gpu=50%",
            " lab")
        .containsOnlyOnce("closed")
        .containsOnlyOnce("other");
  }

  @Test
  void aPartitionThatTheFilesLackIsPointedOut() throws IOException {
    Cli run = validate(queue("lab", "partitions: [{name: fats}]"));

    assertThat(run.exitCode()).isZero();
    assertThat(run.err()).contains("Queue lab: these files declare no Partition fats");
  }

  @ParameterizedTest(name = "{2}")
  @CsvSource(
      delimiter = '|',
      value = {
        "mode: Lendable | mode: lendable | must be one of Exclusive, Lendable",
        "{matchLabels: {pool: fast}} | {} | nodeSelector tests no label",
        "{pool: fast} | {pool: a b} | a label's value",
        "{name: secure} | {name: default} | the name default stands for",
        "{name: secure, max | {name: fast, max | partitions lists fast twice",
        "{name: secure, max | {max | partitions has an item without a name",
        "gpu: 50% | gpu: lots | partitions has secure, whose max",
        "gpu: 50%} | gpu: 50%}, guarantee: {nvidia.com/gpu: 60%} | in partition secure, the"
            + " guarantee",
        "defaultPartition: fast | defaultPartition: slow | which partitions does not list",
        "defaultPartition: fast | fallbackPartitions: [default, slow] | fallbackPartitions has"
            + " slow, which",
        "defaultPartition: fast | fallbackPartitions: [fast, fast] | fallbackPartitions has fast"
            + " twice",
        "defaultPartition: fast | fallbackPartitions: [a, b, c, d, e, f, g, h, i] | and may have 8"
      })
  void aMistakeIsNamed(String right, String wrong, String problem) throws IOException {
    Cli run = validate(Files.readString(EXAMPLE).replace(right, wrong));

    assertThat(run.exitCode()).isOne();
    assertThat(run.err()).contains(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fast | 4 | 0 | declare no Partition",
        "fast | 5 | 1 | queue lab in partition fast would have 5",
        "shared | 5 | 0 | not judged",
        "slow | 1 | 1 | the partitions of queue lab do not include",
        "default | 2 | 1 | queue lab would have 2"
      })
  void aReservationIsJudgedInItsPartition(String partition, int gpus, int exitCode, String said)
      throws IOException {
    Cli run =
        validate(
            """
            apiVersion: berth.dev/v1alpha1
            kind: Queue
            metadata: {name: lab}
            spec:
              guarantee: {nvidia.com/gpu: 1}
              reservations: {}
              partitions:
                - {name: fast, guarantee: {nvidia.com/gpu: 4}}
                - {name: shared, guarantee: {nvidia.com/gpu: 50%%}}
            ---
            apiVersion: berth.dev/v1alpha1
            kind: Reservation
            metadata: {name: night}
            spec: {queue: lab, partition: %s, resources: {nvidia.com/gpu: %d}, start: "2999-01-01T02:00:00Z", duration: 1h}
            """
                .formatted(partition, gpus));

    assertThat(run.err()).contains(said);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }

  private static String queue(String name, String spec) {
    return "--- {apiVersion: berth.dev/v1alpha1, kind: Queue, metadata: {name: %s}, spec: {%s}}%n"
        .formatted(name, spec);
  }

  private Cli validate(String yaml) throws IOException {
    return Cli.run(
        "validate", "-f", Files.writeString(folder.resolve("pools.yaml"), yaml).toString());
  }
}
