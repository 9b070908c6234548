package dev.berth.core.moves;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Terms;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.queue.spec.QueueOptions;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pod is moved only if its controller would replace it at once. */
class ReplacementsTest {
  private final PlannerRig rig = new PlannerRig();

  private void cluster(Replacement replacement, int replicas) {
    rig.planner.putQueue(
        queue("team", gpus(16), Resources.NONE).with(QueueOptions.NONE.withMovable(true)));
    rig.nodes(node("n0", "r0", gpus(8)), node("n1", "r0", gpus(8)));
    rig.planner.putController(
        new ControllerInfo(
            "team",
            "StatefulSet",
            "db",
            START,
            replicas,
            0,
            Terms.NONE,
            JobEviction.UNTRACK,
            null,
            replacement,
            0));
  }

  private void run(int index, int size, String node, boolean ready) {
    PodInfo info = pod("db-" + index, gpus(size)).aged(7_200).ownedBy("StatefulSet", "db").info();
    rig.planner.putPod(
        info.withStatus(
            new PodStatus(
                PodStatus.Phase.RUNNING,
                node,
                null,
                false,
                ready,
                START.minusSeconds(3_600),
                null,
                null)));
  }

  private Set<String> movedForAWholeNode() {
    rig.add(pod("whole", gpus(8))).after(Duration.ofSeconds(1));
    assertThat(rig.faults).isEmpty();
    return rig.victims();
  }

  @ParameterizedTest
  @CsvSource({"ALWAYS, 1", "IN_ORDER, 1", "NEVER, 0"})
  void onePodIsMovedUnlessNoneWouldFollow(Replacement replacement, int moved) {
    cluster(replacement, 2);
    run(0, 1, "n0", true);
    run(1, 1, "n1", true);

    assertThat(movedForAWholeNode()).hasSize(moved);
  }

  @ParameterizedTest
  @CsvSource({"ALWAYS, 2", "IN_ORDER, 0"})
  void anOrderedSetNeverLosesTwoPodsAtOnce(Replacement replacement, int moved) {
    cluster(replacement, 4);
    IntStream.range(0, 4).forEach(index -> run(index, 1, "n" + index % 2, true));

    assertThat(movedForAWholeNode()).hasSize(moved);
  }

  @Test
  void aPodOfAnOrderedSetStaysUntilTheOthersAreReady() {
    cluster(Replacement.IN_ORDER, 3);
    run(0, 1, "n0", false);
    run(1, 1, "n0", true);
    run(2, 1, "n1", true);
    assertThat(movedForAWholeNode()).isEmpty();

    run(0, 1, "n0", true);
    rig.after(Duration.ofSeconds(1));

    assertThat(rig.victims()).containsExactly("db-2");
  }
}
