package dev.berth.core.gates;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A queue has few pods at a time in kube-scheduler's line. */
class GatePacerTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(200)));
  private final List<PodInfo> gang =
      IntStream.range(0, 100)
          .mapToObj(i -> pod("member-" + i, cpus(1)).gang("large", 100).info())
          .toList();

  @BeforeEach
  void aGatedGangMayStart() {
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
    rig.planner.putQueue(queue("other", Resources.NONE, Resources.NONE));
    gang.forEach(this::putGated);
    rig.plan();
  }

  private void putGated(PodInfo pod) {
    rig.planner.putPod(pod.withStatus(pod.status().withGate(PodStatus.Gate.HIDDEN)));
  }

  private List<PodRef> lifted() {
    return written(Action.LiftGate.class);
  }

  private List<PodRef> written(Class<? extends Action> kind) {
    return rig.actions.stream().filter(kind::isInstance).map(Action::pod).distinct().toList();
  }

  @Test
  void eachPodThatPassesFilterMakesWayForTheNext() {
    assertThat(lifted()).hasSize(GatePacer.WINDOW);
    PodInfo first =
        gang.stream().filter(pod -> lifted().contains(pod.ref())).findFirst().orElseThrow();

    rig.planner.putPod(first);
    assertThat(rig.planner.filter(first, List.of("n")).passed()).containsExactly("n");
    rig.plan();

    assertThat(lifted()).hasSize(GatePacer.WINDOW + 1);
  }

  @Test
  void podsWithRulesGoFewerAtATime() {
    IntStream.range(0, 100)
        .mapToObj(
            i ->
                pod("spread-" + i, cpus(1))
                    .in("other")
                    .spreading("web", "kubernetes.io/hostname")
                    .info())
        .forEach(this::putGated);
    rig.plan();

    assertThat(lifted())
        .filteredOn(pod -> pod.namespace().equals("other"))
        .hasSize(GatePacer.WINDOW / 2);
  }

  @Test
  void eachPodThatIsSeenToBeShownMakesWayForTheNext() {
    List<PodInfo> huge =
        IntStream.range(0, 60)
            .mapToObj(i -> pod("huge-" + i, cpus(300)).in("other").gang("huge", 60).info())
            .toList();
    huge.forEach(this::putGated);
    rig.after(Duration.ofSeconds(1));
    List<PodRef> first = written(Action.ShowToAutoscalers.class);
    assertThat(first).hasSize(GatePacer.WINDOW);

    huge.stream()
        .filter(pod -> first.contains(pod.ref()))
        .forEach(
            pod -> rig.planner.putPod(pod.withStatus(pod.status().withGate(PodStatus.Gate.SHOWN))));
    rig.plan();

    assertThat(written(Action.ShowToAutoscalers.class)).hasSize(2 * GatePacer.WINDOW);
  }

  @Test
  void anotherQueuesPodIsLiftedAtOnce() {
    PodInfo other = pod("small", cpus(1)).in("other").info();
    putGated(other);
    rig.plan();

    assertThat(lifted()).hasSize(GatePacer.WINDOW + 1).contains(other.ref());
  }

  @Test
  void aPodThatMayStartGoesAheadOfThoseThatWillOnlyBeTried() {
    rig.planner.liftEveryGate();
    IntStream.range(0, 60)
        .mapToObj(i -> pod("huge-" + i, cpus(300)).in("other").gang("huge", 60).info())
        .forEach(this::putGated);
    rig.after(Duration.ofSeconds(1));
    PodInfo small = pod("small", cpus(1)).in("other").info();
    putGated(small);
    rig.plan().afterSearches();

    assertThat(lifted().stream().filter(pod -> pod.namespace().equals("other")))
        .hasSize(61)
        .element(GatePacer.WINDOW)
        .isEqualTo(small.ref());
  }

  @Test
  void withTheGateOffEveryPodIsLiftedInTheEnd() {
    rig.planner.putQueue(queue("other", Resources.NONE, cpus(1)));
    IntStream.range(0, 100)
        .mapToObj(i -> pod("over-" + i, cpus(2)).in("other").info())
        .forEach(this::putGated);
    assertThat(rig.afterSearches().actions)
        .noneMatch(action -> action.pod().namespace().equals("other"));

    rig.planner.liftEveryGate();
    rig.afterSearches();

    assertThat(lifted()).hasSize(200);
  }

  @Test
  void podsThatAreNeverTriedKeepNoneBehindTheGate() {
    rig.after(GatePacer.PATIENCE);
    assertThat(lifted()).hasSize(2 * GatePacer.WINDOW);

    IntStream.range(0, 100 / GatePacer.WINDOW).forEach(i -> rig.after(GatePacer.PATIENCE));
    assertThat(lifted()).hasSize(100);
  }

  @Test
  void aPodThatLosesItsRoomBeforeItsTurnKeepsItsGate() {
    rig.planner.putQueue(queue("team", Resources.NONE, cpus(1)));
    rig.plan();
    PodInfo first = gang.get(0);
    rig.planner.putPod(first);
    assertThat(rig.planner.filter(first, List.of("n")).passed()).isEmpty();
    rig.afterSearches();

    assertThat(lifted()).hasSize(GatePacer.WINDOW);
  }
}
