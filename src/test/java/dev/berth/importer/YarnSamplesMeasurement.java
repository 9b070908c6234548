package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Public {@code capacity-scheduler.xml} files, against the shares that their sources expect. */
@RealCluster
@EnabledIfSystemProperty(
    named = YarnSamplesMeasurement.DIRECTORY,
    matches = ".+",
    disabledReason = "-Dberth.yarnConfigs must name the directory that has the samples")
class YarnSamplesMeasurement {
  static final String DIRECTORY = "berth.yarnConfigs";

  @Test
  void theSoundOnesAreAcceptedWithTheirShares(Cluster cluster) {
    assertThat(accepted(cluster, "01-hadoop-default").shares("cpu", "100"))
        .isEqualTo(Map.of("default", "100"));
    assertThat(accepted(cluster, "02-ambari-stack").shares("cpu", "100"))
        .isEqualTo(Map.of("default", "100"));
    assertThat(accepted(cluster, "03-ambari-departments").shares("cpu", "100"))
        .containsEntry("qe", "48 to 90")
        .containsEntry("sales", "7 to 32");
    assertThat(accepted(cluster, "04-emr-labels-mappings").shares("cpu", "10000"))
        .containsEntry("data-science", "3000 to 9025");
    assertThat(accepted(cluster, "06-linkedin-dynoyarn").shares("cpu", "100"))
        .isEqualTo(Map.of("default", "50 to 50", "marathon", "50 to 50"));
    assertThat(accepted(cluster, "10-hadoop-absolute").shares("memory", "8Gi"))
        .isEqualTo(Map.of("default", "3064Mi", "test1", "2Gi", "test2", "1Gi"));
    assertThat(accepted(cluster, "11-hadoop-weights").shares("cpu", "100"))
        .isEqualTo(Map.of("default", "50", "test1", "20", "test2", "30"));
    Imported mixed = accepted(cluster, "12-hadoop-mixed-vector");
    assertThat(mixed.shares("cpu", "32").values()).containsExactly("4", "16", "2", "2", "12", "12");
    assertThat(mixed.shares("memory", "32Gi").values())
        .containsExactly("4Gi", "16Gi", "2Gi", "2Gi", "12Gi", "12Gi");
  }

  @Test
  void theOthersAreRefusedWithTheCause() {
    assertThat(YarnFiles.refusal(sample("05-gcp-bdutil-template")))
        .contains("maximum-applications holds the element <envVar>")
        .contains("maximum-am-resource-percent holds the element <envVar>");
    assertThat(YarnFiles.refusal(sample("09-hadoop-ui-bad-label-sums")))
        .contains("label gpu under root.production total 80")
        .contains("label gpu under root.development total 40");
  }

  private static Imported accepted(Cluster cluster, String name) {
    Imported imported = Imported.by("yarn", sample(name));
    imported.dryRunOn(cluster);
    return imported;
  }

  private static String sample(String name) {
    return Path.of(System.getProperty(DIRECTORY), name + ".xml").toString();
  }
}
