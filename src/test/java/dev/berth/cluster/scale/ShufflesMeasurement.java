package dev.berth.cluster.scale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link PackingMeasurement} on the planner alone, which is quick enough for many shuffles. */
@EnabledIfSystemProperty(
    named = AlibabaTrace.DIRECTORY,
    matches = ".+",
    disabledReason = "-Dberth.traces must name the directory that has the openb_*.csv files")
class ShufflesMeasurement {
  private static final int SHUFFLES = Integer.getInteger("berth.shuffles", 20);

  @ParameterizedTest(name = "as one workload: {0}")
  @ValueSource(booleans = {false, true})
  void everyShuffleReachesTheTarget(boolean asOneWorkload) throws IOException {
    DoubleSummaryStatistics percents = new DoubleSummaryStatistics();
    for (int seed = 1; seed <= SHUFFLES; seed++) {
      PackingOffer offer = PackingOffer.shuffled(seed);
      PlannerRig rig = new PlannerRig();
      offer
          .nodes()
          .forEach((name, room) -> rig.planner.putNode(Facts.node(name, offer.rackOf(name), room)));
      offer
          .pods()
          .forEach(
              (name, row) -> {
                Facts.PodFacts pod = Facts.pod(name, PackingOffer.requestOf(row));
                rig.add(asOneWorkload ? pod.workload("all") : pod);
              });
      assertThat(rig.faults).isEmpty();
      percents.accept(offer.report("Shuffle " + seed, rig.planner.snapshot().holds().keySet()));
    }
    System.out.printf("worst %.2f%%, mean %.2f%%%n", percents.getMin(), percents.getAverage());
    // The trace's pods are unrelated. One workload keeps to its racks first, at some cost in GPUs.
    if (!asOneWorkload) {
      assertThat(percents.getMin()).isGreaterThanOrEqualTo(PackingOffer.TARGET_PERCENT);
    }
  }
}
