package dev.berth.kube.translate;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static dev.berth.kube.translate.FrameworksTest.kind;
import static dev.berth.kube.translate.FrameworksTest.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A LeaderWorkerSet's leader starts first, but neither it nor its workers outlive the other. */
class LeaderReadyTest {
  private static final String LWS = "leaderworkerset.sigs.k8s.io/";

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(4)));

  @BeforeEach
  void declareTheSet() {
    rig.planner.putController(
        kind("LeaderWorkerSet").translate(object(null, "startupPolicy: LeaderReady")));
    rig.planner.putQueue(queue("team", cpus(1), Resources.NONE));
    rig.planner.putQueue(queue("owner", cpus(3), Resources.NONE));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aLeaderThatTheGuaranteeCoversIsAVictimWithItsWorkers(int size) {
    rig.addEach(size, i -> lws(i, size).on("n"));

    rig.add(pod("asker", cpus(3)).in("owner")).after(Duration.ofSeconds(2));

    assertThat(rig.victims()).hasSize(size).contains("lws0");
  }

  @Test
  void theLeadersRoomCostsItsWorkersToo() {
    rig.nodes(node("small", "r", cpus(1)));
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
    rig.add(lws(0, 3).on("small"), lws(1, 3).on("n"), lws(2, 3).on("n"));

    rig.add(pod("asker", cpus(1)).in("owner").selecting("kubernetes.io/hostname", "small"));

    assertThat(rig.after(Duration.ofSeconds(2)).victims())
        .containsExactlyInAnyOrder("lws0", "lws1", "lws2");
  }

  @Test
  void workersStartTogetherBesideTheirRunningLeader() {
    rig.add(lws(0, 3).on("n"), lws(1, 3));
    assertThat(rig.refusalOf("lws1").reason()).isEqualTo(Reason.GANG_INCOMPLETE);

    assertThat(rig.add(lws(2, 3)).nodesOf("lws")).hasSize(2);
  }

  @Test
  void aLeaderIsNotRolledBackWhileAllItsWorkersWait() {
    rig.add(pod("other", cpus(2)).unmanaged().on("n"), lws(0, 3).on("n"), lws(1, 3), lws(2, 3));

    rig.after(Duration.ofHours(1)).after(Duration.ofSeconds(2));

    assertThat(rig.nodesOf("lws")).isEmpty();
    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void theRollbackOfItsWorkersTakesTheLeader() {
    rig.add(
        pod("other", cpus(2)).unmanaged().on("n"), lws(0, 3).on("n"), lws(1, 3).on("n"), lws(2, 3));

    rig.after(Duration.ofHours(1)).after(Duration.ofSeconds(2));

    assertThat(rig.victims()).containsExactlyInAnyOrder("lws0", "lws1");
  }

  @Test
  void aLeaderOfAnotherQueueOrSchedulerHoldsUpNoWorker() {
    rig.add(lws(0, 3).label(Keys.QUEUE, "default").on("n"), lws(1, 3), lws(2, 3));
    assertThat(rig.nodesOf("lws")).hasSize(2);

    assertThat(rig.add(lws(0, 3).unmanaged().on("n")).nodesOf("lws")).hasSize(2);
  }

  private static PodFacts lws(int index, int size) {
    return pod("lws" + index, cpus(1))
        .aged(index == 0 ? 60 : 0)
        .ownedBy("StatefulSet", index == 0 ? "x" : "x-0")
        .label(LWS + "name", "x")
        .label(LWS + "group-index", "0")
        .label(LWS + "worker-index", Integer.toString(index))
        .annotation(LWS + "size", Integer.toString(size));
  }
}
