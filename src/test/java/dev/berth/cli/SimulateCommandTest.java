package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
  /** On one node of 8 GPUs: a borrows it all for ten hours, and b wants its half after one. */
  private static final String TRACE =
      """
      namespace,submit_seconds,duration_seconds,pods,gpus
      a,0,36000,1,4
      a,0,36000,2,2
      b,3600,3600,1,4
      """;

  private static final String HALVES = queue("a", 4) + "---\n" + queue("b", 4);

  @TempDir Path folder;

  @Test
  void comparesAConfigurationWithBothBaselines() throws IOException {
    JsonNode results = simulate(TRACE, "-f", file("halves.yaml", HALVES)).json().get("results");

    assertThat(results.valueStream().map(it -> it.get("name").asText()))
        .containsExactly("halves", "fixed quotas", "first come, first served");
    JsonNode berth = results.get(0);
    assertThat(berth.at("/evictions").asInt()).isEqualTo(1);
    assertThat(berth.at("/queues/1/waits/meanSeconds").asInt())
        .as("one step of grace")
        .isEqualTo(60);
    assertThat(berth.at("/lostWork").asDouble()).isEqualTo(4.0 / 84);
    assertThat(berth.at("/racksPerJob").asDouble()).isEqualTo(1);
    assertThat(berth.at("/queues/1/belowGuarantee").asDouble()).isEqualTo(60.0 / 36_000);
    JsonNode quotas = results.get(1);
    assertThat(quotas.at("/queues/0/waits/longestSeconds").asInt()).isEqualTo(36_000);
    assertThat(quotas.at("/utilization").asDouble()).isCloseTo(0.55, within(1e-9));
    JsonNode inOrder = results.get(2);
    assertThat(inOrder.at("/queues/1/waits/meanSeconds").asInt()).isEqualTo(32_400);
    assertThat(inOrder.at("/queues/1/belowGuarantee").asDouble()).isEqualTo(0.9);
    assertThat(inOrder.at("/evictions").asInt()).isZero();
  }

  @Test
  void aCheckpointKeepsTheWorkBeforeIt() throws IOException {
    JsonNode berth =
        simulate(TRACE, "-f", file("halves.yaml", HALVES), "--checkpoint-seconds=2700")
            .json()
            .at("/results/0");

    assertThat(berth.at("/lostWork").asDouble()).isEqualTo(1.0 / 84);
  }

  @Test
  void aNoticeIsWaitedOut() throws IOException {
    String policy =
        "apiVersion: berth.dev/v1alpha1\nkind: SchedulingPolicy\nmetadata: {name: default}\nspec: {eviction: {notice: 10m}}\n---\n";

    JsonNode berth =
        simulate(TRACE, "-f", file("halves.yaml", policy + HALVES)).json().at("/results/0");

    assertThat(berth.at("/queues/1/waits/meanSeconds").asInt()).isBetween(660, 720);
  }

  @Test
  void aJobThatFitsNowhereIsCountedAndEndsNothingEarly() throws IOException {
    JsonNode json = simulate(TRACE + "b,0,60,1,9\nb,0,60,1,0\n").json();

    assertThat(json.get("results"))
        .allSatisfy(it -> assertThat(it.at("/waits/jobs").asInt()).isEqualTo(4));
    assertThat(json.at("/results/0/waits/neverFinished").asInt()).isEqualTo(1);
    assertThat(json.get("notes").toString())
        .contains("ask for nothing are left out: 1.", "never ran", "guarantees are constructed");
  }

  @Test
  void jobsThatNeverRanAreNotShownAsWaitingNoTime() throws IOException {
    Path page = folder.resolve("report.html");
    String trace = file("trace.csv", TRACE + "c,0,60,1,9\n");

    var result = Cli.run("simulate", trace, "--nodes=1", "-owide", "--html", page.toString());

    assertThat(result.output()).contains("on 1 node with").containsPattern("\nc +0 +1 +- +- +1 ");
    assertThat(page).content().contains(">- (1 never ran)<");
  }

  @Test
  void theDefaultNodesSuitTheStretchInWhichTheJobsCome() throws IOException {
    String trace =
        "namespace,submit_seconds,duration_seconds,gpus\na,0,60,8\n"
            + "a,6000000,600,8\n".repeat(9);

    JsonNode json = Cli.run("simulate", file("trace.csv", trace), "-ojson").json();

    assertThat(json.get("nodes").asInt()).as("3.6 are busy at the mean submission").isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "node,gpus;n1,8;Total,8|nodes.csv:3: node must be a name of lower-case",
        "node,gpus;n1,8;n1,8|nodes.csv:3: node must be a name that no other row has",
        "node,cpu;n1,8|trace.csv asks for nvidia.com/gpu, and no node offers any"
      })
  void aNodeListThatWouldMisleadIsRefused(String lines, String message) throws IOException {
    String nodes = file("nodes.csv", lines.replace(';', '\n'));

    var result = Cli.run("simulate", file("trace.csv", TRACE), "--node-list", nodes);

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err()).contains(message);
  }

  @Test
  void aMisspeltResourceOfTheNodeSizeIsRefused() throws IOException {
    var result = simulate(TRACE, "--node-size=gpus=4");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("use cpu, memory, nvidia.com/gpu, not gpus");
    assertThat(simulate(TRACE, "--node-size=nvidia.com/gpu=4").json().get("capacity").asInt())
        .isEqualTo(4);
  }

  @Test
  void aNumberMayHaveAnExponent() throws IOException {
    assertThat(simulate(TRACE.replace("36000", "3.6e+04")).json())
        .isEqualTo(simulate(TRACE).json());
  }

  @Test
  void aLineBreakInACellStaysOutOfTheMessage() throws IOException {
    assertThat(simulate(TRACE + "\"a\nb\",0,60,1,1").err()).contains("not \"a\\nb\"");
  }

  @Test
  void aFileFromASpreadsheetGivesTheSame() throws IOException {
    Path saved = folder.resolve("saved").resolve("trace.csv");
    Files.createDirectory(saved.getParent());
    Files.writeString(
        saved,
        TRACE.replace("namespace", "\"Namespace\"").replace(",", " , ").replace("\n", "\r\n")
            + ",,,,\r\n",
        StandardCharsets.UTF_16);

    assertThat(Cli.run("simulate", saved.toString(), "--nodes=1", "-ojson").json())
        .isEqualTo(simulate(TRACE).json());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a,soon,60,1,1|trace.csv:5: submit_seconds must be a number from 0",
        "a,0,-1,1,1|trace.csv:5: duration_seconds must be a number from 0",
        "a,0,60,1,0.5|trace.csv:5: gpus must be a whole number",
        "a,0,60,99999,1|trace.csv:5: pods must be a number from 1 to 5000",
        "Team A,0,60,1,1|trace.csv:5: namespace must be a name",
        "a,0,60|trace.csv:5: the row has 3 cells, and the header 5",
        "\"a,0,60,1,1|line 5"
      })
  void aBadRowIsNamedByItsLine(String row, String message) throws IOException {
    for (String end : List.of("", "\n")) {
      var result = simulate(TRACE + row + end);

      assertThat(result.exitCode()).isEqualTo(1);
      assertThat(result.err()).contains(message);
    }
  }

  @Test
  void aMisspeltColumnIsRefused() throws IOException {
    assertThat(simulate(TRACE.replace("gpus", "gpu")).err())
        .contains("trace.csv:1: there is no column \"gpu\"");
    assertThat(simulate(TRACE.replace(',', ';')).err())
        .contains("separate the columns with commas");
  }

  @Test
  void readsThePhillyColumnsAsMinutesAndGangs() throws IOException {
    String trace =
        file("p.csv", "job_id,user,num_gpu,submit_time,duration\n0,vc_1,20,5,30\n1,vc_1,8,65,30\n");

    JsonNode json = Cli.run("simulate", trace, "--rack-size=1", "-ojson").json();

    assertThat(json.get("spanSeconds").asInt()).isEqualTo(3_600);
    assertThat(json.at("/results/0/queues/0/name").asText()).isEqualTo("vc-1");
    assertThat(json.at("/results/0/racksPerJob").asInt()).as("four pods of five GPUs").isEqualTo(4);
  }

  @Test
  void readsAlibabasPodsAndNodes() throws IOException {
    String pods =
        file(
            "p.csv",
            "name,cpu_milli,memory_mib,num_gpu,qos,creation_time,deletion_time,scheduled_time\np,1000,1024,2,LS,0,130,30\nq,1000,1024,1,LS,10,50,\n");
    String nodes = file("n.csv", "sn,cpu_milli,memory_mib,gpu,model\nn,64000,262144,2,P100\n");

    JsonNode json = Cli.run("simulate", pods, "--node-list", nodes, "-ojson").json();

    assertThat(json.at("/results/0/waits/longestSeconds").asInt()).isEqualTo(90);
  }

  @Test
  void thePageHasEveryPlotLoadsNothingAndKeepsNamesAsText() throws IOException {
    Path page = folder.resolve("report.html");

    simulate(TRACE, "-f", file("<b>&.yaml", HALVES), "--html", page.toString());

    String html = Files.readString(page);
    assertThat(html)
        .contains("&lt;b&gt;&amp;")
        .doesNotContain("<b>", "<script", "src=", "href=", "NaN");
    assertThat(Pattern.compile("<svg ").matcher(html).results()).hasSize(6);
  }

  @Test
  void theReportNeverReplacesAnInput() throws IOException {
    assertThat(simulate(TRACE, "--html", folder.resolve("trace.csv").toString()).exitCode())
        .isEqualTo(2);
    assertThat(folder.resolve("trace.csv")).hasContent(TRACE);
  }

  @Test
  void theExampleRuns() {
    var result =
        Cli.run(
            "simulate",
            "deploy/examples/replay/trace.csv",
            "--nodes=4",
            "-f",
            "deploy/examples/replay/even.yaml",
            "-f",
            "deploy/examples/replay/research-first.yaml",
            "-owide");

    assertThat(result.output())
        .containsSubsequence(
            "CONFIGURATION", "even", "research-first", "fixed quotas", "QUEUE", "SIZE-UP-TO");
    assertThat(result.err()).contains("100%");
  }

  private Cli simulate(String trace, String... options) throws IOException {
    return Cli.run(
        Stream.concat(
                Stream.of("simulate", file("trace.csv", trace), "--nodes=1", "-ojson"),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private static String queue(String name, int gpus) {
    return "apiVersion: berth.dev/v1alpha1\nkind: Queue\nmetadata: {name: %s}\nspec: {namespaces: [%s], guarantee: {nvidia.com/gpu: %d}}\n"
        .formatted(name, name, gpus);
  }
}
