package dev.berth.core.explain;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static dev.berth.core.explain.Trees.figures;
import static dev.berth.core.explain.Trees.step;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Step.Kind;
import dev.berth.core.decision.Why;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EvictionGroundsTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(4)));

  /** Shows the planner its mark on the victim, and accepts the eviction that follows. */
  private void evict(Facts.PodFacts victim) {
    EvictionMark mark = ((Action.Mark) rig.actions.get(0)).mark();
    PodInfo info = victim.info();
    rig.planner.putPod(
        info.withStatus(
            new PodStatus(
                PodStatus.Phase.RUNNING,
                "n",
                null,
                false,
                true,
                info.status().runningSince(),
                null,
                mark)));
    rig.plan().answer(info.ref(), EvictionAnswer.ACCEPTED);
    rig.plan().planner.removePod(info.ref());
    rig.plan();
  }

  private Facts.PodFacts reclaim() {
    rig.planner.putQueue(queue("team", cpus(1), Resources.NONE));
    rig.planner.putQueue(queue("owner", cpus(3), Resources.NONE));
    Facts.PodFacts victim = pod("victim", cpus(3)).on("n");
    rig.add(pod("kept", cpus(1)).aged(10).on("n"), victim, pod("asker", cpus(2)).in("owner"));
    return victim;
  }

  @Test
  void aVictimThatIsGoneStillHasItsAskerRuleAndBothQueues() {
    evict(reclaim());

    Why why = rig.planner.why("team", "victim");

    assertThat(why.state()).isEqualTo(Why.State.EVICTED);
    assertThat(why.counterpart()).isEqualTo(new Party("pod", "owner", "asker", "owner"));
    assertThat(why.node()).isEqualTo("n");
    assertThat(why.summary())
        .isEqualTo(
            "It was evicted for a pod of queue owner, because a queue takes back its guarantee:"
                + " queue owner used cpu=0 with a guarantee of cpu=3, and queue team used cpu=4"
                + " with a guarantee of cpu=1.");
    assertThat(step(why, Kind.EVICTION, "Reclaim").children())
        .extracting(Step::name)
        .containsExactly("asker", "victim");
    assertThat(figures(step(why, Kind.VICTIM, "victim").children().get(0)))
        .containsExactly("usage cpu=4", "guarantee cpu=1", "excess=75%");
    assertThat(rig.planner.decisions().latest(Outcome.EVICTING).orElseThrow().counterpart().name())
        .isEqualTo("victim");
  }

  @Test
  void whileTheVictimRunsBothSidesAreToldOfEachOther() {
    reclaim();

    Why victim = rig.planner.why("team", "victim");
    Why asker = rig.planner.why("owner", "asker");

    assertThat(victim.state()).isEqualTo(Why.State.MARKED);
    assertThat(victim.summary()).startsWith("It is to be evicted for a pod of queue owner");
    assertThat(asker.reason()).isEqualTo(Reason.ROOM_ON_ITS_WAY);
    assertThat(step(asker, Kind.VICTIM, "victim").namespace()).isEqualTo("team");
  }

  @Test
  void aPriorityEvictionGivesBothPriorities() {
    Facts.PodFacts victim = pod("victim", cpus(4)).priority(5).on("n");
    rig.add(victim, pod("urgent", cpus(4)).priority(100));
    evict(victim);

    assertThat(rig.planner.why("team", "victim").summary())
        .contains("for pod urgent")
        .endsWith("100 against 5.");
  }

  @Test
  void aReplacementOfTheSameNameIsNotCalledEvictedButShowsTheEviction() {
    evict(reclaim());
    rig.planner.putPod(pod("victim", cpus(3)).uid("second").info());

    Why why = rig.plan().planner.why("team", "victim");

    assertThat(why.state()).isEqualTo(Why.State.WAITING);
    assertThat(why.decisions())
        .extracting(Decision::outcome)
        .containsExactly(Outcome.WAITING, Outcome.EVICTED);
  }

  @Test
  void aPodThatHasFinishedIsNotCalledGone() {
    Facts.PodFacts pod = pod("done", cpus(1));
    rig.add(pod).add(pod.on("n"));
    rig.planner.putPod(
        pod.info()
            .withStatus(
                new PodStatus(
                    PodStatus.Phase.SUCCEEDED, "n", null, false, false, null, null, null)));

    assertThat(rig.plan().planner.why("team", "done").summary()).isEqualTo("It has finished.");

    rig.planner.removePod(pod.info().ref());
    assertThat(rig.plan().planner.why("team", "done").state()).isEqualTo(Why.State.GONE);
  }

  @Test
  void aQueueIsSaidToBorrowOnlyWhatAGuaranteeCovers() {
    rig.planner.putQueue(queue("team", cpus(1), Resources.NONE));
    rig.add(pod("free", Resources.NONE).on("n"), pod("first", cpus(1)).on("n"));

    assertThat(rig.planner.why("team", "free").summary())
        .endsWith("queue team, and requests nothing that a guarantee covers.");
    assertThat(rig.planner.why("team", "first").summary()).endsWith("within its guarantee.");

    rig.add(pod("second", cpus(1)).on("n"));
    assertThat(rig.planner.why("team", "first").summary()).endsWith("which is borrowing.");
  }

  @Test
  void otherPodsGetAPlainAnswer() {
    Facts.PodFacts deleted = pod("deleted", cpus(9));
    rig.add(pod("foreign", cpus(1)).unmanaged().on("n"), pod("held", cpus(1)), deleted);
    rig.planner.removePod(deleted.info().ref());

    assertThat(Stream.of("foreign", "held", "deleted", "never"))
        .map(name -> rig.planner.why("team", name).state())
        .containsExactly(
            Why.State.UNMANAGED, Why.State.STARTING, Why.State.GONE, Why.State.UNKNOWN);
  }
}
