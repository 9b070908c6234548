package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.disruption.EvictionMark;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A new planner finds a short gang whose notice has run out. */
class GangRecoveryTest {
  @ParameterizedTest
  @CsvSource({"10, true", "1000, false"})
  void aTerminatingMemberShowsAGangToBeHalfEvictedOnlyIfItsNoticeWasTheSame(
      int secondsOverdue, boolean finished) {
    PlannerRig rig = new PlannerRig();
    rig.planner.putNode(node("n", "r", cpus(1)));
    rig.planner.putNode(node("other", "r", cpus(1)));
    PodInfo running = pod("running", cpus(1)).gang("pair", 2).aged(5000).on("n").info();
    PodInfo leaving = pod("leaving", cpus(1)).gang("pair", 2).aged(5000).on("other").info();
    String asker = EvictionMark.describeAsker("owner", "Reclaim", "gone");
    rig.planner.putPod(
        running.withStatus(
            running.status().marked(new EvictionMark(asker, START.minusSeconds(10)))));
    rig.planner.putPod(
        leaving.withStatus(
            leaving
                .status()
                .marked(new EvictionMark(asker, START.minusSeconds(secondsOverdue)))
                .deletedBy(START.plusSeconds(20))));

    rig.add(pod("waiting", cpus(1)).gang("pair", 2).aged(5000));

    assertThat(rig.victims().contains("running")).isEqualTo(finished);
  }
}
