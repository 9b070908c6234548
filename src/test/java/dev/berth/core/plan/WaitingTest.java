package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitingTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(4)));

  @Test
  void aPodThatNeverStartsIsNotShieldedForEver() {
    rig.planner.putPod(
        pod("stuck", cpus(4))
            .info()
            .withStatus(
                new PodStatus(PodStatus.Phase.PENDING, "n", null, false, false, null, null, null)));
    rig.add(pod("urgent", cpus(4)).priority(1000));

    assertThat(rig.after(Duration.ofMinutes(14)).refusalOf("urgent").reason())
        .isEqualTo(Reason.MIN_RUNTIME);
    assertThat(rig.after(Duration.ofMinutes(1)).victims()).containsExactly("stuck");
  }

  @Test
  void theWorkOfADeletedQueueHasTimeForItToBeAppliedAgain() {
    rig.planner.putQueue(queue("team", cpus(4), Resources.NONE));
    rig.planner.putQueue(queue("other", cpus(4), Resources.NONE));
    rig.add(pod("owned", cpus(4)).on("n"), pod("asker", cpus(4)).in("other"));

    rig.planner.removeQueue("team");
    assertThat(rig.plan().actions)
        .singleElement()
        .extracting(action -> ((Action.Mark) action).mark().deadline())
        .isEqualTo(START.plusSeconds(30));

    rig.planner.putQueue(queue("team", cpus(4), Resources.NONE));
    assertThat(rig.after(Duration.ofSeconds(1)).victims()).isEmpty();
  }

  @Test
  void aMemberRefusedBeforeItsGangWasCompleteIsWokenOnceToLearnTheNewReason() {
    var first = pod("first", cpus(2)).gang("pair", 2);
    rig.add(pod("running", cpus(2)).on("n"), first);
    assertThat(rig.planner.filter(first.info(), List.of("n")).reason())
        .isEqualTo(Reason.GANG_INCOMPLETE);

    rig.add(pod("second", cpus(2)).gang("pair", 2)).after(Duration.ofMinutes(1));

    assertThat(rig.actions).containsExactly(new Action.Nominate(first.info().ref(), null, true));
    assertThat(rig.planner.filter(first.info(), List.of("n")).reason()).isEqualTo(Reason.NO_ROOM);
  }

  @Test
  void aPodThatWasToldToWaitForThePlanIsWokenOnceToLearnItsReason() {
    var early = pod("early", cpus(4)).told(Reason.PLANNING);
    rig.add(pod("running", cpus(4)).on("n"));

    rig.add(early).add(early).after(Duration.ofMinutes(1));

    assertThat(rig.actions).containsExactly(new Action.Nominate(early.info().ref(), null, true));
  }

  /** kube-scheduler counts a nominated pod as on its node, and so would keep another from it. */
  @Test
  void theClearingOfANominationIsRepeatedEvenIfThePodIsStillHeldThere() {
    var asker = pod("asker", cpus(4)).priority(9);
    var clear = new Action.Nominate(asker.info().ref(), null, false);
    rig.add(asker);
    rig.add(pod("intruder", cpus(4)).on("n"));
    rig.after(Duration.ofMinutes(6));
    assertThat(rig.nodeOf("asker")).isEqualTo("n");
    assertThat(rig.actions).contains(clear);
    rig.actions.clear();

    rig.add(asker.nominated("n")).after(Duration.ofSeconds(2));

    assertThat(rig.actions).contains(clear);
  }

  @Test
  void anUnmetAffinityIsNotCalledALackOfRoom() {
    rig.add(pod("p", cpus(1)).near("nobody", "berth.dev/rack"));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.POD_CONSTRAINTS);
  }

  @Test
  void aLongWaitIsRecordedOnce() {
    rig.add(pod("running", cpus(4)).on("n"), pod("p", cpus(1)));

    assertThat(rig.after(Duration.ofHours(2)).decisions)
        .extracting(Decision::reason)
        .containsExactly(Reason.NO_ROOM);
  }

  @Test
  void aSecondMistakeIsToldOnceTheFirstIsCorrected() {
    rig.add(pod("p", cpus(1)).annotation(Keys.MIN_PODS, "x"))
        .add(pod("p", cpus(1)).annotation(Keys.PLACEMENT, "x"));

    assertThat(rig.decisions)
        .last()
        .extracting(Decision::message)
        .asString()
        .contains(Keys.PLACEMENT);
  }

  @Test
  void aMistakeOnARunningPodGetsAWarning() {
    rig.add(pod("p", cpus(1)).on("n"))
        .add(pod("p", cpus(1)).on("n").annotation(Keys.PRIORITY, "high"));

    assertThat(rig.decisions)
        .singleElement()
        .extracting(Decision::outcome, Decision::reason)
        .containsExactly(Outcome.WARNED, Reason.INVALID_ANNOTATION);
  }

  @Test
  void aLargeClusterGivesOutFreedRoomAtOnceAndEvictsAtTheNextReview() {
    rig.planner.putQueue(queue("owner", cpus(1), Resources.NONE));
    rig.addEach(5_000, i -> pod("elsewhere" + i, Resources.NONE).unmanaged().on("other"))
        .addEach(4, i -> pod("running" + i, cpus(1)).aged(100).on("n"))
        .add(pod("young", cpus(1)).aged(1), pod("old", cpus(1)).aged(2))
        .after(Duration.ofSeconds(1));

    rig.planner.removePod(pod("running0", cpus(1)).info().ref());
    assertThat(rig.plan().planner.snapshot().holds()).containsOnlyKeys("old");

    rig.add(pod("old", cpus(1)).aged(2).on("n"), pod("owner", cpus(1)).in("owner"));
    assertThat(rig.victims()).isEmpty();
    assertThat(rig.after(Duration.ofSeconds(1)).victims()).containsExactly("old");
  }
}
