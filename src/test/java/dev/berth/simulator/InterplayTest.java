package dev.berth.simulator;

import static dev.berth.core.model.Resources.CPU;
import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.Stories.withNotice;
import static dev.berth.simulator.Stories.withTimes;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Plans in which one unit's victims, holds or budgets bear on another's. */
class InterplayTest {
  @Test
  void anAskerWhoseEvictionIsRefusedDoesNotTakeAnothersRoom() {
    Workload slow = deployment("borrower", "slow", 1).gpus(1).gracePeriod(ofSeconds(30));
    Workload older = deployment("borrower", "older", 1).gpus(1);
    Workload first = job("owner", "first", 1).gpus(1);
    Workload second = job("owner", "second", 1).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 1).gpus(2), owedGpus("owner", 2));
    simulation.submit(older).runFor(MOMENT).submit(slow).runFor(MOMENT);
    simulation.submit(first).runFor(ofSeconds(2));

    View view =
        simulation.allow(Fault.REFUSED_EVICTION, 1).submit(second).runFor(ofMinutes(1)).view();

    assertThat(view.running(first)).hasSize(1);
    assertThat(view.running(second)).isEmpty();
  }

  @Test
  void aGangIsNotEvictedToGetAtItsYoungExtraPod() {
    Workload elastic = deployment("team", "elastic", 1).cpu(4).minPods(1);
    Workload high = job("team", "high", 1).cpu(4).priority(10);
    Simulation simulation = cluster(Nodes.named("n", 2).cpu(4));
    simulation.submit(elastic).runFor(ofMinutes(10)).scale(elastic, 2).runFor(MOMENT);

    View view = simulation.submit(high).runFor(ofMinutes(1)).view();

    assertThat(view.evictions()).isEmpty();
    simulation.runUntilQuiet();
    assertThat(view.running(high)).hasSize(1);
    assertThat(view.running(elastic)).hasSize(1);
  }

  @Test
  void aGangWithAYoungExtraPodDoesNotHideOtherVictims() {
    Workload plain = deployment("team", "plain", 1).cpu(4).priority(1);
    Workload elastic = deployment("team", "elastic", 1).cpu(4).minPods(1);
    Workload high = job("team", "high", 1).cpu(4).priority(10);
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(12));
    simulation.submit(plain).submit(elastic).runFor(ofMinutes(10)).scale(elastic, 2).runFor(MOMENT);

    View view = simulation.submit(high).runFor(ofMinutes(1)).view();

    assertThat(view.running(high)).hasSize(1);
    assertThat(view.running(elastic)).hasSize(2);
  }

  @Test
  void aTerminatingPodIsWaitedForOnceMaxGraceIsRaisedAboveItsGracePeriod() {
    Workload slow = job("team", "slow", 1).gpus(1).gracePeriod(ofMinutes(5));
    Workload low = deployment("team", "low", 1).gpus(1);
    Workload high = job("team", "high", 1).gpus(1).priority(10);
    Simulation simulation =
        cluster(Nodes.named("n", 2).gpus(1))
            .apply(withTimes(new EvictionTimes(Duration.ZERO, Duration.ZERO, ofSeconds(20))));
    simulation.submit(slow).submit(low).runFor(MOMENT).delete(slow).runFor(MOMENT);
    simulation.apply(withTimes(new EvictionTimes(Duration.ZERO, Duration.ZERO, ofMinutes(10))));

    View view = simulation.runFor(MOMENT).submit(high).runUntilQuiet().view();

    assertThat(view.running(high)).hasSize(1);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void needlessVictimsAreSparedBesideOneWhoseRoomAnotherAskerCountsOn() {
    Workload large = deployment("team", "large", 1).cpu(4).priority(1);
    Workload small = deployment("team", "small", 2).cpu(1);
    Workload gpus = deployment("team", "gpus", 1).cpu(1).gpus(4);
    Workload first = job("team", "first", 1).cpu(3).priority(10);
    Workload second = job("team", "second", 1).cpu(1).gpus(4).priority(5);
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(7).gpus(4));
    simulation
        .apply(withNotice(MOMENT))
        .submit(large)
        .submit(small)
        .submit(gpus)
        .runFor(ofMinutes(10));

    View view = simulation.submit(first).submit(second).runUntilQuiet().view();

    assertThat(view.running(first)).hasSize(1);
    assertThat(view.running(second)).hasSize(1);
    assertThat(view.evictions()).hasSize(2);
  }

  @Test
  void aVictimThatIsChosenAgainAfterARefusalGetsItsWholeNotice() {
    Workload low = deployment("team", "low", 1).gpus(1);
    Simulation simulation =
        cluster(Nodes.named("n", 1).gpus(1))
            .apply(withTimes(new EvictionTimes(Duration.ZERO, ofMinutes(1), ofMinutes(1))));
    simulation.submit(low).runFor(MOMENT).allow(Fault.REFUSED_EVICTION, 1);
    simulation.submit(job("team", "high", 1).gpus(1).priority(10)).runFor(ofSeconds(80));

    // A new node makes kube-scheduler try the asker again, and so call preempt.
    View view = simulation.add(Nodes.named("cpu", 1)).runFor(MOMENT).view();

    assertThat(view.timesStruck(Fault.REFUSED_EVICTION)).isOne();
    assertThat(view.running(low)).hasSize(1);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aNewcomerDoesNotTakeThePlaceOfAGangMemberThatIsBeingBound() {
    Workload elastic = job("team", "elastic", 2).gpus(1).minPods(2);
    Simulation simulation = cluster(Nodes.named("n", 2).gpus(1)).allow(Fault.FAILED_BIND, 1);
    View view = simulation.submit(elastic).runFor(Duration.ofMillis(200)).view();
    List<PodRef> members = view.pods(elastic).stream().map(PodInfo::ref).toList();

    simulation.allow(Fault.FAILED_BIND, 0).scale(elastic, 8).runUntilQuiet();

    assertThat(view.running(elastic)).extracting(PodInfo::ref).isEqualTo(members);
  }

  @Test
  void aWorkloadStaysInItsDomainWhileItsOnlyPodMayYetBeSpared() {
    Workload pair = deployment("borrower", "pair", 2).gpus(1).annotation(Keys.WITHIN, "host");
    Workload owner = job("owner", "owner", 1).gpus(1).selects("disk", "ssd");
    Simulation simulation =
        cluster(Nodes.named("n", 1).gpus(1).label("disk", "ssd"), owedGpus("owner", 1));
    simulation.apply(withNotice(ofMinutes(1))).submit(pair).runFor(MOMENT);
    simulation.add(Nodes.named("other", 1).gpus(1)).submit(owner).runFor(MOMENT);

    View view = simulation.delete(owner).runUntilQuiet().view();

    assertThat(view.nodesOf(pair)).containsExactly("n-1");
  }

  @Test
  void aVictimThatMayYetBeSparedStillCountsTowardsMaxPerNode() {
    Workload pair = deployment("borrower", "pair", 2).cpu(2).annotation(Keys.MAX_PER_NODE, "1");
    Workload owner = job("owner", "owner", 1).cpu(5);
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(6), owedCpu("owner", 5_000));
    simulation.apply(withNotice(ofMinutes(1))).submit(pair).runFor(MOMENT);
    View view = simulation.view();
    simulation.resize(view.waiting(pair).get(0), Resources.of(CPU, 1_000));
    simulation.submit(owner).runFor(MOMENT);

    simulation.delete(owner).runUntilQuiet();

    assertThat(view.running(pair)).hasSize(1);
  }

  @Test
  void minRuntimeIsNotTheReasonOfAPodThatRanksBelowEveryVictim() {
    Workload rival = deployment("rival", "rival", 6).cpu(1);
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(4), Queue.named("rival"));
    simulation.submit(deployment("first", "first", 4).cpu(1)).runFor(MOMENT);

    View view = simulation.submit(rival).runFor(ofMinutes(1)).view();

    assertThat(view.reasons(rival)).containsExactlyInAnyOrder(Reason.MIN_RUNTIME, Reason.NO_ROOM);
  }

  @Test
  void twoAskersThatNeedTheSameBudgetDoNotTakeTurnsForEver() {
    Workload web = deployment("red", "web", 3).gpus(1);
    Workload urgent = job("red", "urgent", 1).gpus(1).priority(10);
    Workload owner = job("green", "owner", 1).gpus(1);
    Simulation simulation =
        cluster(Nodes.named("n", 3).gpus(1), owedGpus("red", 1), owedGpus("green", 1));
    simulation.apply(withTimes(new EvictionTimes(Duration.ZERO, ofSeconds(20), ofMinutes(1))));
    simulation.submit(web).protect(web, 2).runFor(MOMENT);

    View view = simulation.submit(urgent).submit(owner).runUntilQuiet().view();

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.history().of(History.Kind.SENT))
        .filteredOn(sent -> !sent.detail().startsWith("Dry"))
        .hasSizeLessThan(10);
  }

  @Test
  void aQueueWhoseBudgetBlocksAReclaimBorrowsNoMore() {
    Workload web = deployment("borrower", "web", 2).gpus(1);
    Workload more = deployment("borrower", "more", 1).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 1).gpus(3), owedGpus("owner", 3));
    simulation.submit(web).protect(web, 2).runFor(MOMENT);
    simulation.submit(job("owner", "owner", 1).gpus(3)).runFor(MOMENT);

    View view = simulation.submit(more).runUntilQuiet().view();

    assertThat(view.reasons(more)).containsExactly(Reason.BORROWING_BLOCKED);
  }

  @Test
  void aQueueWhoseBudgetWouldAllowTheReclaimBorrowsOn() {
    Workload strict = deployment("strict", "web", 1).gpus(1);
    Workload lenient = deployment("lenient", "web", 1).gpus(1);
    Workload more = deployment("lenient", "more", 1).gpus(1);
    Simulation simulation =
        cluster(
            Nodes.named("n", 1).gpus(3),
            owedGpus("owner", 3),
            owedGpus("strict", 0),
            owedGpus("lenient", 0));
    simulation.submit(strict).protect(strict, 1).submit(lenient).protect(lenient, 0).runFor(MOMENT);
    simulation.submit(job("owner", "owner", 1).gpus(3)).runFor(MOMENT);

    View view = simulation.submit(more).runFor(MOMENT).view();

    assertThat(view.running(more)).hasSize(1);
  }

  @Test
  void noRunningPodIsEvictedForWhatItsQueueOnlyHolds() {
    Workload settled = deployment("red", "settled", 1).gpus(1).selects("disk", "ssd");
    Workload urgent = job("red", "urgent", 1).gpus(1).priority(10).selects("disk", "hdd");
    Workload leaving = deployment("other", "leaving", 1).gpus(1).gracePeriod(ofMinutes(2));
    Simulation simulation =
        cluster(
                Nodes.named("ssd", 1).gpus(1).label("disk", "ssd"),
                owedGpus("red", 1),
                owedGpus("green", 1))
            .add(Nodes.named("hdd", 1).gpus(1).label("disk", "hdd"));
    simulation.submit(settled).runFor(MOMENT).submit(leaving).runFor(MOMENT);
    simulation.delete(leaving).submit(urgent).runFor(MOMENT);

    simulation.submit(job("green", "owner", 1).gpus(1).selects("disk", "ssd")).runFor(MOMENT);

    assertThat(simulation.delete(urgent).runUntilQuiet().view().evictions()).isEmpty();
  }

  @Test
  void loweringAMaximumOrGrowingAPodEvictsNothing() {
    Workload running = deployment("team", "running", 4).cpu(1);
    Workload later = job("team", "later", 1).cpu(1).priority(10);
    Simulation simulation = cluster(Nodes.named("n", 1), Queue.named("team").max(CPU, 4_000));
    View view = simulation.submit(running).runUntilQuiet().view();

    simulation.resize(view.running(running).get(0), Resources.of(CPU, 2_000)).runFor(MOMENT);
    simulation.apply(Queue.named("team").max(CPU, 2_000)).submit(later).runUntilQuiet();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(later)).containsExactly(Reason.AT_MAXIMUM);
  }
}
