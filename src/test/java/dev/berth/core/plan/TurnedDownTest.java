package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.model.PodStatus;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TurnedDownTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRefusalCountsOnlyIfNoPodThatAwaitsItsRoomIsNominatedThere(boolean nominated) {
    PlannerRig rig = new PlannerRig().nodes(node("n", "rack", cpus(2)));
    PodStatus leaving =
        new PodStatus(
            PodStatus.Phase.RUNNING, "n", null, false, true, START, START.plusSeconds(60), null);
    rig.planner.putPod(pod("leaving", cpus(1)).info().withStatus(leaving));
    PodFacts first = pod("first", cpus(1)).aged(10).nominated("n");
    PodFacts second = pod("second", cpus(1));
    rig.add(first).add(second).add(nominated ? second.nominated("n") : second);
    assertThat(rig.nodeOf("second")).isEqualTo("n");

    for (int i = 0; i < 12; i++) {
      rig.planner.filter(first.info(), List.of("elsewhere"));
      rig.after(Duration.ofSeconds(1));
    }

    assertThat(rig.lostHolds.contains(HoldLoss.TURNED_DOWN)).isEqualTo(!nominated);
  }
}
