package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GatesTest {
  private static final String GPU = Workload.GPU;

  private static Simulation cluster(int nodes, int maximum) {
    return PromiseChecker.simulation(1)
        .add(Nodes.named("n", nodes).gpus(2))
        .apply(Queue.named("lab").max(GPU, maximum))
        .runFor(Duration.ofSeconds(2));
  }

  private static long gated(View view, Workload workload) {
    return view.waiting(workload).stream().filter(pod -> pod.status().behindGate()).count();
  }

  private static long shown(View view, Workload workload) {
    return view.waiting(workload).stream()
        .filter(pod -> pod.status().unschedulable() || pod.status().gate() == PodStatus.Gate.SHOWN)
        .count();
  }

  @Test
  void aBacklogAboveTheMaximumStaysBehindTheGateAndStartsInTurn() {
    Workload backlog =
        Workload.job("lab", "backlog", 6).gpus(1).runsFor(Duration.ofMinutes(10)).behindGate();
    Workload first =
        Workload.job("lab", "first", 3).gpus(1).runsFor(Duration.ofMinutes(10)).behindGate();
    Simulation simulation =
        cluster(4, 3)
            .submit(first)
            .runFor(Duration.ofSeconds(5))
            .submit(backlog)
            .runFor(Duration.ofMinutes(1));
    assertThat(simulation.view().running(first)).hasSize(3);
    assertThat(gated(simulation.view(), backlog)).isEqualTo(6);
    assertThat(shown(simulation.view(), backlog)).isZero();
    assertThat(simulation.view().reasons(backlog)).containsExactly(Reason.AT_MAXIMUM);
    assertThat(simulation.runUntilQuiet().view().waiting(backlog)).isEmpty();
  }

  @Test
  void autoscalersSeeJustThePodsThatTheMaximumHasRoomFor() {
    Workload backlog = Workload.deployment("lab", "backlog", 9).gpus(1).behindGate();
    View view = cluster(1, 5).submit(backlog).runUntilQuiet().view();
    assertThat(shown(view, backlog)).isEqualTo(3);
    assertThat(view.waiting(backlog)).hasSize(7);
  }

  @Test
  void aPodThatNoNodeMatchesIsShownAndHidesNoOther() {
    Workload lost =
        Workload.deployment("lab", "lost", 2).gpus(1).selects("pool", "none").behindGate();
    Workload later = Workload.deployment("lab", "later", 4).gpus(1).behindGate();
    View view = cluster(1, 4).submit(lost).runUntilQuiet().submit(later).runUntilQuiet().view();
    assertThat(view.waiting(lost)).hasSize(2);
    assertThat(view.waiting(later)).hasSize(2);
    assertThat(shown(view, lost) + shown(view, later)).isEqualTo(4);
  }

  @Test
  void aGangIsShownWholeOrNotAtAll() {
    Workload first = Workload.job("lab", "first", 3).gpus(1).gang().behindGate();
    Workload second = Workload.job("lab", "second", 3).gpus(1).gang().behindGate();
    View view = cluster(1, 5).submit(first).runUntilQuiet().submit(second).runUntilQuiet().view();
    assertThat(List.of(shown(view, first), shown(view, second))).containsExactly(3L, 0L);
  }

  @Test
  void aBacklogThatLacksOnlyRoomIsShownInWavesThatGrowWithTheCluster() {
    Workload backlog = Workload.deployment("lab", "backlog", 200).gpus(1).behindGate();
    Simulation simulation = cluster(1, 1_000).submit(backlog).runUntilQuiet();
    List<Long> waves = new ArrayList<>();

    while (!simulation.view().waiting(backlog).isEmpty() && waves.size() < 10) {
      long shown = shown(simulation.view(), backlog);
      waves.add(shown);
      simulation
          .provision(Nodes.named("wave" + waves.size(), (int) (shown + 1) / 2).gpus(2))
          .runFor(Duration.ofMinutes(2));
    }

    assertThat(waves).containsExactly(16L, 48L, 134L);
  }

  @Test
  void aWaveThatNoNodeWillEverTakeHidesNoOtherKindOfPod() {
    Workload lost =
        Workload.job("lab", "lost", 256).gpus(1).gang().selects("pool", "none").behindGate();
    Workload later = Workload.deployment("lab", "later", 3).gpus(1).behindGate();

    View view =
        cluster(1, 1_000)
            .submit(lost)
            .runFor(Duration.ofMinutes(1))
            .submit(later)
            .runFor(Duration.ofMinutes(1))
            .view();

    assertThat(view.waiting(later)).hasSize(1);
    assertThat(shown(view, later)).isOne();
  }

  @Test
  void aGangThatIsLargerThanAWaveIsShownWhole() {
    Workload gang = Workload.job("lab", "huge", 300).gpus(1).gang().behindGate();
    Simulation simulation = cluster(1, 1_000).submit(gang).runFor(Duration.ofMinutes(1));
    assertThat(shown(simulation.view(), gang)).isEqualTo(300);
    assertThat(gated(simulation.view(), gang)).as("kube-scheduler tries none").isEqualTo(300);
  }

  @Test
  void aPodThatWasShownLosesItsGateOnceKubeSchedulerIsToPreempt() {
    Workload backlog = Workload.deployment("lab", "backlog", 1).gpus(2).behindGate();
    Simulation simulation =
        cluster(1, 5)
            .submit(Workload.deployment("lab", "first", 1).gpus(1))
            .runUntilQuiet()
            .submit(backlog)
            .runUntilQuiet();
    assertThat(List.of(shown(simulation.view(), backlog), gated(simulation.view(), backlog)))
        .containsExactly(1L, 1L);

    simulation.apply(Stories.inMode(Policy.Mode.OBSERVE)).runUntilQuiet();

    assertThat(simulation.view().waiting(backlog)).hasSize(1);
    assertThat(gated(simulation.view(), backlog)).isZero();
  }

  @Test
  void everyPromiseHoldsWithoutNominations() {
    assertThat(LongStream.range(0, 20).mapToObj(RandomCluster::playWithoutNominations))
        .filteredOn(run -> !run.evictions().isEmpty())
        .hasSizeGreaterThan(3);
  }

  @Test
  void everyPromiseHoldsBehindGates() {
    List<View> runs =
        LongStream.range(0, 30)
            .mapToObj(seed -> RandomCluster.play(seed, EnumSet.of(RandomCluster.Extra.GATES)))
            .toList();
    assertThat(runs)
        .filteredOn(run -> run.pods().stream().anyMatch(pod -> pod.status().behindGate()))
        .hasSizeGreaterThan(3);
  }
}
