package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.FakeOutbox;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.Planner;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StarvationTest {
  private final Simulation simulation = cluster(Nodes.named("n", 8).cpu(64).gpus(8).inRacksOf(4));
  private final Workload big = job("team", "big", 4).gpus(8).gang();
  private int smallJobs;

  @Test
  void withoutNodeHoldsSmallJobsStarveAGang() {
    simulation.apply(heldShare(0));

    overtake(big, 60);

    assertThat(view().running(big)).isEmpty();
  }

  @Test
  void theGangStartsWithinOneRuntimeOfTheSmallJobsAndNobodyIsEvicted() {
    overtake(big, 14);

    assertThat(view().running(big)).hasSize(4);
    assertThat(held()).isEmpty();
    assertThat(view().evictions()).isEmpty();
  }

  @Test
  void noNodeIsHeldForTheRoomOfAnEndlessVictimWhoseAskerTheHoldWouldDisplace() {
    Workload asker = job("team", "asker", 1).cpu(6).priority(1);
    EvictionTimes.Overrides notice =
        new EvictionTimes.Overrides(Duration.ZERO, Duration.ofSeconds(20), ofMinutes(1));

    View view =
        PromiseChecker.simulation(1)
            .add(Nodes.named("n", 1).cpu(8))
            .apply(heldShare(100))
            .apply(Queue.named("team").maxPriority(2).times(notice))
            .submit(Workload.deployment("team", "endless", 1).cpu(6))
            .runFor(MOMENT)
            .submit(job("team", "whole", 1).cpu(8).priority(2).neverEvicts())
            .runFor(MOMENT)
            .submit(job("team", "small", 1).cpu(1))
            .runFor(ofMinutes(1))
            .submit(asker)
            .runFor(ofMinutes(1))
            .view();

    assertThat(view.evictions()).hasSize(1);
  }

  @Test
  void aNewHoldCallsOffNoEvictionThatIsUnderNotice() {
    Workload asker = job("team", "asker", 1).cpu(6).priority(1);
    EvictionTimes.Overrides notice = new EvictionTimes.Overrides(Duration.ZERO, ofMinutes(1), null);

    View view =
        PromiseChecker.simulation(1)
            .add(Nodes.named("n", 1).cpu(8))
            .apply(heldShare(100))
            .apply(Queue.named("team").maxPriority(2).times(notice))
            .submit(job("team", "victim", 1).cpu(6))
            .runFor(ofSeconds(5))
            .submit(job("team", "whole", 1).cpu(8).priority(2).neverEvicts())
            .runFor(ofSeconds(5))
            .submit(job("team", "small", 1).cpu(1))
            .runFor(ofSeconds(5))
            .submit(asker)
            .runFor(ofMinutes(3))
            .view();

    assertThat(view.running(asker)).hasSize(1);
  }

  @Test
  void aRestartDoesNotGiveAwayTheNodesThatHaveDrained() {
    overtake(big, 6);
    Set<String> before = held();
    simulation.restart();
    keepSmallJobsComing(2);
    assertThat(held()).hasSize(4).isEqualTo(before);

    keepSmallJobsComing(6);
    assertThat(view().running(big)).hasSize(4);
  }

  @Test
  void nothingIsHeldBeforeTheWaitIsOverOrWhileNobodyOvertakes() {
    simulation
        .submit(job("team", "old", 8).gpus(4).annotation(Keys.MAX_PER_NODE, "1"))
        .runFor(MOMENT);
    simulation
        .submit(big)
        .runFor(MOMENT)
        .submit(job("team", "no-gpu", 4).cpu(1))
        .runFor(ofMinutes(2));
    assertThat(held()).isEmpty();

    simulation.delete(big).runFor(MOMENT).submit(job("team", "next", 4).gpus(8).gang());
    simulation.runFor(MOMENT).submit(job("team", "small", 1).gpus(1)).runFor(MOMENT);
    assertThat(held()).isEmpty();
    simulation.runFor(ofSeconds(12));
    assertThat(held()).hasSize(4);
  }

  @Test
  void byDefaultTheFirstInRankGetsItsHoldWhateverItsSize() {
    overtake(job("team", "huge", 5).gpus(8).gang(), 6);

    assertThat(held()).hasSize(5);
  }

  @Test
  void aGangPastABoundThatIsSetGetsNoHoldAndIsToldSo() {
    Workload huge = job("team", "huge", 5).gpus(8).gang();
    simulation.apply(heldShare(50));

    overtake(huge, 6);

    assertThat(held()).isEmpty();
    assertThat(why(huge)).contains("63% of the cluster", "starvation.maxHeldShare is 50%");
    simulation.apply(heldShare(70)).runFor(MOMENT);
    assertThat(why(huge)).contains("5 nodes are held for it");
  }

  @Test
  void twoGangsShareTheBoundAndStartInTurn() {
    Workload second = job("team", "second", 3).gpus(8).gang();
    fill();
    simulation.submit(big.runsFor(ofMinutes(1))).runFor(ofSeconds(2)).submit(second);

    keepSmallJobsComing(6);
    assertThat(held()).hasSize(4);
    keepSmallJobsComing(24);

    assertThat(view().succeeded(big)).hasSize(4);
    assertThat(view().running(second)).hasSize(3);
  }

  @Test
  void theHoldKeepsToWithinAndShunsNodesWithAService() {
    simulation.submit(deployment("team", "web", 1).gpus(1).startsOn("n-1"));

    overtake(big.annotation(Keys.WITHIN, "rack"), 6);

    assertThat(held()).containsExactly("n-5", "n-6", "n-7", "n-8");
  }

  @Test
  void aHeldNodeThatIsCordonedIsReplacedAndDeletingTheGangEndsTheHold() {
    overtake(big, 6);
    String lost = held().iterator().next();

    simulation.cordon(lost).apply(heldShare(60)).runFor(MOMENT);
    assertThat(held()).hasSize(4).doesNotContain(lost);

    simulation.delete(big).runFor(MOMENT);
    assertThat(held()).isEmpty();
  }

  @Test
  void aHoldThatWasChosenAgainIsNotReviewedAtItsFormerTime() {
    simulation.submit(job("team", "long", 8).gpus(5));
    simulation.runFor(MOMENT).submit(job("team", "whole", 1).gpus(8)).runFor(MOMENT);
    simulation.submit(job("team", "overtaker", 1).gpus(1)).runFor(ofMinutes(2));
    String first = held().iterator().next();
    simulation.cordon(first).runFor(ofMinutes(6));
    assertThat(held()).hasSize(1).doesNotContain(first);
    long work = view().planner().work();

    simulation.runFor(ofMinutes(3));
    assertThat(view().planner().work()).isEqualTo(work);

    simulation.runFor(ofMinutes(2));
    assertThat(view().planner().work()).isGreaterThan(work);
  }

  @Test
  void aNodeThatNeverDrainsIsGivenUp() {
    simulation.submit(job("team", "stuck", 1).gpus(1).startsOn("n-1"));
    Workload rackWide = big.annotation(Keys.WITHIN, "rack");
    simulation.submit(
        job("team", "long", 1)
            .gpus(1)
            .startsOn("n-5")
            .runsFor(ofMinutes(3))
            .annotation(Keys.EXPECTED_RUNTIME, "2h"));
    overtake(rackWide, 6);
    assertThat(held()).contains("n-1");

    keepSmallJobsComing(80);

    assertThat(view().nodesOf(rackWide)).containsExactlyInAnyOrder("n-5", "n-6", "n-7", "n-8");
  }

  @Test
  void aBorrowersHoldNeverBlocksAnEntitledUnit() {
    simulation.apply(owedGpus("lab", 4));
    overtake(big, 8);
    Workload owner = job("lab", "owner", 1).gpus(4);

    simulation.submit(owner).runFor(ofSeconds(5));

    assertThat(view().running(owner)).hasSize(1);
    assertThat(view().evictions()).isEmpty();
  }

  @Test
  void aCopyOfThePlannerHasTheSameHold() {
    overtake(big, 8);
    Copying copying = new Copying(view().planner());
    Planner copy =
        Stream.generate(copying::takeSlice)
            .flatMap(Optional::stream)
            .findFirst()
            .orElseThrow()
            .newPlanner(view()::now, new FakeOutbox());

    copy.plan(() -> {});

    assertThat(copy.snapshot().heldNodes()).hasSize(4).isEqualTo(view().plan().heldNodes());
    assertThat(copy.snapshot().holds().keySet()).isEqualTo(view().plan().holds().keySet());
  }

  @Test
  void onlyWorkThatEndsInTimeBackfills() {
    holdHalfEmptyNodes("10m");
    Workload brief = declaring("brief", "2m").runsFor(ofMinutes(1));
    Workload lengthy = declaring("lengthy", "20m");
    Workload silent = job("team", "silent", 1).gpus(2);

    simulation.submit(lengthy).submit(silent).runFor(MOMENT).submit(brief).runFor(MOMENT);

    assertThat(held()).containsAll(view().nodesOf(brief));
    assertThat(view().running(brief)).hasSize(1);
    assertThat(view().reasons(lengthy)).containsExactly(Reason.NODES_HELD);
    assertThat(view().reasons(silent)).containsExactly(Reason.NODES_HELD);
    assertThat(simulation.runFor(ofMinutes(9)).view().running(big)).hasSize(4);
    assertThat(view().evictions()).isEmpty();
  }

  @Test
  void thereIsNoBackfillWhileTheEndOfAPodInTheWayIsUnknown() {
    holdHalfEmptyNodes(null);
    Workload brief = declaring("brief", "10s");

    assertThat(simulation.submit(brief).runFor(MOMENT).view().reasons(brief))
        .containsExactly(Reason.NODES_HELD);
  }

  @Test
  void anOverrunIsEvictedOnlyOnceThatLetsTheHolderStartAlsoAfterARestart() {
    holdHalfEmptyNodes("10m");
    Workload late = declaring("late", "1m");

    simulation.submit(late).runFor(ofMinutes(4)).restart().runFor(ofMinutes(2));
    assertThat(view().running(late)).hasSize(1);
    assertThat(view().evictions()).isEmpty();

    simulation.runFor(ofMinutes(4));
    assertThat(view().running(big)).hasSize(4);
    assertThat(view().decisions())
        .filteredOn(decision -> decision.outcome() == Outcome.EVICTED)
        .singleElement()
        .satisfies(decision -> assertThat(decision.reason()).isEqualTo(Reason.OVERRUN));
  }

  @Test
  void anEntitledPodIsNeverEvictedForBeingLate() {
    holdHalfEmptyNodes("10m");
    simulation.apply(owedGpus("team", 100)).apply(owedGpus("lab", 2));
    Workload late = job("lab", "late", 1).gpus(2).annotation(Keys.EXPECTED_RUNTIME, "1m");

    simulation.submit(late).runFor(ofMinutes(12));

    assertThat(view().running(late)).hasSize(1);
    assertThat(view().evictions()).isEmpty();
  }

  @Test
  void aBudgetProtectsAnOverrun() {
    holdHalfEmptyNodes("10m");
    Workload late = declaring("late", "1m");

    simulation.submit(late).protect(late, 1).runFor(ofMinutes(12));

    assertThat(view().evictions()).isEmpty();
    assertThat(view().reasons(big)).containsExactly(Reason.BUDGET);
  }

  @Test
  void aPodThatRanBeforeTheGangStarvedIsNotEvictedForBeingLate() {
    holdHalfEmptyNodes("1m");

    assertThat(simulation.runFor(ofMinutes(5)).view().evictions()).isEmpty();
  }

  @Test
  void aRuntimeThatIsNoDurationKeepsThePodWaitingWithTheCause() {
    Workload vague = declaring("vague", "2 days");

    simulation.submit(vague).runFor(MOMENT);

    assertThat(why(vague)).contains("berth.dev/expected-runtime is \"2 days\"", "such as 90s");
    assertThat(view().plan().holds()).isEmpty();
  }

  /** One rack is full for good. The other is half full for nine minutes, and is held. */
  private void holdHalfEmptyNodes(String declared) {
    Workload blockers = job("team", "blockers", 4).gpus(4).runsFor(ofMinutes(9));
    if (declared != null) {
      blockers.annotation(Keys.EXPECTED_RUNTIME, declared);
    }
    simulation.submit(deployment("team", "web", 4).gpus(8).startsOn("n-1", "n-2", "n-3", "n-4"));
    simulation.submit(blockers.startsOn("n-5", "n-6", "n-7", "n-8")).runFor(MOMENT);
    simulation.submit(big).runFor(MOMENT);
    simulation.submit(job("team", "overtaker", 1).gpus(1).runsFor(ofSeconds(40)));
    simulation.runFor(ofMinutes(1));
    assertThat(held()).containsExactly("n-5", "n-6", "n-7", "n-8");
  }

  private static Workload declaring(String name, String runtime) {
    return job("team", name, 1).gpus(2).annotation(Keys.EXPECTED_RUNTIME, runtime);
  }

  private void overtake(Workload gang, int rounds) {
    fill();
    simulation.submit(gang).runFor(ofSeconds(2));
    keepSmallJobsComing(rounds);
  }

  private void fill() {
    for (int i = 0; i < 16; i++) {
      submitSmall(ofSeconds(15 + 5L * (7 * i % 16)));
    }
    simulation.runFor(ofSeconds(5));
  }

  /** In each round of ten seconds, about as much is submitted as the cluster can finish. */
  private void keepSmallJobsComing(int rounds) {
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < 2; i++) {
        submitSmall(ofSeconds(90));
      }
      simulation.runFor(MOMENT);
    }
  }

  private void submitSmall(Duration runtime) {
    simulation.submit(job("team", "small" + ++smallJobs, 1).gpus(4).runsFor(runtime));
  }

  private static Policy heldShare(int percent) {
    return Policy.DEFAULT.with(new StarvationRule(ofSeconds(30), percent));
  }

  private String why(Workload workload) {
    return view().planner().why("team", view().waiting(workload).get(0).ref().name()).summary();
  }

  private Set<String> held() {
    return view().plan().heldNodes().keySet();
  }

  private View view() {
    return simulation.view();
  }
}
