package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.verbs.NodeVictims;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Calls that do not come from kube-scheduler. */
class ForgedVerbsTest {
  private static final List<String> ALL = List.of("n1", "n2");
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final PlannerRig rig =
      new PlannerRig().nodes(node("n1", "r", cpus(4)), node("n2", "r", cpus(4)));
  private final Planner planner = rig.planner;
  private final PodInfo low = pod("low", cpus(4)).on("n1").info();

  @Test
  void nobodyIsEvictedForRoomThatAnInventedPodTook() {
    PodInfo invented = markLowForRoomTakenByAnUnconfirmedPod();

    planner.disown(invented.ref());

    assertThat(rig.after(SECOND).nodeOf("high")).isEqualTo("n2");
    assertThat(rig.victims()).isEmpty();
    assertThat(rig.actions).noneMatch(Action.Evict.class::isInstance);
  }

  @Test
  void anEvictionThatWaitsForAConfirmationIsNotKeptWaitingByLaterPods() {
    markLowForRoomTakenByAnUnconfirmedPod();
    planner.filter(pod("later", Resources.NONE).info(), ALL);

    planner.putPod(pod("early", cpus(4)).on("n2").priority(100).info());

    assertThat(rig.after(SECOND).actions).anyMatch(Action.Evict.class::isInstance);
  }

  @Test
  void afterOneInventedPodNoOtherTakesRoomForTenMinutes() {
    int secondsWithRoomTaken = 0;
    for (int second = 0; second < 600; second++) {
      planner.filter(pod("invented-" + second, cpus(4)).info(), ALL);
      secondsWithRoomTaken += rig.after(SECOND).nodesOf("invented").isEmpty() ? 0 : 1;
    }

    assertThat(secondsWithRoomTaken).isBetween(1, 60);
    assertThat(planner.filter(pod("real", cpus(4)).info(), ALL).passed()).isEmpty();
    rig.add(pod("real", cpus(4)));
    assertThat(planner.filter(pod("real", cpus(4)).info(), ALL).passed()).isNotEmpty();
  }

  @Test
  void aFloodOfInventedPodsIsNotKept() {
    IntStream.range(0, 2_000)
        .forEach(i -> planner.filter(pod("invented-" + i, Resources.NONE).info(), ALL));

    assertThat(planner.unconfirmedPods()).hasSize(500);
  }

  @Test
  void aRealPodsUidWithOtherContentsChangesNothing() {
    rig.add(pod("a", cpus(4)).on("n1"), pod("b", cpus(4)).on("n2"), pod("waiting", cpus(1)));
    PlanSnapshot before = planner.snapshot();

    for (String uid : List.of("a", "waiting")) {
      PodInfo forged = pod(uid, Resources.NONE).priority(1_000).info();
      assertThat(planner.filter(forged, ALL).passed()).isEmpty();
      assertThat(planner.preempt(forged, List.of(new NodeVictims("n2", List.of("b"), 0))))
          .isEmpty();
    }

    assertThat(rig.after(SECOND).planner.snapshot()).isEqualTo(before);
  }

  @Test
  void aPodThatIsPassedOverAndOverDoesNotKeepItsRoomFromAHigherOne() {
    PodInfo stuck = pod("stuck", cpus(4)).info();
    rig.add(pod("other", cpus(4)).on("n1").priority(100), pod("stuck", cpus(4)));
    assertThat(planner.filter(stuck, ALL).passed()).containsExactly("n2");
    rig.add(pod("high", cpus(4)).priority(100));

    for (int second = 0; second < 35; second++) {
      planner.filter(stuck, ALL);
      rig.after(SECOND);
    }

    assertThat(rig.nodeOf("high")).isEqualTo("n2");
  }

  private PodInfo markLowForRoomTakenByAnUnconfirmedPod() {
    planner.putPod(low);
    PodInfo early = pod("early", cpus(4)).info();
    assertThat(rig.plan().planner.filter(early, ALL).passed()).containsExactly("n2");
    rig.add(pod("high", cpus(4)).priority(100)).after(SECOND);
    Action.Mark mark =
        rig.actions.stream()
            .filter(Action.Mark.class::isInstance)
            .map(Action.Mark.class::cast)
            .findFirst()
            .orElseThrow();
    PodStatus status = low.status();
    planner.putPod(
        low.withStatus(
            new PodStatus(
                status.phase(),
                status.node(),
                null,
                false,
                status.ready(),
                status.runningSince(),
                null,
                mark.mark())));
    assertThat(rig.after(SECOND).actions).noneMatch(Action.Evict.class::isInstance);
    return early;
  }
}
