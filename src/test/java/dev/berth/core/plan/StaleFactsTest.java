package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A notice runs out while the watches of pods and of queues are down. */
class StaleFactsTest {
  private final PlannerRig rig = new PlannerRig();
  private final PodFacts asker = pod("asker", gpus(1)).in("owner");

  @BeforeEach
  void loseTwoWatchesDuringANotice() {
    EvictionMark mark =
        new EvictionMark(
            EvictionMark.describeAsker("owner", "Reclaim", "asker"), START.plusSeconds(30));
    PodStatus marked =
        new PodStatus(PodStatus.Phase.RUNNING, "n", null, false, true, START, null, mark);
    rig.planner.putQueue(queue("owner", gpus(1), Resources.NONE));
    rig.planner.putNode(node("n", "r", gpus(1)));
    rig.planner.putPod(pod("victim", gpus(1)).info().withStatus(marked));
    assertThat(rig.add(asker).victims()).containsExactly("victim");
    rig.planner.setCurrent("pods", false);
    rig.planner.setCurrent("queues", false);
    rig.after(Duration.ofMinutes(1));
  }

  @Test
  void theEvictionBeginsOnceBothAreBack() {
    rig.planner.setCurrent("pods", true);
    rig.after(Duration.ofMinutes(1));
    assertThat(evictions()).isEmpty();

    rig.planner.setCurrent("queues", true);
    rig.plan();

    assertThat(evictions()).hasSize(1);
  }

  @Test
  void itIsCalledOffIfTheAskerHasGone() {
    rig.planner.removePod(asker.info().ref());

    assertCalledOffOnceBothAreBack();
  }

  @Test
  void itIsCalledOffIfTheVictimHasGotAGuarantee() {
    rig.planner.putQueue(queue("default", gpus(1), Resources.NONE));

    assertCalledOffOnceBothAreBack();
  }

  private void assertCalledOffOnceBothAreBack() {
    rig.planner.setCurrent("pods", true);
    rig.planner.setCurrent("queues", true);
    assertThat(rig.plan().victims()).isEmpty();
    assertThat(evictions()).isEmpty();
  }

  private List<Action> evictions() {
    return rig.actions.stream().filter(Action.Evict.class::isInstance).toList();
  }
}
