package dev.berth.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidateCommandTest {
  private static final String TREE =
      "a parent: ml, guarantee: {cpu: 10}; b parent: ml, guarantee: {cpu: 1w}, max: {cpu: 75%};"
          + "ml guarantee: {cpu: 50%}, max: {cpu: 80%}";

  @TempDir Path folder;

  @Test
  void printsTheTreeWithSharesOfTheCluster() throws IOException {
    assertThat(Cli.run("validate", "-f", file(TREE)).output().lines())
        .satisfiesExactly(
            line -> assertThat(line).matches("QUEUE +GUARANTEE +MAX"),
            line -> assertThat(line).matches("ml +cpu=50% +cpu=80%"),
            line -> assertThat(line).matches("  a +cpu=10 .*"),
            line -> assertThat(line).matches("  b +cpu=50%-10 +cpu=60%"));
  }

  @Test
  void aTimeLimitIsShownAndZeroIsNone() throws IOException {
    assertThat(Cli.run("validate", "-f", file("a limits: {maxRuntime: 1.5d}")).output())
        .containsPattern("MAX-RUNTIME\\s+a .* 1d12h");
    assertThat(Cli.run("validate", "-f", file("a limits: {maxRuntime: 0s}")).exitCode()).isOne();
  }

  @Test
  void aCapacityTurnsThemIntoQuantities() throws IOException {
    var json = Cli.run("validate", "-f", file(TREE), "--capacity=cpu=200", "-o", "json").json();

    assertThat(json.at("/queues/2/guarantee/cpu").asText()).isEqualTo("90");
    assertThat(Cli.run("validate", "-f", file(TREE), "--capacity=cpu=5%").exitCode()).isEqualTo(2);
  }

  @Test
  void theTableRoundsAShareOfTheMemoryAndJsonDoesNot() throws IOException {
    String file = file("a guarantee: {memory: 40%}");

    assertThat(Cli.run("validate", "-f", file, "--capacity=memory=192Gi").output())
        .contains("memory=76.8Gi");
    assertThat(Cli.run("validate", "-f", file, "--capacity=memory=192Gi", "-ojson").output())
        .contains("82463372083");
  }

  @Test
  void aFileFromWindowsGivesTheSame() throws IOException {
    Path clean = Path.of(file(TREE));
    Path windows = folder.resolve("windows.yaml");
    Files.writeString(windows, Files.readString(clean).replace("\n", "\r\n"), UTF_16);

    assertThat(Cli.run("validate", "-f", windows.toString()))
        .isEqualTo(Cli.run("validate", "-f", clean.toString()));
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      value = {
        "a parent: b; b parent: a | queues.yaml:4: Queue a: the parents form a cycle: a > b > a",
        "a parent: lm | the parent of queue a is lm, which does not exist",
        "a parent: b; b maxx: 1 | the parent of queue a is b, which is invalid",
        "a parent: default | default",
        "a guarantee: {cpu: 60%}; b guarantee: {cpu: 50%} | Queue b: the shares of cpu under the"
            + " root add up to 110% (a 60%, b 50%)",
        "p guarantee: {cpu: 10}; a parent: p, guarantee: {cpu: 50%}; b parent: p, guarantee: {cpu:"
            + " 6} | under queue p add up to 11 (a 5, b 6), but it has 10",
        "p max: {cpu: 4}; a parent: p, guarantee: {cpu: 6} | of the queues under queue p (6) is"
            + " above its maximum (4)",
        "p guarantee: {cpu: 10}; a parent: p, guarantee: {cpu: 50%}, max: {cpu: 4} | of queue a (5)"
            + " is above its maximum (4)",
        "p maxPriority: 1; a parent: p, guarantee: {cpu: 60%}; b guarantee: {cpu: 60%} | under the"
            + " root add up to 120%",
        "a namespaces: [Lab_A] | Queue a: spec.namespaces[0] is \"Lab_A\", which the API server"
            + " refuses",
        "a parent: ML | spec.parent is \"ML\", which the API server refuses",
        "a..b maxPriority: 1 | a name has up to 253",
        "a max: {cpu: 1}; a max: {cpu: 2} | it is given twice"
      })
  void anInvalidTreeNamesTheQueueAndTheFigures(String queues, String problem) throws IOException {
    Cli result = Cli.run("validate", "-f", file(queues));

    assertThat(result.err()).contains(problem);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "max: {nvidia.com/gpus: 2} | max names nvidia.com/gpus | nvidia.com/gpu",
        "guarantee: {nvidia.io/gpu: 2} | guarantee names nvidia.io/gpu | nvidia.com/gpu",
        "max: {nvdia.com/GPU: 2} | max names nvdia.com/GPU | nvidia.com/gpu",
        "limits: {largestPod: {hugepages-2M: 2Gi}} | limits.largestPod names hugepages-2M |"
            + " hugepages-2Mi",
        "partitions: [{name: p, max: {amd.com/gpus: 2}}] | partitions[0].max names amd.com/gpus |"
            + " amd.com/gpu"
      })
  void aNearMissOfAResourceIsAProblem(String spec, String slip, String meant) throws IOException {
    Cli result = Cli.run("validate", "-f", file("a " + spec));

    assertThat(result.err())
        .contains(
            "queues.yaml:4: Queue a: " + slip + ", which is probably meant to be " + meant + ".");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void otherResourcesPassAndTheCapacityHasTheLastWord() throws IOException {
    String file =
        file(
            "a max: {example.com/fpgas: 1, nvidia.com/mig-1g.5gb: 1, nvidia.com/vgpu: 1,"
                + " hugepages-32Mi: 1Gi}");
    Cli.run("validate", "-f", file).output();
    assertThat(Cli.run("validate", "-f", file, "--capacity=example.com/fpga=4").err())
        .contains("meant to be example.com/fpga.");

    Cli.run("validate", "-f", file("a max: {nvidia.com/gpus: 2}"), "--capacity=nvidia.com/gpus=4")
        .output();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "guarantee | guarentee | 4: Queue a: there is no field spec.guarentee. Did you mean"
            + " guarantee?",
        "guarantee | notice | 4: Queue a: there is no field spec.notice. Did you mean"
            + " spec.eviction.notice?",
        "spec | Spec | 4: Queue a: there is no field Spec. Did you mean spec?",
        "Queue | Qeue | 1: Qeue a: Berth has no such kind in berth.dev/v1alpha1. Did you mean kind"
            + " Queue",
        "v1alpha1 | v1 | Did you mean kind Queue with apiVersion berth.dev/v1alpha1?"
      })
  void aMisspeltKeyGetsTheNearestRealOne(String right, String typed, String told)
      throws IOException {
    Path file = Path.of(file("a guarantee: {cpu: 1}"));
    Files.writeString(file, Files.readString(file).replace(right, typed));

    Cli result = Cli.run("validate", "-f", file.toString());

    assertThat(result.err()).contains(told);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void aDurationMayBeInDays() throws IOException {
    assertThat(Cli.run("validate", "-f", file("a eviction: {minRuntime: 7d}")).err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'a: [', broken.yaml:1: ", "'', there are no objects", ", there is no such file"})
  void aFileThatCannotBeReadIsAProblemInJsonToo(String text, String problem) throws IOException {
    Path file = folder.resolve("broken.yaml");
    if (text != null) {
      Files.writeString(file, text);
    }

    Cli result = Cli.run("-o", "json", "validate", "-f", file.toString());

    JsonNode json = new ObjectMapper().readTree(result.out());
    assertThat(json.required("valid").asBoolean()).isFalse();
    assertThat(json.at("/problems/0").asText()).contains(problem);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @Test
  void aMappingToAMissingQueueIsNoted() throws IOException {
    Path file = Path.of(file(TREE));
    Files.writeString(
        file,
        Files.readString(file)
            + "apiVersion: berth.dev/v1alpha1\nkind: SchedulingPolicy\nmetadata: {name: default}\n"
            + "spec: {mappings: {defaultQueue: c}}\n");

    Cli result = Cli.run("validate", "-f", file.toString());

    assertThat(result.err()).contains("defaultQueue is passed over, since queue c does not exist");
    assertThat(result.exitCode()).isZero();
  }

  /** Each of the {@code queues} is a name and a spec. */
  private String file(String queues) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String queue : queues.split("; ?", -1)) {
      String[] parts = queue.split(" ", 2);
      text.append(
          "apiVersion: berth.dev/v1alpha1\nkind: Queue\nmetadata: {name: %s}\nspec: {%s}\n---\n"
              .formatted(parts[0], parts[1]));
    }
    return Files.writeString(folder.resolve("queues.yaml"), text).toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          order: History, history: {halfLife: 10m} | history.halfLife is 10m, and must be from 1h to 30d
          order: History, history: {halfLife: 31d} | history.halfLife is 31d, and must be from 1h to 30d
          order: History, history: {turn: 0s}      | history.turn must be above zero
          order: History, history: {turn: 4h}      | saves no checkpoints, may never finish
          history: {halfLife: 1d}                  | history has no effect unless the order is History
          """)
  void judgesTheSettingsOfHistory(String spec, String remark) throws IOException {
    Path policy =
        Files.writeString(
            folder.resolve("policy.yaml"),
            "apiVersion: berth.dev/v1alpha1\nkind: SchedulingPolicy\nmetadata: {name: default}\nspec: {%s}\n"
                .formatted(spec));

    assertThat(Cli.run("validate", "-f", policy.toString()).err()).contains(remark);
  }
}
