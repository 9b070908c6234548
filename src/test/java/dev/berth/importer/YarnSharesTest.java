package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YarnSharesTest extends YarnFiles {
  private static final String MIXED = "legacy-queue-mode.enabled=false;";

  @Test
  void percentagesAndMaximumsMultiplyDownTheTree() {
    Imported result = Imported.by("yarn", "deploy/examples/import/capacity-scheduler.xml");

    assertThat(result.shares("cpu", "100"))
        .containsEntry("research", "60 to 80")
        .containsEntry("notebooks", "15 to 40")
        .containsEntry("etl", "40");
    assertThat(result.shares("cpu", "100").get("training")).startsWith("45");
  }

  @Test
  void percentagesAreOfWhatTheAbsolutesLeave() {
    Imported result =
        imported(
            MIXED
                + "root.queues=default,a,b,c; root.a.capacity=[memory=2Gi,vcores=20];"
                + "root.b.capacity=50; root.c.capacity=3w; root.default.capacity=1w");

    assertThat(result.shares("cpu", "100"))
        .isEqualTo(Map.of("a", "20", "b", "40", "c", "30", "default", "10"));
    assertThat(result.queue("a", "/guarantee/memory")).isEqualTo("'2Gi'");
  }

  @Test
  void whatPercentagesLeaveOverGoesToNoSibling() {
    Imported result =
        imported(
            MIXED
                + "root.queues=default,a; root.a.capacity=[memory=1024,vcores=20];"
                + "root.default.capacity=25");

    assertThat(result.shares("cpu", "100"))
        .isEqualTo(Map.of("a", "20", "default", "20", "unassigned", "60"));
    assertThat(result.queue("unassigned", "/state")).isEqualTo("'Stopped'");
  }

  @Test
  void aSumJustOver100IsScaledAndAZeroParentHasNothingToShare() {
    Imported result =
        imported(
            "root.queues=default,a,z; root.a.capacity=50.02; root.default.capacity=50.02;"
                + "root.z.queues=y; root.z.y.capacity=100");

    assertThat(result.shares("cpu", "100"))
        .isEqualTo(Map.of("a", "50", "default", "50", "z", "0", "y", "0"));
  }

  @Test
  void devicesAreSharedWhenAskedForOrNamed() {
    assertThat(
            imported(
                    "root.queues=default,a; root.a.capacity=3w; root.default.capacity=1w",
                    "--resource=nvidia.com/gpu")
                .shares("nvidia.com/gpu", "8"))
        .isEqualTo(Map.of("a", "6", "default", "2"));

    Imported named =
        imported("root.queues=a; root.a.capacity=[memory=1500,vcores=1,yarn.io/gpu=2,slots=9]");

    assertThat(named.queue("a", "/guarantee"))
        .isEqualTo("{'cpu':'1','memory':'1500Mi','nvidia.com/gpu':'2'}");
    assertThat(named.report()).contains("root.a.capacity: slots");
  }

  @Test
  void theSitesResourceTypesAreSharedAndLimited() {
    String queues =
        "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;"
            + "root.queues=default,a; root.default.capacity=75;"
            + "root.a.capacity=25; root.a.maximum-capacity=50";

    Imported told = imported(queues, site("resource-types=yarn.io/gpu, slots"));

    assertThat(told.shares("nvidia.com/gpu", "8")).containsEntry("a", "2 to 4");
    assertThat(told.report()).contains("yarn.resource-types: slots").doesNotContain("--resource");
    assertThat(imported(queues).report()).contains("--resource nvidia.com/gpu");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      value = {
        "root.queues=a,b; root.a.capacity=70; root.b.capacity=40|under root total 110, not 100: a 70, b 40",
        "root.queues=a,b; root.a.capacity=70|under root total 70, not 100: a 70, b 0",
        MIXED
            + "root.queues=a,b; root.a.capacity=70; root.b.capacity=40|under root total 110, which is over 100",
        "root.queues=a; root.a.capacity=100; root.a.maximum-capacity=30|root.a is guaranteed 100% of the cluster of cpu, which is above its maximum of 30%",
        "root.queues=a,b; root.a.capacity=100; root.b.capacity=1w|under root mix percent and weight",
        "root.queues=a; root.a.capacity=[vcores=2]; root.a.queues=b; root.a.b.capacity=[vcores=3]|the children of root.a have 3 of cpu, but it has only 2",
        "root.queues=a; root.a.capacity=[vcores=2]; root.a.queues=b; root.a.b.capacity=100|are percent, but its own is absolute",
        "root.queues=a; root.a.capacity=100; root.a.accessible-node-labels.ssd.capacity=100; root.a.accessible-node-labels.ssd.capacity=35|the shares of label ssd under root total 35, not 100",
        "root.queues=a; root.a.capacity=12,5|:3: yarn.scheduler.capacity.root.a.capacity is \"12,5\"",
        "root.queues=a; root.a.capacity=${share}|is \"${share}\": expected a form such as",
        "root.queues=a,a|a is listed twice",
        "root.a.capacity=100|root.queues names no queue",
        "root.queues=a; root.state=STOPPED; root.a.capacity=100; root.a.state=RUNNING|its parent is stopped",
        "root.queues=a; root.a.capacity=100; queue-mappings=u:x:b|b does not name exactly one leaf",
      })
  void whatYarnWouldRefuseIsRefusedWithTheQueueAndTheFigures(String settings, String message) {
    assertThat(refusal(scheduler(settings))).contains("capacity-scheduler.xml", message);
  }
}
