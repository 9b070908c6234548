package dev.berth.core.plan;

import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Resources;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Team's entitled pod of 8 GPUs cannot start, since each node has an entitled pod of other. */
class IdleGuaranteeTest {
  private final PlannerRig rig = new PlannerRig();
  private final PodFacts ending = pod("ending", gpus(4)).unmanaged().on("c");

  @BeforeEach
  void fillTheNodes() {
    rig.planner.putQueue(queue("team", gpus(8), Resources.NONE));
    rig.planner.putQueue(queue("other", gpus(8), Resources.NONE));
    rig.nodes(node("a", "r", gpus(8)), node("b", "r", gpus(8)), node("c", "r", gpus(4)));
    rig.add(
        pod("on-a", gpus(4)).in("other").aged(9000).on("a"),
        pod("on-b", gpus(4)).in("other").aged(9000).on("b"),
        ending,
        pod("filler", gpus(4)).in("other").aged(8000).on("a"),
        pod("staying", gpus(4)).in("other").aged(8000).on("b"),
        pod("big", gpus(8)).in("team").aged(30),
        pod("next-big", gpus(8)).in("team").aged(20),
        pod("last-big", gpus(8)).in("team").aged(15));
  }

  @Test
  void freeRoomGoesToTheQueueWhoseGuaranteeStandsIdle() {
    rig.add(pod("borrower", gpus(4)).in("other").aged(10), pod("small", gpus(4)).in("team"));

    endThePod();

    assertThat(rig.nodeOf("small")).isEqualTo("c");
    assertThat(rig.refusalOf("borrower")).isNotNull();
  }

  @Test
  void aBorrowerThatStarvesStillGetsItsTurn() {
    rig.add(pod("borrower", gpus(4)).in("other").aged(50), pod("small", gpus(4)).in("team"));

    endThePod();

    assertThat(rig.nodeOf("borrower")).isEqualTo("c");
  }

  @Test
  void itsOwnOrderStillHoldsInsideTheQueue() {
    rig.add(pod("second", gpus(4)).in("team").aged(5), pod("first", gpus(4)).in("team").aged(10));

    endThePod();

    assertThat(rig.nodeOf("first")).isEqualTo("c");
  }

  @Test
  void anEntitledPodOfAnotherQueueGoesFirst() {
    rig.planner.putQueue(queue("third", gpus(4), Resources.NONE));
    rig.add(pod("small", gpus(4)).in("team").aged(10), pod("entitled", gpus(4)).in("third"));

    endThePod();

    assertThat(rig.nodeOf("entitled")).isEqualTo("c");
  }

  @Test
  void itEvictsNoBorrowerThatRanksAboveIt() {
    endThePod();
    rig.add(pod("borrower", gpus(4)).in("other").aged(5000).on("c"));

    rig.add(pod("small", gpus(4)).in("team")).after(ofSeconds(2));

    assertThat(rig.victims()).isEmpty();
    assertThat(rig.refusalOf("small")).isNotNull();
  }

  private void endThePod() {
    rig.planner.removePod(ending.info().ref());
    rig.after(ofSeconds(2));
  }
}
