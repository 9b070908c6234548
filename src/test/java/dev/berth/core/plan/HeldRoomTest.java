package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No annotation on another pod takes from a unit the nodes that are held for it. */
class HeldRoomTest {
  private final PlannerRig rig = new PlannerRig();
  private final PodFacts blocker = pod("blocker", cpus(4)).aged(4000).on("held");

  @Test
  void declaredWorkersDoNotTakeTheNodeThatHasDrained() {
    starve();
    start(driver(8), "side");

    rig.planner.removePod(blocker.info().ref());
    rig.after(ofSeconds(2));

    assertThat(rig.nodeOf("big")).isEqualTo("held");
  }

  @Test
  void aHolderKeepsItsNodeWhileOtherRoomIsKeptForWorkers() {
    starve();
    start(driver(8), "side");

    rig.nodes(node("spare", "r", cpus(8))).after(ofSeconds(2));

    assertThat(rig.refusalOf("big").reason()).isEqualTo(Reason.ROOM_FOR_WORKERS);
    assertThat(held()).containsExactly("held");
  }

  @Test
  void declaredWorkersDoNotTakeTheNodesThatArriveForAGang() {
    rig.nodes(node("side", "r", cpus(1)));
    rig.addEach(2, i -> pod("g-" + i, cpus(7)).gang("g", 2)).after(ofSeconds(2));
    rig.nodes(node("a", "r", cpus(8)).withCreation(now())).after(ofSeconds(2));
    start(driver(8), "side");

    rig.nodes(node("b", "r", cpus(8)).withCreation(now())).after(ofSeconds(2));

    assertThat(rig.nodesOf("g-")).containsExactlyInAnyOrder("a", "b");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"100h", "never"})
  void backfillOverrunsThoughItsRuntimeIsEdited(String edited) {
    blocker.annotation(Keys.EXPECTED_RUNTIME, "70m");
    starve();
    PodFacts brief = pod("brief", cpus(2)).annotation(Keys.EXPECTED_RUNTIME, "1m");
    assertThat(rig.add(brief).nodeOf("brief")).isEqualTo("held");
    start(brief, "held");

    PodFacts same = pod("brief", cpus(2));
    start(edited == null ? same : same.annotation(Keys.EXPECTED_RUNTIME, edited), "held");
    rig.planner.removePod(blocker.info().ref());
    rig.after(ofMinutes(2));

    assertThat(rig.victims()).containsExactly("brief");
  }

  @Test
  void anEntitledUnitHoldsTheNodeWhoseEntitledPodsEndFirst() {
    rig.planner.putQueue(queue("team", cpus(8), Resources.NONE));
    rig.planner.putQueue(queue("other", cpus(4), Resources.NONE));
    rig.nodes(node("a", "r", cpus(8)), node("b", "r", cpus(8)));
    rig.add(
        pod("late", cpus(2)).in("other").annotation(Keys.EXPECTED_RUNTIME, "5h").on("a"),
        pod("soon", cpus(2)).in("other").annotation(Keys.EXPECTED_RUNTIME, "2h").on("b"),
        pod("borrower", cpus(2)).annotation(Keys.EXPECTED_RUNTIME, "9h").on("b"),
        pod("big", cpus(8)).in("team").aged(10));

    start(pod("overtaker", cpus(2)), "a");
    rig.after(ofSeconds(30));

    assertThat(held()).containsExactly("b");
  }

  private void starve() {
    rig.nodes(node("held", "r", cpus(8)), node("full", "r", cpus(8)), node("side", "r", cpus(1)));
    rig.add(blocker, pod("other", cpus(8)).unmanaged().on("full"), pod("big", cpus(8)).aged(10));
    PodFacts overtaker = pod("overtaker", cpus(2));
    start(overtaker, "held");
    rig.after(ofSeconds(30));
    rig.planner.removePod(overtaker.info().ref());
    rig.after(ofSeconds(2));
    assertThat(held()).containsExactly("held");
  }

  private static PodFacts driver(int workers) {
    return pod("driver", cpus(1))
        .label("spark-app-selector", "app")
        .label("spark-role", "driver")
        .annotation(Keys.WORKERS, Integer.toString(workers))
        .annotation(Keys.WORKER_REQUESTS, "cpu=1000m");
  }

  private void start(PodFacts pod, String node) {
    rig.planner.putPod(pod.info().withStatus(PodStatus.running(node, now())));
    rig.plan();
  }

  private Instant now() {
    return rig.planner.parts().timers.now();
  }

  private Set<String> held() {
    return rig.planner.snapshot().heldNodes().keySet();
  }
}
