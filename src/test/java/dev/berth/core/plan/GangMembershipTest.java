package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GangMembershipTest {
  private static final Duration PAST_GANG_TIMEOUT = Duration.ofMinutes(6);

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(4)));

  @Test
  void podsWithoutTheAnnotationAreNotDraftedIntoAGang() {
    rig.addEach(3, i -> pod("old" + i, cpus(1)).workload("w").on("n"))
        .add(pod("stray", cpus(1)).gang("w", 40), pod("plain", cpus(1)).workload("w"));

    assertThat(rig.after(PAST_GANG_TIMEOUT).victims()).isEmpty();
    assertThat(rig.refusalOf("stray").reason()).isEqualTo(Reason.GANG_INCOMPLETE);
    assertThat(rig.nodeOf("plain")).isEqualTo("n");
  }

  @Test
  void aPodThatDisagreesWithARunningGangWaitsAlone() {
    rig.addEach(2, i -> pod("old" + i, cpus(1)).gang("w", 3).on("n"))
        .add(pod("new", cpus(1)).gang("w", 3).annotation(Keys.WITHIN, "rack"));

    assertThat(rig.after(PAST_GANG_TIMEOUT).victims()).isEmpty();
    assertThat(rig.refusalOf("new").reason()).isEqualTo(Reason.MEMBERS_DISAGREE);
  }

  @Test
  void aJobsOwnCountStandsInForSucceededPodsThatAreGone() {
    rig.addEach(
        2, i -> pod("again" + i, cpus(1)).ownedBy("Job", "j").annotation(Keys.MIN_PODS, "3"));
    assertThat(rig.nodesOf("again")).isEmpty();

    rig.planner.putController(new ControllerInfo("team", "Job", "j", START, 2, 1));

    assertThat(rig.plan().nodesOf("again")).hasSize(2);
  }

  @Test
  void podsOfAnEarlierRunDoNotCountTowardsTheGang() {
    PodStatus done =
        new PodStatus(
            PodStatus.Phase.SUCCEEDED,
            "n",
            null,
            false,
            false,
            START.minusSeconds(500),
            null,
            null);
    IntStream.range(0, 3)
        .forEach(
            i ->
                rig.planner.putPod(
                    pod("done" + i, cpus(2))
                        .gang("w", 3)
                        .ownedBy("Job", "monday")
                        .aged(600)
                        .info()
                        .withStatus(done)));

    rig.addEach(3, i -> pod("new" + i, cpus(2)).gang("w", 3).ownedBy("Job", "tuesday"));

    assertThat(rig.nodesOf("new")).isEmpty();
  }

  @Test
  void aRollbackIsCalledOffWhenRoomAppearsDuringItsNotice() {
    giveNotice(Duration.ofMinutes(10));
    Facts.PodFacts other = pod("other", cpus(2)).on("n");
    rig.add(other, pod("g0", cpus(2)).gang("g", 2).on("n"), pod("g1", cpus(2)).gang("g", 2));
    assertThat(rig.after(PAST_GANG_TIMEOUT).victims()).containsExactly("g0");

    rig.planner.removePod(other.info().ref());

    assertThat(rig.after(Duration.ofSeconds(1)).victims()).isEmpty();
    assertThat(rig.nodeOf("g1")).isEqualTo("n");
  }

  @Test
  void aVictimThatIsDeletedBeforeItsMarkShowsIsForgotten() {
    giveNotice(Duration.ofMinutes(10));
    Facts.PodFacts first = pod("g0", cpus(2)).gang("g", 3).on("n");
    rig.add(first, pod("g1", cpus(2)).gang("g", 3).on("n"), pod("g2", cpus(2)).gang("g", 3))
        .after(PAST_GANG_TIMEOUT);

    rig.planner.removePod(first.info().ref());

    assertThat(rig.plan().after(Duration.ofSeconds(5)).victims()).containsExactly("g1");
  }

  @Test
  void aGangThatWasRolledBackForBeingTurnedDownPausesBeforeItStartsAgain() {
    Facts.PodFacts bound = pod("g0", cpus(1)).gang("g", 2).on("n");
    Facts.PodFacts refused = pod("g1", cpus(1)).gang("g", 2);
    rig.add(bound, refused);
    for (int second = 0; second < 1000 && rig.victims().isEmpty(); second++) {
      rig.planner.filter(refused.info(), List.of("unknown"));
      rig.after(Duration.ofSeconds(1));
    }
    assertThat(rig.victims()).containsExactly("g0");

    rig.planner.removePod(bound.info().ref());
    rig.planner.removePod(refused.info().ref());
    rig.addEach(2, i -> pod("again" + i, cpus(1)).gang("g", 2));

    assertThat(rig.after(Duration.ofMinutes(4)).refusalOf("again0").reason())
        .isEqualTo(Reason.TURNED_DOWN);
    assertThat(rig.after(Duration.ofMinutes(2)).nodesOf("again")).hasSize(2);
  }

  private void giveNotice(Duration notice) {
    Policy usual = Policy.DEFAULT;
    rig.planner.setPolicy(
        new Policy(
            usual.order(),
            usual.placement(),
            usual.gangTimeout(),
            usual.mode(),
            new EvictionTimes(Duration.ZERO, notice, Duration.ofMinutes(10)),
            usual.topology()));
  }
}
