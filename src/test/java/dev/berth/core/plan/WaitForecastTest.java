package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which new pods get the gate. */
class WaitForecastTest {
  private final PlannerRig rig =
      new PlannerRig()
          .nodes(
              IntStream.range(0, 100)
                  .mapToObj(i -> node("n" + i, "r" + i / 4, gpus(4)))
                  .toArray(NodeInfo[]::new));

  private boolean waits(Facts.PodFacts pod) {
    return rig.planner.wouldWait(pod.info(), false);
  }

  private void maximum(int gpus) {
    rig.planner.putQueue(queue("team", Resources.NONE, gpus(gpus)));
    rig.plan();
  }

  private long ungatedOf(int count, IntFunction<Facts.PodFacts> pod) {
    return IntStream.range(0, count).mapToObj(pod).filter(it -> !waits(it)).count();
  }

  @Test
  void podsThatTheWatchHasNotShownCountAgainstTheMaximum() {
    maximum(10);
    assertThat(ungatedOf(50, i -> pod("p" + i, gpus(1)))).isEqualTo(10);
  }

  @Test
  void theyCountOnceWhenItHas() {
    maximum(10);
    assertThat(ungatedOf(6, i -> pod("p" + i, gpus(1)))).isEqualTo(6);
    rig.addEach(6, i -> pod("p" + i, gpus(1)));
    assertThat(ungatedOf(10, i -> pod("q" + i, gpus(1)))).isEqualTo(4);
  }

  @Test
  void dryRunsAndPodsThatNeverCameCountForNothing() {
    maximum(1);
    assertThat(rig.planner.wouldWait(pod("dry", gpus(1)).info(), true)).isFalse();
    assertThat(waits(pod("denied", gpus(1)))).isFalse();
    assertThat(waits(pod("next", gpus(1)))).isTrue();
    rig.after(Duration.ofSeconds(6));
    assertThat(waits(pod("later", gpus(1)))).isFalse();
  }

  @Test
  void aGangCountsWholeFromItsFirstPod() {
    maximum(24);
    List<Boolean> answers =
        IntStream.range(0, 32)
            .mapToObj(i -> waits(pod("p" + i, gpus(1)).gang("g" + i % 2, 16)))
            .toList();
    assertThat(answers).isEqualTo(IntStream.range(0, 32).mapToObj(i -> i % 2 == 1).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "16, 0, 0, false",
    "31, 1, 0, true",
    "32, 1, 0, false",
    "80, 9, 0, false",
    "16, 1, 6, false"
  })
  void aGangGetsTheGateIfJobsThatCameWithItCouldTakeItsRoom(
      int maximum, int otherJobs, int secondsLater, boolean gated) {
    maximum(maximum);
    for (int job = 0; job <= otherJobs; job++) {
      rig.planner.putController(new ControllerInfo("team", "Job", "j" + job, Facts.START, 16));
    }
    rig.after(Duration.ofSeconds(secondsLater));

    assertThat(waits(pod("first", gpus(1)).ownedBy("Job", "j0").annotation(Keys.MIN_PODS, "16")))
        .isEqualTo(gated);
  }

  @Test
  void soItDoesIfTheWatchShowsThoseJobsLate() {
    IntFunction<Facts.PodFacts> member =
        i -> pod("p" + i, gpus(1)).ownedBy("Job", "own").annotation(Keys.MIN_PODS, "16");
    maximum(16);
    assertThat(waits(member.apply(0))).isTrue();

    rig.planner.putController(new ControllerInfo("team", "Job", "own", Facts.START, 16));
    assertThat(waits(member.apply(1))).isFalse();

    rig.planner.putController(new ControllerInfo("team", "Job", "other", Facts.START, 16));
    assertThat(waits(member.apply(2))).isTrue();
  }

  @Test
  void anotherTenantsJobsDoNotHideThem() {
    maximum(16);
    rig.planner.putController(new ControllerInfo("team", "Job", "own", Facts.START, 16));
    rig.planner.putController(new ControllerInfo("team", "Job", "rival", Facts.START, 16));
    for (int job = 0; job < 100; job++) {
      rig.planner.putController(new ControllerInfo("other", "Job", "j" + job, Facts.START, 16));
    }

    assertThat(waits(pod("p", gpus(1)).ownedBy("Job", "own").annotation(Keys.MIN_PODS, "16")))
        .isTrue();
  }

  @Test
  void aBurstFillsTheFreeRoomAndNoMore() {
    rig.addEach(80, i -> pod("running-" + i, gpus(4)).on("n" + i));
    assertThat(ungatedOf(300, i -> pod("p" + i, gpus(3)))).isEqualTo(20);
    assertThat(waits(pod("elsewhere", cpus(0)).selecting("pool", "none"))).isTrue();
  }

  @Test
  void aLargeGangAndThePodsBehindALongLineGetTheGate() {
    assertThat(waits(pod("member", gpus(1)).gang("large", 65))).isTrue();
    rig.addEach(63, i -> pod("p" + i, gpus(1)));
    assertThat(rig.planner.wouldWait(pod("last", gpus(1)).info(), true)).isFalse();
    rig.add(pod("last", gpus(1)));
    assertThat(waits(pod("next", gpus(1)))).isTrue();

    rig.planner.filter(pod("last", gpus(1)).info(), List.of(rig.nodeOf("last")));
    assertThat(waits(pod("next", gpus(1)))).isFalse();
  }

  @Test
  void aPodThatCannotStartAsItIsGetsTheGate() {
    assertThat(waits(pod("lost", gpus(1)).label(Keys.QUEUE, "none"))).isTrue();
    assertThat(waits(pod("invalid", gpus(1)).annotation(Keys.MIN_PODS, "many"))).isTrue();
    rig.planner.putController(new ControllerInfo("team", "Job", "short", Facts.START, 8));
    assertThat(
            waits(pod("member", gpus(1)).ownedBy("Job", "short").annotation(Keys.MIN_PODS, "16")))
        .isTrue();
    assertThat(waits(pod("whole", gpus(1)).ownedBy("Job", "short").annotation(Keys.MIN_PODS, "8")))
        .isFalse();
  }

  @Test
  void whatOnlyASearchShowsIsLearntFromTheFirstOfAKind() {
    BiFunction<String, Integer, Facts.PodFacts> member =
        (gang, i) -> pod(gang + i, gpus(4)).gang(gang, 5).annotation(Keys.WITHIN, "rack");
    assertThat(ungatedOf(5, i -> member.apply("a", i))).isEqualTo(5);
    rig.addEach(5, i -> member.apply("a", i));
    assertThat(ungatedOf(5, i -> member.apply("b", i))).isZero();
    assertThat(waits(pod("unlike", gpus(4)))).isFalse();
  }

  @Test
  void ofGangsThatStayShortFewPodsGoWithoutTheGate() {
    assertThat(ungatedOf(189, i -> pod("p" + i, gpus(1)).gang("g" + i / 63, 64))).isEqualTo(32);
  }

  @Test
  void podsWithRulesCountForMore() {
    assertThat(ungatedOf(80, i -> pod("p" + i, gpus(1)).awayFrom("web", "kubernetes.io/hostname")))
        .isEqualTo(16);
  }

  @Test
  void aQueueThatHasManyPodsTriedInVainGetsTheGateForAll() {
    rig.addEach(16, i -> pod("p" + i, gpus(5 + i)));
    assertThat(waits(pod("small", gpus(1)))).isTrue();
    rig.planner.putQueue(queue("other", Resources.NONE, Resources.NONE));
    rig.plan();
    assertThat(waits(pod("small", gpus(1)).in("other"))).isFalse();
  }
}
