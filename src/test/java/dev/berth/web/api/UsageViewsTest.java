package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.web.api.ApiRig.TENANT;
import static dev.berth.web.api.ApiRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageSource;
import dev.berth.web.usage.Sheets;
import dev.berth.web.wire.Status;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Resource-hours in the API and the command. */
@QuarkusTest
class UsageViewsTest {
  private static final String DAYS = "--since=2020-03-01 --until=2020-03-04 ";

  private final SmallCluster cluster = new SmallCluster();
  private ApiRig api;

  @BeforeEach
  void serve() {
    cluster.usage = Sheets.twoDays();
    api = new ApiRig(cluster);
  }

  @AfterEach
  void close() {
    api.close();
  }

  private Cli usage(String words) {
    return Cli.run(("usage --server=" + api.url() + " " + words).split(" "));
  }

  @Test
  void eachResourceHasATableInItsOwnUnit() {
    assertThat(usage(DAYS).output())
        .startsWith(
            """
            From 2020-03-01T00:00:00Z to 2020-03-04T00:00:00Z.
            Not measured for 1d, so the figures may be too low:
              2020-03-02T00:00:00Z to 2020-03-03T00:00:00Z

            nvidia.com/gpu, in GPU-hours
            QUEUE        USED   SHARE   ENTITLED   BORROWED   GUARANTEED   LENT   LOST   WAITED
            company      450    90%     242        208        576          208    12     30
              vision     400    80%     192        208        192          0      12     30
              research   50     10%     50         0          384          208    0      <0.01
            old          50     10%     0          50         0            0      0      0
            TOTAL        500    100%    242        258        576          208    12     30
            """)
        .containsSubsequence("cpu, in core-hours", " 1200 ", "memory, in GiB-hours", " 12.3 ");
    assertThat(
            usage(
                    "--since=2020-03-01T09:00 --until=2020-03-02 --by=namespace"
                        + " --queue=queue/vision --resource=gpu")
                .output())
        .isEqualTo(
            """
            From 2020-03-01T00:00:00Z to 2020-03-02T00:00:00Z, widened to whole hours or days.

            nvidia.com/gpu, in GPU-hours
            NAMESPACE   USED   SHARE   ENTITLED   BORROWED   LOST   WAITED
            eyes        300    75%     100        200        12     30
            ears        100    25%     92         8          0      0
            TOTAL       400    100%    192        208        12     30
            """);
  }

  @Test
  void csvHasEachHourOnceAndAGapWithoutFigures() {
    Cli csv = usage(DAYS + "--resource=gpu -o csv");

    assertThat(csv.output().replace("T00:00:00Z", ""))
        .isEqualTo(
            """
            kind,since,until,queue,parent,resource,unit,used,entitled,borrowed,guaranteed,lent,lost,waited
            usage,2020-03-01,2020-03-04,vision,company,nvidia.com/gpu,GPU-hours,400,192,208,192,0,12,30
            usage,2020-03-01,2020-03-04,research,company,nvidia.com/gpu,GPU-hours,50,50,0,384,208,0,0.001
            usage,2020-03-01,2020-03-04,old,,nvidia.com/gpu,GPU-hours,50,0,50,0,0,0,0
            gap,2020-03-02,2020-03-03,,,,,,,,,,,
            """);
    assertThat(csv.err()).contains("not measured");
  }

  @Test
  void noNameBecomesAFormulaOrReachesTheTerminalRaw() throws IOException {
    Sheets sheets = new Sheets().day("2020-03-01");
    for (String name :
        new String[] {"=1+1", "+1", "-1", "@A1", " =1", "\t=1", "a;=1", "a,\"b\"\n=1", "＝1"}) {
      sheets.add("lab", name, GPU, new Hours(1, 0, 0, 0, 0, 0));
    }
    cluster.usage = sheets;
    String words = "--since=2020-03-01 --until=2020-03-02 --by=namespace";

    try (CSVParser csv = CSVParser.parse(usage(words + " -o csv").output(), CSVFormat.DEFAULT)) {
      assertThat(csv.stream().skip(1).map(row -> row.get(3)))
          .containsExactlyInAnyOrder(
              "'=1+1",
              "'+1",
              "'-1",
              "'@A1",
              "' =1",
              "\\u0009=1",
              "a;'=1",
              "a,\"b\"\\u000a=1",
              "'＝1");
    }
    assertThat(usage(words).output()).doesNotContain("\t");
  }

  @Test
  void aTimeThatWasNotMeasuredIsNotOneWithoutUsage() {
    Cli unmeasured = usage("--month=2020-02");
    assertThat(unmeasured.output()).endsWith("Nothing was measured in this period.\n");
    assertThat(unmeasured.err()).isEmpty();
    assertThat(usage("--month=2020-02 -o json").json().at("/gaps/0/until").asText())
        .isEqualTo("2020-03-01T00:00:00Z");

    assertThat(usage(DAYS + "--queue=vison").err()).contains("No usage matches");
  }

  @Test
  void ofManyGapsTheLongestAreListed() {
    cluster.usage =
        new Sheets().day("2020-03-02").day("2020-03-10").day("2020-03-20").day("2020-03-25");

    assertThat(usage("--month=2020-03").output())
        .contains("for 27d,", "2020-03-26T", "and 2 shorter")
        .doesNotContain("2020-03-21T");
    assertThat(usage("--month=2020-03 -o wide").output()).contains("2020-03-21T");
  }

  @Test
  void aTenantGetsItsOwnNamespacesAndIsRefusedAnother() {
    String answer = api.get("/usage?month=2020-03&by=namespace", TENANT, "ears").toString();

    assertThat(answer).contains("ears", "\"partial\":true").doesNotContain("eyes", "lab", "gone");
    assertRefused(api.call("/usage?namespace=eyes", TENANT, "ears"), 403, "may not list pods");
    assertRefused(api.call("/usage?namespace=never", TENANT, "ears"), 403, "may not list pods");
  }

  @Test
  void aBadQuestionAStandbyAndAnAbsentStoreEachNameTheCause() {
    assertRefused(api.call("/usage?since=1d&until=2d"), 400, "is before since");
    assertRefused(api.call("/usage?by=user"), 400, "one of queue, namespace, partition");
    Cli reversed = usage("--since=1d --until=2d");
    assertThat(reversed.exitCode()).isEqualTo(2);
    assertThat(reversed.err()).contains("is before --since");

    cluster.usage =
        (period, reader) -> {
          throw new UsageSource.Unavailable("the API server does not answer", new IOException());
        };
    for (int i = 0; i < 3; i++) {
      assertRefused(api.call("/usage"), 503, "does not answer");
    }
    cluster.leader = new Status.Leader("berth-1", false);
    assertRefused(api.call("/usage"), 503, "The leader is berth-1");
  }
}
