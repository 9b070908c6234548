package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WorkersRoomTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(6)));

  private static PodFacts spark(String application, String name, String role) {
    return pod(name, cpus(1)).label("spark-app-selector", application).label("spark-role", role);
  }

  private static PodFacts driver(String name, int workers) {
    return spark(name, name, "driver")
        .annotation(Keys.WORKERS, Integer.toString(workers))
        .annotation(Keys.WORKER_REQUESTS, "cpu=1000m");
  }

  /** As a planner finds it after a restart. */
  private void addRunning(PodFacts driver) {
    rig.planner.putPod(driver.info().withStatus(PodStatus.running("n", Facts.START)));
    rig.plan();
  }

  @Test
  void otherPodsLeaveTheRoomThatTheWorkersThenTake() {
    addRunning(driver("a", 3));
    rig.addEach(4, i -> pod("other" + i, cpus(1)).aged(100));
    assertThat(rig.nodesOf("other")).hasSize(2);
    assertThat(rig.refusalOf("other3").message())
        .endsWith("3 still to come, each asking for cpu=1");

    rig.addEach(3, i -> spark("a", "worker" + i, "executor"));
    assertThat(rig.nodesOf("worker")).hasSize(3);
  }

  @Test
  void theRoomIsGivenUpIfTheWorkersDoNotCome() {
    addRunning(driver("a", 5));
    rig.add(pod("other", cpus(1))).after(Duration.ofSeconds(119));
    assertThat(rig.refusalOf("other").reason()).isEqualTo(Reason.ROOM_FOR_WORKERS);

    assertThat(rig.after(Duration.ofSeconds(1)).nodeOf("other")).isEqualTo("n");
  }

  @Test
  void aDriverWaitsForAWhileUntilItsWorkersFitToo() {
    rig.add(spark("a", "a", "driver").on("n"), driver("b", 5));
    assertThat(rig.refusalOf("b").reason()).isEqualTo(Reason.WORKERS_DO_NOT_FIT);

    assertThat(rig.after(Duration.ofMinutes(2)).nodeOf("b")).isEqualTo("n");
  }

  @Test
  void theOnlyDriverStartsThoughItsWorkersNeedMoreNodes() {
    assertThat(rig.add(driver("a", 50)).nodeOf("a")).isEqualTo("n");
  }

  @Test
  void theRoomIsKeptUnderTheMaximumToo() {
    rig.planner.putQueue(queue("team", Resources.NONE, cpus(3)));
    addRunning(driver("a", 2));
    rig.add(pod("own", cpus(1)), pod("foreign", cpus(3)).in("elsewhere"));

    assertThat(rig.refusalOf("own").reason()).isEqualTo(Reason.ROOM_FOR_WORKERS);
    assertThat(rig.nodeOf("foreign")).isEqualTo("n");
  }

  @Test
  void aGuaranteeAndAHigherPriorityTakeTheRoom() {
    rig.planner.putQueue(queue("owner", cpus(2), Resources.NONE));
    addRunning(driver("a", 5));
    rig.add(pod("owed", cpus(2)).in("owner"), pod("urgent", cpus(1)).priority(1));

    assertThat(rig.nodeOf("owed")).isEqualTo("n");
    assertThat(rig.nodeOf("urgent")).isEqualTo("n");
  }

  @Test
  void aPodGoesToAnotherNodeRatherThanBreakUpTheRoom() {
    rig.nodes(node("small", "other", cpus(1)));
    addRunning(driver("a", 1).annotation(Keys.WORKER_REQUESTS, "cpu=5000m"));

    assertThat(rig.add(pod("other", cpus(1))).nodeOf("other")).isEqualTo("small");
  }
}
