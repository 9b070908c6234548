package dev.berth.cluster.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.sandbox.SchedulerConfig;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A small {@link RacksMeasurement}, still with more nodes than kube-scheduler would sample. */
@RealCluster
class RacksIT {
  @Test
  void jobsOfEveryKindThatArriveTogetherGetARackEach(Cluster cluster) {
    assertARackEach(RackedCluster.Order.RACK_BY_RACK, cluster);
  }

  /** As in attached mode, or with {@code kubeScheduler.allNodes: false}. */
  @ParameterizedTest
  @EnumSource
  void theyDoSoTooIfKubeSchedulerSamples(RackedCluster.Order order, Cluster cluster) {
    String shipped =
        SchedulerConfig.shipped(cluster.berthLaunch().url())
            .connectedTo(cluster.sandbox().kubeconfig())
            .yaml();
    String sampling = shipped.replace("percentageOfNodesToScore: 100", "");
    assertThat(sampling).isNotEqualTo(shipped);
    cluster.scheduler().stop();
    cluster.berth().stop();
    cluster
        .sandbox()
        .startBerth(
            "nominating",
            cluster.berthLaunch().withEnvironment(Map.of("BERTH_EXTENDER_ALL_NODES", "false")));
    cluster.sandbox().startScheduler("sampling", new SchedulerConfig(sampling));

    assertARackEach(order, cluster);
  }

  private static void assertARackEach(RackedCluster.Order order, Cluster cluster) {
    List<RackedCluster.Kind> kinds =
        Collections.nCopies(4, RackedCluster.Kind.values()).stream().flatMap(Stream::of).toList();

    IntSummaryStatistics racks = new RackedCluster(cluster, 5, order).run(kinds);

    assertThat(racks.getAverage()).isLessThanOrEqualTo(RackedCluster.TARGET_RACKS_A_JOB);
  }
}
