package dev.berth.simulator;

import static dev.berth.core.model.Resources.CPU;
import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Faults that users of other schedulers reported. */
class ReportedFaultsTest {
  // https://github.com/volcano-sh/volcano/issues/3729
  @Test
  void twoQueuesThatBothWantMoreThanTheirShareSettle() {
    Workload first = job("a", "first", 5).cpu(2).minPods(2);
    Workload second = job("b", "second", 5).cpu(2).minPods(2);
    Simulation simulation =
        cluster(
            Nodes.named("n", 1).cpu(11),
            owedCpu("a", 5_000).max(CPU, 10_000),
            owedCpu("b", 5_000).max(CPU, 10_000));

    View view = simulation.submit(first).runFor(MOMENT).submit(second).runUntilQuiet().view();

    assertThat(view.running(first)).hasSize(3);
    assertThat(view.running(second)).hasSize(2);
    assertThat(view.evictions()).hasSize(2);
  }

  // https://github.com/kubernetes-sigs/kueue/issues/3779
  @Test
  void aBorrowerDoesNotEvictAPodThatWouldWinItsRoomBack() {
    Resources slice = Resources.of(CPU, 50);
    Workload borrower = deployment("a", "borrower", 5).requests(slice);
    Workload scavenger = deployment("best-effort", "scavenger", 1).requests(slice);
    Simulation simulation =
        cluster(
            Nodes.named("n", 1).offering(CPU, 300),
            owedCpu("a", 150),
            owedCpu("b", 150),
            owedCpu("best-effort", 0));
    simulation.submit(borrower).submit(scavenger).runUntilQuiet();

    View view = simulation.scale(borrower, 6).runUntilQuiet().view();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(borrower)).containsExactly(Reason.NO_ROOM);
  }

  // https://github.com/kubernetes-sigs/kueue/issues/14543
  @Test
  void evictionsThatAreFairOnlyWithAVictimWhoIsThenSparedDoNotHappen() {
    // Without its two small pods, a would borrow 3 against b's 4. But b's pod alone makes room,
    // and with the small pods spared a would borrow 5.
    Workload small = deployment("a", "small", 2).cpu(1);
    Workload other = deployment("b", "other", 1).cpu(4);
    Workload asker = deployment("a", "asker", 1).cpu(3).priority(10);
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(6), owedCpu("a", 0), owedCpu("b", 0));
    simulation.submit(small).submit(other).runUntilQuiet();

    View view = simulation.submit(asker).runUntilQuiet().view();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(asker)).containsExactly(Reason.NO_ROOM);
  }

  // https://github.com/volcano-sh/volcano/issues/5994
  @Test
  void anElasticJobLosesOnlyThePodThatIsNeeded() {
    Workload elastic = job("borrower", "elastic", 11).cpu(1).minPods(1);
    Workload owner = job("owner", "owner", 1).cpu(1);
    Simulation simulation = cluster(Nodes.named("n", 1).cpu(11), owedCpu("owner", 5_000));

    View view = simulation.submit(elastic).runFor(MOMENT).submit(owner).runUntilQuiet().view();

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.running(elastic)).hasSize(10);
    assertThat(view.running(owner)).hasSize(1);
  }

  // https://github.com/kubernetes-sigs/kueue/issues/5243
  @Test
  void aPodThatNoEvictionWouldMakeRoomForEvictsNothingAndBlocksNobody() {
    String[] nodes = {"n-1", "n-2", "n-3", "n-4"};
    Workload large = job("team", "large", 1).gpus(8).priority(10);
    Workload small = job("team", "small", 1).gpus(1).priority(10);
    Simulation simulation =
        cluster(Nodes.named("n", 4).gpus(8))
            .submit(deployment("team", "high", 24).gpus(1).priority(10).startsOn(nodes))
            .submit(deployment("team", "low", 8).gpus(1).startsOn(nodes))
            .runUntilQuiet();

    View view = simulation.submit(large).runUntilQuiet().view();
    assertThat(view.evictions()).isEmpty();

    simulation.submit(small).runUntilQuiet();
    assertThat(view.running(small)).hasSize(1);
    assertThat(view.evictions()).hasSize(1);
    assertThat(view.reasons(large)).containsExactly(Reason.NO_ROOM);
  }

  // https://github.com/volcano-sh/volcano/issues/3673
  @Test
  void aGangThatCanReclaimOnlyPartOfItsRoomEvictsNothing() {
    Workload gang = job("owner", "gang", 4).gpus(1).gang();
    Simulation simulation =
        cluster(Nodes.named("n", 5).gpus(1), owedGpus("owner", 4), owedGpus("other", 2))
            .submit(deployment("other", "five", 5).gpus(1))
            .runFor(MOMENT);

    View view = simulation.submit(gang).runUntilQuiet().view();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(gang)).containsExactly(Reason.NO_ROOM);
  }

  // https://github.com/volcano-sh/volcano/issues/4607
  @Test
  void aGangIsEvictedWholeAndAllThatItFreesIsCounted() {
    Workload gang = job("borrower", "gang", 2).gpus(4).gang();
    Workload older = job("borrower", "older", 1).gpus(4);
    Workload owner = job("owner", "owner", 2).gpus(4);
    Simulation simulation = cluster(Nodes.named("n", 3).gpus(4), owedGpus("owner", 8));
    simulation.submit(older).runFor(MOMENT).submit(gang).runFor(MOMENT);

    View view = simulation.submit(owner).runUntilQuiet().view();

    assertThat(view.running(owner)).hasSize(2);
    assertThat(view.running(gang)).isEmpty();
    assertThat(view.evictions(older)).isEmpty();
  }

  // https://github.com/kai-scheduler/KAI-Scheduler/issues/1579
  @Test
  void aBudgetOfOneLosesOnePod() {
    Workload web = deployment("borrower", "web", 3).gpus(1);
    Workload owner = job("owner", "owner", 3).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 3).gpus(1), owedGpus("owner", 3));
    simulation.submit(web).protect(web, 2).runFor(MOMENT);

    View view = simulation.submit(owner).runUntilQuiet().view();

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.running(web)).hasSize(2);
    assertThat(view.reasons(owner)).containsExactly(Reason.BUDGET);
  }

  @Test
  void aRefusedEvictionLeadsToAnotherVictim() {
    Workload older = deployment("borrower", "older", 1).gpus(1);
    Workload newer = deployment("borrower", "newer", 1).gpus(1);
    Workload owner = job("owner", "owner", 1).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 2).gpus(1), owedGpus("owner", 1));
    simulation.submit(older).runFor(MOMENT).submit(newer).runFor(MOMENT);
    View view = simulation.allow(Fault.REFUSED_EVICTION, 1).submit(owner).view();
    while (view.timesStruck(Fault.REFUSED_EVICTION) == 0) {
      simulation.runFor(Duration.ofMillis(1));
    }

    simulation.allow(Fault.REFUSED_EVICTION, 0).runFor(MOMENT);

    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.running(older)).isEmpty();
    assertThat(view.running(newer)).singleElement().matches(pod -> pod.status().mark() == null);
  }

  // https://github.com/apache/yunikorn-core/pull/759
  @Test
  void anOwnerReachesItsGuaranteeWithOneEvictionForEachPod() {
    Workload flood = deployment("b", "flood", 600).gpus(1);
    Workload owner = deployment("a", "owner", 100).gpus(1);
    Simulation simulation =
        Simulation.seeded(1).add(Nodes.named("n", 30).gpus(10)).apply(owedGpus("a", 100));
    simulation.apply(owedGpus("b", 0)).submit(flood).runFor(ofMinutes(1));

    View view = simulation.submit(owner).runUntilQuiet().view();

    assertThat(view.evictions()).hasSize(100);
    assertThat(view.running(owner)).hasSize(100);
    assertThat(view.running(flood)).hasSize(200);
  }

  // https://github.com/kubernetes-sigs/kueue/issues/6143
  @Test
  void askersDoNotWaitForEachOthersVictims() {
    Simulation simulation =
        Simulation.seeded(1).add(Nodes.named("n", 25).gpus(4)).apply(owedGpus("owner", 100));
    simulation.submit(deployment("borrower", "slow", 100).gpus(1).gracePeriod(ofMinutes(1)));
    simulation.runFor(MOMENT);
    List<Workload> jobs = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      jobs.add(job("owner", "job" + i, 1).gpus(1));
      simulation.submit(jobs.get(i));
    }

    View view = simulation.runFor(ofSeconds(75)).view();

    assertThat(jobs).allSatisfy(job -> assertThat(view.running(job)).hasSize(1));
  }

  @Test
  void anAskerPlansAroundAVictimThatNeverExits() {
    Workload older = deployment("borrower", "older", 1).gpus(1);
    Workload stuck = deployment("borrower", "stuck", 1).gpus(1).neverExits();
    Workload owner = job("owner", "owner", 1).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 2).gpus(1), owedGpus("owner", 1));
    simulation.submit(older).runFor(MOMENT).submit(stuck).runFor(MOMENT);

    View view = simulation.submit(owner).runFor(ofSeconds(45)).view();
    assertThat(view.evictions(stuck)).hasSize(1);
    assertThat(view.evictions(older)).isEmpty();

    simulation.runFor(ofSeconds(30));
    assertThat(view.running(owner)).hasSize(1);
  }

  // https://github.com/kubernetes-sigs/scheduler-plugins/issues/117
  @Test
  void aBacklogOfGangsDrains() {
    Simulation simulation = cluster(Nodes.named("n", 2).gpus(8));
    List<Workload> gangs = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      gangs.add(job("team", "gang" + i, 8 - i / 2 % 8).gpus(1).gang().runsFor(ofSeconds(30)));
      simulation.submit(gangs.get(i)).runFor(ofSeconds(15));
    }

    View view = simulation.runUntilQuiet().view();

    assertThat(view.decisions()).anyMatch(decision -> decision.reason() == Reason.NO_ROOM);
    assertThat(gangs)
        .allSatisfy(
            gang -> assertThat(view.succeeded(gang)).isNotEmpty().isEqualTo(view.pods(gang)));
  }

  // https://github.com/volcano-sh/volcano/issues/4195
  @Test
  void aFinishedGangWhosePodsAreCleanedUpUsesNothing() {
    Workload done = job("team", "done", 4).gpus(1).gang().runsFor(ofSeconds(30));
    Workload next = job("team", "next", 4).gpus(1).gang();
    Simulation simulation = cluster(Nodes.named("n", 2).gpus(4), owedGpus("team", 4).max(GPU, 4));
    View view = simulation.submit(done).runUntilQuiet().view();
    assertThat(view.succeeded(done)).hasSize(4);

    view.pods(done).forEach(simulation::delete);
    simulation.runUntilQuiet();

    assertThat(view.queue("team").usage()).isEqualTo(Resources.NONE);
    assertThat(view.queue("team").waiting()).isEqualTo(Resources.NONE);
    assertThat(simulation.submit(next).runFor(MOMENT).view().running(next)).hasSize(4);
  }

  // https://github.com/kubernetes-sigs/kueue/pull/5276
  @Test
  void afterARestartFullNodesAndFullQueuesAreStillFull() {
    Workload capped = deployment("capped", "capped", 6).gpus(1);
    Workload gang = job("team", "gang", 3).gpus(2).gang();
    Simulation simulation = cluster(Nodes.named("n", 2).gpus(4), Queue.named("capped").max(GPU, 4));
    simulation.wakeOnEveryEvent().submit(capped).runFor(MOMENT);

    View view = simulation.restart().submit(gang).runUntilQuiet().view();

    assertThat(view.history().of(History.Kind.BOUND)).hasSize(4);
    assertThat(view.reasons(capped)).containsExactly(Reason.AT_MAXIMUM);
    assertThat(view.reasons(gang)).containsExactly(Reason.NO_ROOM);
  }

  // https://github.com/kubernetes-sigs/kueue/issues/10495
  @Test
  void theStateAfterAFailoverEqualsAColdRebuild() {
    Workload ghost = deployment("borrower", "ghost", 4).gpus(1);
    Workload owner = deployment("owner", "owner", 6).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 1).gpus(4), owedGpus("owner", 4));
    simulation.submit(ghost).runFor(MOMENT).restart().delete(ghost).submit(owner);
    View view = simulation.runUntilQuiet().view();
    PlanSnapshot afterFailover = view.plan();

    simulation.restart().runUntilQuiet();

    assertThat(view.plan()).isEqualTo(afterFailover);
    assertThat(view.running(owner)).hasSize(4);
    assertThat(view.history().of(History.Kind.SENT))
        .noneMatch(e -> e.subject().contains("ghost") && e.detail().equals("evict"));
  }
}
