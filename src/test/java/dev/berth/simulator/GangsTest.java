package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.barePods;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GangsTest {
  private final Workload gang = job("borrower", "gang", 4).gpus(1).gang();
  private final Simulation simulation = cluster(Nodes.named("n", 4).gpus(1), owedGpus("owner", 1));
  private final View view = simulation.view();

  @Test
  void aGangIsRolledBackOnceAMemberHasWaitedForGangTimeout() {
    simulation.submit(gang).runFor(MOMENT).cordon("n-4");
    view.running(gang).stream()
        .filter(pod -> "n-4".equals(pod.status().node()))
        .forEach(simulation::delete);

    // The Job replaces the pod after a back-off of ten seconds.
    simulation.runFor(ofMinutes(5));
    assertThat(view.running(gang)).hasSize(3);

    simulation.runFor(ofSeconds(20));
    assertThat(view.evictions()).hasSize(3);
    assertThat(view.decisions()).anyMatch(decision -> decision.reason() == Reason.GANG_TIMEOUT);
  }

  @Test
  void everyPromiseHoldsWithRolesAndSegments() {
    List<View> runs =
        LongStream.range(30, 55)
            .mapToObj(
                seed ->
                    RandomCluster.playBriefly(
                        seed, Set.of(RandomCluster.Extra.ROLES, RandomCluster.Extra.SEGMENTS)))
            .toList();

    for (String key : List.of(Keys.ROLE_MIN_PODS, Keys.SEGMENT_SIZE)) {
      assertThat(runs)
          .as("runs in which a pod with %s runs, and some pod was evicted", key)
          .filteredOn(run -> !run.evictions().isEmpty())
          .anyMatch(
              run ->
                  run.pods().stream()
                      .anyMatch(
                          pod ->
                              pod.status().node() != null && pod.annotations().containsKey(key)));
    }
  }

  @Test
  void aGangThatKubeSchedulerStartsOnlyInPartIsRolledBack() {
    simulation.turnDown(gang, "n-4").submit(gang).runFor(MOMENT);
    assertThat(view.running(gang)).hasSize(3);

    simulation.runFor(ofMinutes(8));

    assertThat(view.evictions()).hasSize(3);
  }

  @Test
  void aGangThatLosesANodeForGoodGivesUpTheRest() {
    simulation.submit(gang).runFor(MOMENT).removeNode("n-2").runUntilQuiet();

    assertThat(view.running(gang)).isEmpty();
    assertThat(view.reasons(gang)).containsExactly(Reason.TOO_BIG);
  }

  @Test
  void aShortGangWithNoMemberWaitingIsLeftAlone() {
    Workload bare = barePods("borrower", "bare", 4).gpus(1).gang();
    simulation.submit(bare).runFor(MOMENT).delete(view.running(bare).get(0)).runUntilQuiet();

    assertThat(view.running(bare)).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource(Workload.Kind.class)
  void aNewLeaderFinishesEvictingAGang(Workload.Kind kind) {
    Workload victim = new Workload(kind, "borrower", "victim", 4).gpus(1).gang();
    Workload owner = job("owner", "owner", 1).gpus(1);
    simulation.submit(victim).runFor(MOMENT).restartAfterEvictions(1).submit(owner);

    simulation.runFor(ofSeconds(2));
    assertThat(view.evictions()).hasSize(1);

    simulation.runFor(ofSeconds(40));
    assertThat(view.running(victim)).isEmpty();
    assertThat(view.running(owner)).hasSize(1);
  }

  @Test
  void aGangStartsWholeThoughHalfItsBindsFail() {
    simulation.allow(Fault.FAILED_BIND, 0.5).submit(gang).runFor(ofMinutes(2));

    assertThat(view.timesStruck(Fault.FAILED_BIND)).isPositive();
    assertThat(view.running(gang)).hasSize(4);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aGangThatABudgetProtectsInPartIsNotEvictedAtAll() {
    Workload owner = job("owner", "owner", 1).gpus(1);
    simulation.submit(gang).protect(gang, 3).runFor(MOMENT).submit(owner).runUntilQuiet();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(owner)).containsExactly(Reason.BUDGET);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void gangsLandInOneRackEachThoughKubeSchedulerSamplesAndWritesAreLost(long seed) {
    Simulation large = Simulation.seeded(seed).add(Nodes.named("n", 400).gpus(2).inRacksOf(20));
    large.allow(Fault.LOST_WRITE, 0.2).allow(Fault.LATE_WATCH, 0.01);
    List<Workload> gangs = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      gangs.add(job("team", "gang" + i, 16).gpus(2).gang());
      large.submit(gangs.get(i));
    }

    View result = large.runUntilQuiet().view();

    assertThat(result.evictions()).isEmpty();
    for (Workload each : gangs) {
      assertThat(result.running(each)).hasSize(16);
      assertThat(result.racksOf(each)).hasSize(1);
    }
  }
}
