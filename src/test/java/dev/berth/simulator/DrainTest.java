package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.inMode;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.Stories.withNotice;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.MaintenanceView.Obstacle;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of the pods on a node that is due for maintenance. */
class DrainTest {
  private static final String NODE = "n-1";

  private final Simulation simulation = cluster(Nodes.named("n", 2).gpus(4), owedGpus("lab", 8));
  private final View view = simulation.view();
  private final Workload service = deployment("lab", "service", 1).gpus(1).startsOn(NODE);

  /** Returns the time of the maintenance. */
  private Instant maintainIn(Duration time, Workload... running) {
    List.of(running).forEach(simulation::submit);
    simulation.runFor(MOMENT).maintainIn(time, NODE);
    return view.node(NODE).maintenance().at();
  }

  private void runUntil(Instant time) {
    simulation.runFor(Duration.between(view.now(), time));
  }

  private List<PodInfo> onTheNode() {
    return view.pods().stream()
        .filter(Pods::isOnNode)
        .filter(pod -> Pods.nodeOf(pod).equals(NODE))
        .toList();
  }

  private List<Decision> decisions(Outcome outcome) {
    return view.decisions().stream().filter(decision -> decision.outcome() == outcome).toList();
  }

  private MaintenanceView status() {
    return view.planner().view().maintenance().get(0);
  }

  @Test
  void anEntitledPodRunsAsLongAsItsNoticeAndGraceAllow() {
    simulation.apply(withNotice(ofMinutes(10)));
    Instant time = maintainIn(ofMinutes(30), service.gracePeriod(ofMinutes(2)));

    runUntil(time.minus(ofMinutes(13)));
    assertThat(decisions(Outcome.WARNED)).isEmpty();
    assertThat(status().nextNotice()).isBetween(view.now(), view.now().plusSeconds(30));
    runUntil(time.minus(ofMinutes(3)));
    PodRef pod = view.running(service).get(0).ref();
    assertThat(view.planner().why("lab", pod.name()).cause())
        .isEqualTo("It is to be evicted for the maintenance of node n-1 at " + time + ".");
    assertThat(status().obstacles()).isEmpty();
    runUntil(time);

    assertThat(onTheNode()).isEmpty();
    assertThat(view.nodesOf(service)).containsExactly("n-2");
    assertThat(decisions(Outcome.EVICTED))
        .singleElement()
        .matches(it -> it.reason() == Reason.MAINTENANCE && it.message().contains("node n-1"));
  }

  @Test
  void aGangGoesWholeAndComesBack() {
    Workload gang = job("lab", "gang", 4).gpus(1).gang().startsOn(NODE, "n-2");

    runUntil(maintainIn(ofMinutes(30), gang));

    assertThat(view.evictions(gang)).hasSize(4);
    assertThat(view.running(gang)).hasSize(4);
    assertThat(onTheNode()).isEmpty();
  }

  @Test
  void anExtraPodGoesAloneIfABudgetKeepsItsGang() {
    Workload elastic = deployment("lab", "elastic", 3).gpus(1).minPods(2).startsOn(NODE);
    simulation.submit(elastic).protect(elastic, 2);

    runUntil(maintainIn(ofMinutes(30)));

    assertThat(view.evictions()).hasSize(1);
    assertThat(status().obstacles()).isEqualTo(Map.of(Obstacle.BUDGET, 2));
  }

  @Test
  void aDriverTakesItsWorkersAlong() {
    Workload application = Workload.spark("lab", "spark", Resources.of(Workload.GPU, 4), 2).gpus(1);
    simulation.cordon("n-2").submit(application).runFor(MOMENT).uncordon("n-2");

    runUntil(maintainIn(ofMinutes(10)));

    assertThat(view.evictions(application)).hasSize(3);
  }

  @Test
  void workThatEndsJustInTimeIsLeftAlone() {
    Workload job = job("lab", "job", 1).gpus(1).startsOn(NODE).runsFor(ofMinutes(29));
    simulation.apply(withNotice(ofMinutes(10)));

    runUntil(maintainIn(ofMinutes(29), job.annotation(Keys.EXPECTED_RUNTIME, "29m")));

    assertThat(view.succeeded(job)).hasSize(1);
    assertThat(decisions(Outcome.WARNED)).isEmpty();
  }

  @Test
  void workThatOutlivesItsWordIsEvictedInTimeAndNoSooner() {
    Instant time = maintainIn(ofMinutes(30), service.annotation(Keys.EXPECTED_RUNTIME, "5m"));

    runUntil(time.minus(ofMinutes(2)));
    assertThat(view.evictions()).isEmpty();
    runUntil(time);

    assertThat(view.evictions()).hasSize(1);
    assertThat(onTheNode()).isEmpty();
  }

  @Test
  void theReplacementsOfWorkThatOutlivedItsWordStayOffTheNode() {
    Workload guarded =
        deployment("lab", "guarded", 3).gpus(1).annotation(Keys.EXPECTED_RUNTIME, "10s");
    simulation.cordon("n-2").submit(guarded).protect(guarded, 2).runFor(MOMENT).uncordon("n-2");

    runUntil(maintainIn(ofMinutes(30)));

    assertThat(view.evictions()).hasSize(3);
    assertThat(onTheNode()).isEmpty();
  }

  @Test
  void workThatOutlivesItsWordIsLeftToATimeLimitThatEndsItInTime() {
    simulation.apply(withNotice(ofMinutes(10))).setMaxRuntime("lab", ofMinutes(27));

    runUntil(maintainIn(ofMinutes(30), service.annotation(Keys.EXPECTED_RUNTIME, "5m")));

    assertThat(decisions(Outcome.WARNED))
        .extracting(Decision::reason)
        .contains(Reason.TIME_LIMIT_REACHED)
        .doesNotContain(Reason.EVICTION_NOTICE);
    assertThat(onTheNode()).isEmpty();
  }

  @ParameterizedTest(name = "minAvailable {0}")
  @CsvSource({"3, 4", "2, 2"})
  void podsUnderABudgetStartEarlyEnoughToGoInTurn(int minAvailable, int waves) {
    Workload guarded = deployment("lab", "guarded", 4).gpus(1).gracePeriod(ofMinutes(2));
    simulation.apply(withNotice(ofMinutes(3))).submit(guarded.startsOn(NODE));
    simulation.protect(guarded, minAvailable);
    Instant time = maintainIn(ofHours(2));

    runUntil(time.minus(ofMinutes(10L * waves)));
    assertThat(decisions(Outcome.WARNED)).isEmpty();
    while (view.now().isBefore(time)) {
      simulation.runFor(ofMinutes(1));
      assertThat(view.running(guarded)).hasSizeGreaterThanOrEqualTo(minAvailable);
      assertThat(status().obstacles()).isEmpty();
    }

    assertThat(onTheNode()).isEmpty();
  }

  @Test
  void aBudgetsPodsOnSeveralNodesShareItsTurns() {
    Workload guarded = deployment("lab", "guarded", 4).gpus(1).startsOn(NODE, "n-2");
    simulation.add(Nodes.named("spare", 1).gpus(4)).apply(withNotice(ofMinutes(10)));
    simulation.submit(guarded).protect(guarded, 3).runFor(MOMENT);

    simulation.maintainIn(ofHours(2), NODE).maintainIn(ofHours(2), "n-2").runFor(ofHours(2));

    assertThat(view.nodesOf(guarded)).containsExactly("spare-1");
  }

  @Test
  void whatCannotBeEvictedIsReportedLongBefore() {
    Workload foreign = deployment("lab", "foreign", 1).gpus(1).unmanaged().startsOn(NODE);
    simulation.submit(service).protect(service, 1);
    Instant time = maintainIn(ofHours(5), foreign);

    simulation.runFor(MOMENT);
    assertThat(status().obstacles()).isEqualTo(Map.of(Obstacle.BUDGET, 1, Obstacle.UNMANAGED, 1));
    runUntil(time.plus(ofMinutes(10)));
    assertThat(view.evictions()).isEmpty();
    simulation.unprotect(service).runFor(ofMinutes(6));

    assertThat(view.evictions(service)).hasSize(1);
    assertThat(status().obstacles()).isEqualTo(Map.of(Obstacle.UNMANAGED, 1));
  }

  @Test
  void aPodWhoseEvictionIsDeniedGetsNoNotice() {
    runUntil(maintainIn(ofMinutes(5), service.denied(Denial.EVICTION)).plusSeconds(7));

    assertThat(status().obstacles()).containsOnlyKeys(Obstacle.EVICTION_REFUSED);
    assertThat(view.pods()).allMatch(pod -> pod.status().mark() == null);
  }

  @Test
  void aPodThatIsNotEvictableGoesToo() {
    runUntil(maintainIn(ofMinutes(5), service.annotation(Keys.EVICTABLE, "false")));

    assertThat(view.nodesOf(service)).containsExactly("n-2");
  }

  @ParameterizedTest
  @CsvSource({"OBSERVE, 1", "DISABLED, 0"})
  void outsideEnforceModeNothingIsEvicted(Policy.Mode mode, int recorded) {
    simulation.apply(inMode(mode));

    runUntil(maintainIn(ofMinutes(5), service).plus(ofMinutes(10)));

    assertThat(view.evictions()).isEmpty();
    assertThat(decisions(Outcome.WOULD_BE_EVICTED)).hasSize(recorded);
    assertThat(status().obstacles()).containsOnlyKeys(Obstacle.EVICTION_OFF);
  }

  @ParameterizedTest(name = "{0} min ahead, with {1} of notice")
  @CsvSource({"2, 10, 10", "-1, 10, 10", "-1, 0, 5"})
  void aTimeThatIsTooNearShortensNoNotice(int ahead, int notice, int minutes) {
    simulation.apply(withNotice(ofMinutes(notice)));
    maintainIn(ofMinutes(ahead), service);

    simulation.runFor(ofMinutes(minutes).minusSeconds(5));
    assertThat(view.evictions()).isEmpty();
    assertThat(status().obstacles()).containsOnlyKeys(Obstacle.TOO_LATE);
    simulation.runFor(MOMENT);

    assertThat(view.evictions()).hasSize(1);
  }

  @Test
  void aTimeThatHasPassedMakesNoOtherNodeOfAGangLate() {
    Workload gang = job("lab", "gang", 2).gpus(4).gang().startsOn(NODE, "n-2");
    Instant time = maintainIn(ofMinutes(4), gang);
    simulation.maintainIn(ofMinutes(-1), "n-2");

    runUntil(time.minus(ofMinutes(2)));
    assertThat(view.evictions()).isEmpty();
    runUntil(time);

    assertThat(onTheNode()).isEmpty();
  }

  @Test
  void aSlipInTheYearClosesTheNodeAndEvictsNothing() {
    Workload newcomer = job("lab", "newcomer", 1).gpus(1).annotation(Keys.EXPECTED_RUNTIME, "1m");
    maintainIn(Duration.ofDays(-365), service);

    simulation.cordon("n-2").submit(newcomer).restart().runFor(ofHours(2));

    assertThat(view.evictions()).isEmpty();
    assertThat(view.running(newcomer)).isEmpty();
    assertThat(status().obstacles()).containsOnlyKeys(Obstacle.TIME_PASSED);
  }

  @ParameterizedTest
  @CsvSource(
      value = {"none", "tomorrow", "2031-01-01T00:00:00Z"},
      nullValues = "none")
  void theEvictionIsCalledOffWithItsCause(String annotation) {
    simulation.apply(withNotice(ofMinutes(10)));
    runUntil(maintainIn(ofMinutes(30), service).minus(ofMinutes(2)));
    assertThat(view.pods().get(0).status().mark()).isNotNull();

    simulation.annotateForMaintenance(NODE, annotation).runFor(ofHours(1));

    assertThat(view.evictions()).isEmpty();
    assertThat(view.pods().get(0).status().mark()).isNull();
  }

  @Test
  void aTimeThatIsPutOffALittleLengthensTheNotice() {
    simulation.apply(withNotice(ofMinutes(10)));
    runUntil(maintainIn(ofMinutes(30), service).minus(ofMinutes(2)));

    simulation.maintainIn(ofMinutes(7), NODE).runFor(ofMinutes(5));
    assertThat(view.evictions()).isEmpty();
    simulation.runFor(ofMinutes(2));

    assertThat(onTheNode()).isEmpty();
    assertThat(decisions(Outcome.WARNED)).hasSize(2);
  }

  @Test
  void aRestartDuringTheNoticeKeepsItsDeadline() {
    simulation.apply(withNotice(ofMinutes(10)));
    Instant time = maintainIn(ofMinutes(30), service);

    runUntil(time.minus(ofMinutes(3)));
    simulation.restart();
    runUntil(time);

    assertThat(onTheNode()).isEmpty();
  }
}
