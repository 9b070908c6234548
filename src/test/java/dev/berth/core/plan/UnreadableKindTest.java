package dev.berth.core.plan;

import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Terms;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.keys.UnreadableKind;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** RayClusters cannot be listed. */
class UnreadableKindTest {
  private static final UnreadableKind RAY =
      new UnreadableKind("rayclusters.v1.ray.io", Frameworks.RAY, "it is down");

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", gpus(3)));

  @Test
  void itsPodsWaitForAsLongAsThatLastsAndOthersStart() {
    rig.planner.putUnreadableKind(RAY);

    rig.add(ray("ray-0"), pod("plain", gpus(1))).after(Duration.ofHours(1));

    assertThat(rig.nodeOf("plain")).isEqualTo("n");
    assertThat(rig.refusalOf("ray-0").reason()).isEqualTo(Reason.GROUP_UNREADABLE);
    assertThat(rig.refusalOf("ray-0").detail()).isEqualTo("RayCluster x, since it is down");

    seeAGangOf(2);
    rig.planner.removeUnreadableKind(RAY.resource());
    assertThat(rig.plan().refusalOf("ray-0").reason()).isEqualTo(Reason.GANG_INCOMPLETE);
    assertThat(rig.add(ray("ray-1")).nodesOf("ray")).hasSize(2);
  }

  @Test
  void aPodLosesItsHoldWhenTheKindFails() {
    seeAGangOf(2);
    assertThat(rig.add(ray("ray-0"), ray("ray-1")).nodesOf("ray")).hasSize(2);

    rig.planner.putUnreadableKind(RAY);

    assertThat(rig.plan().nodesOf("ray")).isEmpty();
  }

  @Test
  void aPodThatStatesItsOwnSizeNeedsNoObject() {
    rig.planner.putUnreadableKind(RAY);

    rig.addEach(2, i -> ray("ray-" + i).annotation(Keys.MIN_PODS, "2"));

    assertThat(rig.nodesOf("ray")).hasSize(2);
  }

  @Test
  void aReclaimTakesOthersAtOnceAndTheGangOnlyWhenItCanGoWhole() {
    rig.planner.putUnreadableKind(RAY);
    rig.planner.putQueue(queue("owner", gpus(3), Resources.NONE));
    rig.add(pod("plain", gpus(1)).aged(60).on("n"), ray("ray-0").on("n"), ray("ray-1").on("n"));

    rig.addEach(2, i -> pod("asker-" + i, gpus(1)).in("owner")).after(Duration.ofSeconds(2));

    assertThat(rig.victims()).containsExactly("plain");

    seeAGangOf(2);
    rig.planner.removeUnreadableKind(RAY.resource());
    rig.after(Duration.ofSeconds(2));
    assertThat(rig.victims()).contains("ray-0", "ray-1");
  }

  @Test
  void aGangWhoseMemberWaitsForThatIsNotRolledBack() {
    seeAGangOf(2);
    rig.add(pod("other", gpus(2)).unmanaged().on("n"), ray("ray-0").on("n"), ray("ray-1"));

    rig.planner.putUnreadableKind(RAY);

    assertThat(rig.plan().after(Duration.ofHours(1)).victims()).isEmpty();

    rig.planner.removeUnreadableKind(RAY.resource());
    assertThat(rig.plan().after(Duration.ofHours(1)).victims()).containsExactly("ray-0");
  }

  private void seeAGangOf(int size) {
    rig.planner.putController(
        new ControllerInfo(
            "team", Frameworks.RAY, "x", Facts.START, 0, 0, new Terms(size, false, null)));
  }

  private static PodFacts ray(String name) {
    return pod(name, gpus(1)).label("ray.io/cluster", "x");
  }
}
