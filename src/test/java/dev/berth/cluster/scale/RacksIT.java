package dev.berth.cluster.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A small {@link RacksMeasurement}, still with more nodes than kube-scheduler samples. */
@RealCluster
class RacksIT {
  @ParameterizedTest
  @EnumSource
  void jobsOfEveryKindThatArriveTogetherGetARackEach(RackedCluster.Order order, Cluster cluster) {
    List<RackedCluster.Kind> kinds =
        Collections.nCopies(4, RackedCluster.Kind.values()).stream().flatMap(Stream::of).toList();

    IntSummaryStatistics racks = new RackedCluster(cluster, 5, order).run(kinds);

    assertThat(racks.getAverage()).isLessThanOrEqualTo(RackedCluster.TARGET_RACKS_A_JOB);
  }
}
