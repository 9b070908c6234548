package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.memory.Memory;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a second planner makes of the first one's memories. */
class MemoriesTest {
  private final PlannerRig first = new PlannerRig().nodes(node("n", "r", cpus(4)));
  private final PlannerRig second = new PlannerRig();
  private final PodFacts eldest = pod("eldest", cpus(1)).workload("w").aged(500).on("n");
  private final PodFacts younger = pod("younger", cpus(9)).workload("w").aged(100);

  /** The memories come ahead of the facts, as they may in the service. */
  private void restartWith(List<Memory> memories, PodFacts... pods) {
    second.planner.recall(memories);
    second.planner.putNode(node("n", "r", cpus(4)));
    second.add(pods);
  }

  private static Pod podOf(PlannerRig rig, String uid) {
    return Objects.requireNonNull(rig.planner.parts().state.pod(uid));
  }

  @Test
  void whatTheFactsTellAnywayIsNotRemembered() {
    first.add(
        pod("alone", cpus(1)).on("n"),
        pod("g0", cpus(9)).gang("g", 2),
        pod("g1", cpus(9)).gang("g", 2));
    first.add(pod("alone", cpus(1)).label("edited", "harmlessly").on("n"));

    assertThat(first.planner.memories()).isEmpty();
  }

  @Test
  void anAgeOutlivesAnEldestPodThatGoesWhileNoPlannerRuns() {
    first.add(eldest, younger);

    restartWith(first.planner.memories(), younger);

    assertThat(podOf(second, "younger").workload().createdAt()).isEqualTo(START.minusSeconds(500));
    assertThat(second.planner.memories()).isEqualTo(first.planner.memories());
  }

  @Test
  void aLaterWorkloadOfTheSameNameInheritsNothing() {
    first.add(eldest, younger);
    first.planner.parts().book.backOff(podOf(first, "younger").workload());

    restartWith(first.planner.memories(), pod("later", cpus(9)).workload("w"));

    assertThat(podOf(second, "later").workload().createdAt()).isEqualTo(START);
    assertThat(second.planner.memories()).isEmpty();
  }

  @ParameterizedTest(name = "recreated after {0} minutes, before the restart: {1}")
  @CsvSource({"59, true, true", "59, false, true", "61, true, false", "61, false, false"})
  void anEvictedWorkloadKeepsItsAgeForAnHour(int minutes, boolean early, boolean keeps) {
    podOf(first.add(eldest), "eldest").workload().noteEvicted(START);
    first.planner.removePod(eldest.info().ref());
    PodFacts again = pod("again", cpus(1)).workload("w").aged(-60 * minutes);

    restartWith(first.plan().planner.memories(), early ? new PodFacts[] {again} : new PodFacts[0]);

    Instant age = podOf(second.add(again), "again").workload().createdAt();
    assertThat(age).isEqualTo((keeps ? eldest : again).info().createdAt());
    assertThat(first.after(ofMinutes(60)).planner.memories()).isEmpty();
  }

  @Test
  void aBackOffGoesOnAndDoubles() {
    Duration pause =
        first.add(younger).planner.parts().book.backOff(podOf(first, "younger").workload());

    restartWith(first.planner.memories(), younger);

    Workload workload = podOf(second, "younger").workload();
    assertThat(workload.isBackingOff(START)).isTrue();
    assertThat(second.after(pause).planner.parts().book.backOff(workload))
        .isEqualTo(pause.multipliedBy(2));
  }

  @Test
  void aGangThatWasRolledBackStillPausesInTheFirstPass() {
    PodFacts refused = pod("g1", cpus(1)).gang("g", 2);
    first.add(pod("g0", cpus(1)).gang("g", 2).on("n"), refused);
    for (int seconds = 0; seconds < 1000 && first.victims().isEmpty(); seconds++) {
      first.planner.filter(refused.info(), List.of("unknown"));
      first.after(ofSeconds(1));
    }

    restartWith(
        first.planner.memories(),
        pod("again0", cpus(1)).gang("g", 2),
        pod("again1", cpus(1)).gang("g", 2));

    assertThat(second.refusalOf("again0").reason()).isEqualTo(Reason.TURNED_DOWN);
    assertThat(second.after(ofMinutes(30)).nodesOf("again")).hasSize(2);
  }

  @Test
  void aNodeThatWasTurnedDownIsStillPassedOver() {
    PodFacts pod = pod("p", cpus(1)).annotation(Keys.FAVORED_NODES, "n");
    second.planner.putNode(node("other", "r", cpus(4)));

    restartWith(List.of(new Memory.TurnedDown(pod.info().ref(), List.of("n"))), pod);

    assertThat(second.nodeOf("p")).isEqualTo("other");
  }

  @Test
  void aPodThatFailedToBindStepsAsideUntilItsPauseEnds() {
    Memory.Pause pause = new Memory.Pause(ofMinutes(8), START.plus(ofMinutes(3)));
    List<Memory> memories =
        List.of(new Memory.FailedBinds(younger.info().ref(), 3, pause, null, false));

    restartWith(memories, younger);

    assertThat(podOf(second, "younger").failsToBind()).isTrue();
    assertThat(podOf(second.after(ofMinutes(3)), "younger").failsToBind()).isFalse();
    assertThat(second.planner.memories()).isEqualTo(memories);
  }

  @Test
  void aResizedPodIsStillKnownToDifferFromItsTemplate() {
    PodFacts resized = pod("p", cpus(2)).on("n");
    first.add(pod("p", cpus(1)).on("n")).add(resized);

    restartWith(first.planner.memories(), resized);

    assertThat(podOf(second, "p").unedited().spec().requests()).isEqualTo(cpus(1));
    assertThat(second.planner.memories()).hasSize(1).isEqualTo(first.planner.memories());
  }

  @Test
  void aPodIsStillKeptToTheRuntimeThatItDeclaredOnAHeldNode() {
    PodFacts raised = pod("p", cpus(1)).annotation(Keys.EXPECTED_RUNTIME, "9h").on("n");
    List<Memory> memories =
        List.of(new Memory.Edited(raised.info().ref(), Map.of("cpu", 1000L), null, ofMinutes(5)));

    restartWith(memories, raised);

    assertThat(podOf(second, "p").promisedRuntime()).isEqualTo(ofMinutes(5));
    assertThat(second.planner.memories()).isEqualTo(memories);
  }

  @Test
  void theReplacementOfAMovedPodRestsEvenIfItComesAfterTheRestart() {
    Owner set = new Owner("StatefulSet", "model", "uid");
    restartWith(List.of(new Memory.Moved(set, START.plus(ofMinutes(5)))));

    second.add(pod("model-0", cpus(1)).createdBy(set, START), pod("other", cpus(1)));

    assertThat(podOf(second, "model-0").mayHaveBeenMoved()).isTrue();
    assertThat(podOf(second, "other").mayHaveBeenMoved()).isFalse();
  }

  @Test
  void memoriesThatComeLateStillCount() {
    first.add(eldest, younger);
    restartWith(List.of(), younger);

    second.planner.recall(first.planner.memories());

    assertThat(podOf(second.plan(), "younger").workload().createdAt())
        .isEqualTo(eldest.info().createdAt());
  }

  @Test
  void theFirstPassGivesRoomByTheRememberedAge() {
    podOf(first.add(pod("veteran", cpus(4)).aged(500).on("n")), "veteran")
        .workload()
        .noteEvicted(START);
    first.planner.removePod(pod("veteran", cpus(4)).info().ref());

    restartWith(
        first.plan().planner.memories(),
        pod("rival", cpus(4)).aged(100),
        pod("veteran", cpus(4)).uid("again"));

    assertThat(second.nodeOf("again")).isEqualTo("n");
  }
}
