package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.Exemption;
import dev.berth.simulator.promises.PromiseChecker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Meetings of features that random clusters come upon once in hundreds of seeds. */
class RareOrdersTest {
  @Test
  void aReclaimThatItsOwnQueuesBudgetBlocksBarsNobodyFromBorrowing() {
    Workload lapsed = deployment("team", "lapsed", 1).cpu(4).label(Keys.RESERVATION, "noon");
    Workload asker = job("team", "asker", 1).cpu(2);
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(4), owedCpu("team", 4_000))
            .submit(lapsed.startsOn("n-1"))
            .protect(lapsed, 1)
            .runFor(MOMENT);

    View view = simulation.submit(asker).runUntilQuiet().view();

    assertThat(view.reasons(asker)).containsExactly(Reason.BUDGET);
    assertThat(view.queue("team").borrowingBlocked()).isFalse();
  }

  @Test
  void aPodThatChangedQueueInFlightIsJudgedAgainWhenItsBindFails() {
    Workload moved = job("team", "moved", 1).cpu(1);
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(4), owedCpu("team", 4_000))
            .runFor(MOMENT)
            .allow(Fault.FAILED_BIND, 1)
            .submit(moved);
    View view = simulation.view();
    while (view.timesStruck(Fault.FAILED_BIND) == 0) {
      simulation.runFor(ofMillis(1));
    }

    simulation.allow(Fault.FAILED_BIND, 0).label(moved, Keys.QUEUE, "missing").runUntilQuiet();

    assertThat(view.reasons(moved)).containsExactly(Reason.UNKNOWN_QUEUE);
  }

  @Test
  void aDriverLosesItsHoldOnANodeThatJoinsALendablePartition() {
    Workload leaving = job("lab", "leaving", 1).cpu(4).gracePeriod(ofSeconds(60));
    Workload spark = Workload.spark("team", "spark", Resources.of(Resources.CPU, 1_000), 1).cpu(1);
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(4))
            .applyPartition("fast", "pool", PartitionSpec.Mode.LENDABLE)
            .submit(leaving)
            .runFor(MOMENT)
            .delete(leaving)
            .submit(spark)
            .runFor(MOMENT);
    View view = simulation.view();
    assertThat(view.reasons(spark)).containsExactly(Reason.ROOM_ON_ITS_WAY);

    simulation.labelNode("n-1", "pool", "fast").runUntilQuiet();

    assertThat(view.running(spark)).isEmpty();
  }

  @Test
  void aBorrowerTakesAVictimThatIsFairOnceItsOwnVictimHasGone() {
    // With its own pod a would borrow 7 against b's 4. That pod must go too, and then a borrows 3.
    Workload own = deployment("a", "own", 1).cpu(4).startsOn("n-1");
    Workload other = deployment("b", "other", 1).cpu(4).startsOn("n-2");
    Workload asker =
        job("a", "asker", 2).requests(Resources.of(Resources.CPU, 1_500)).priority(1).gang();
    Simulation simulation =
        cluster(Nodes.named("n", 2).cpu(4), owedCpu("a", 0), owedCpu("b", 0))
            .submit(own)
            .submit(other)
            .runFor(ofMinutes(10));

    View view = simulation.submit(asker.annotation(Keys.MAX_PER_NODE, "1")).runUntilQuiet().view();

    assertThat(view.running(asker)).hasSize(2);
  }

  @Test
  void anUnmanagedPodThatTakesClearedRoomDelaysTheOpening() {
    Workload victims = Workload.barePods("lab", "victims", 2).cpu(4).gracePeriod(ofSeconds(30));
    Workload intruder = job("ops", "intruder", 1).cpu(4).unmanaged();
    Workload booked = job("team", "booked", 1).cpu(4).label(Keys.RESERVATION, "noon");
    Simulation simulation =
        cluster(Nodes.named("n", 2).cpu(4), owedCpu("team", 4_000).bookable(), owedCpu("lab", 0))
            .submit(victims)
            .runFor(MOMENT)
            .submit(intruder)
            .apply(
                new Reservation("noon", "team", Resources.of(Resources.CPU, 4_000))
                    .opensIn(ofMinutes(10)))
            .submit(booked);

    View view = simulation.runFor(ofMinutes(12)).view();

    assertThat(view.running(intruder)).hasSize(1);
    assertThat(view.running(booked)).hasSize(1);
    assertThat(PromiseChecker.exemptionsIn(view)).containsKey(Exemption.INTRUDER);
  }

  @Test
  void roomIsClearedForABookedPodThoughPodsThatAreNotEvictableFillItsQueue() {
    Workload pinned = job("team", "pinned", 1).cpu(4).annotation(Keys.EVICTABLE, "false");
    Workload borrower = job("lab", "borrower", 1).cpu(4).gracePeriod(ofSeconds(60));
    Workload booked = job("team", "booked", 1).cpu(4).label(Keys.RESERVATION, "noon");
    Simulation simulation =
        cluster(Nodes.named("n", 2).cpu(4), owedCpu("team", 4_000).bookable(), owedCpu("lab", 0))
            .submit(pinned.startsOn("n-1"))
            .submit(borrower)
            .protect(pinned, 1)
            .runFor(MOMENT)
            .apply(
                new Reservation("noon", "team", Resources.of(Resources.CPU, 4_000))
                    .opensIn(ofMinutes(10)))
            .submit(booked);

    View view = simulation.runFor(ofMinutes(10).plusSeconds(15)).view();

    assertThat(view.running(booked)).hasSize(1);
  }

  @Test
  void backfillThatOverrunsUnderABudgetBarsItsQueueFromBorrowing() {
    Workload first = job("lab", "first", 1).cpu(2).annotation(Keys.EXPECTED_RUNTIME, "1h");
    Workload backfill = job("late", "backfill", 1).cpu(1).annotation(Keys.EXPECTED_RUNTIME, "20s");
    Simulation simulation =
        cluster(
                Nodes.named("n", 1).cpu(4),
                owedCpu("team", 4_000),
                owedCpu("lab", 0),
                owedCpu("late", 0))
            .add(Nodes.named("other", 4).cpu(4).tainted("special"))
            .submit(first)
            .protect(first, 1)
            .runFor(MOMENT)
            .submit(job("team", "owner", 1).cpu(4))
            .runFor(ofMinutes(15));

    View view = simulation.submit(backfill).protect(backfill, 1).runFor(ofMinutes(2)).view();

    assertThat(view.plan().heldNodes()).containsKey("n-1");
    assertThat(view.queue("late").borrowingBlocked()).isTrue();
  }

  @Test
  void aVictimThatNeverExitsDelaysOnlyTheBookedPodThatWaitsForItsRoom() {
    Workload stuck = deployment("lab", "stuck", 1).cpu(4).neverExits().startsOn("n-1");
    Workload prompt = deployment("lab", "prompt", 1).cpu(4).startsOn("n-2");
    Workload booked = job("team", "booked", 2).cpu(4).label(Keys.RESERVATION, "noon");
    Simulation simulation =
        cluster(Nodes.named("n", 2).cpu(4), owedCpu("team", 8_000).bookable(), owedCpu("lab", 0))
            .submit(stuck)
            .submit(prompt)
            .runFor(MOMENT)
            .apply(
                new Reservation("noon", "team", Resources.of(Resources.CPU, 8_000))
                    .opensIn(ofMinutes(10)))
            .submit(booked);

    View view = simulation.runFor(ofMinutes(10).plusSeconds(16)).view();

    assertThat(view.nodesOf(booked)).containsExactly("n-2");
  }

  @Test
  void aVictimIsNotSparedWhileItsIsolationWouldCostAnotherPodItsHold() {
    Workload small = deployment("lab", "small", 4).cpu(1).startsOn("n-1", "n-2", "n-3", "n-4");
    Workload alone =
        job("team", "alone", 7)
            .cpu(1)
            .annotation(Keys.ISOLATED, "true")
            .annotation(Keys.MAX_PER_NODE, "2");
    Simulation simulation =
        cluster(Nodes.named("n", 4).cpu(8), owedCpu("team", 0), owedCpu("lab", 32_000))
            .apply(Policy.DEFAULT.with(RandomConstraints.allowing(List.of("team"))))
            .submit(small)
            .runFor(MOMENT)
            .submit(alone)
            .runFor(MOMENT);

    simulation.apply(owedCpu("lab", 0)).apply(owedCpu("team", 32_000)).runFor(ofSeconds(20));

    assertThat(simulation.view().running(alone)).hasSize(7);
    assertThat(simulation.view().evictions()).hasSize(4);
  }

  @Test
  void aFallbackThatIsTriedInVainCallsForNoFurtherPass() {
    QueuePartitions fastThenDefault =
        new QueuePartitions(
            List.of(new QueuePartitions.Share("fast", Map.of(), Map.of())),
            "fast",
            List.of("default"));
    Workload atHome = deployment("team", "home", 1).cpu(4);
    Workload away = deployment("team", "away", 1).cpu(4).label(Keys.PARTITION, "default");
    Workload askers = job("team", "askers", 2).cpu(4).priority(10);
    // One budget covers both victims, so the second asker's plan at home undoes the first's away.
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(4))
            .add(Nodes.named("f", 1).cpu(4).label("pool", "fast"))
            .applyPartition("fast", "pool", PartitionSpec.Mode.LENDABLE)
            .apply(owedCpu("team", 8_000).partitions(fastThenDefault))
            .apply(Stories.withNotice(ofMinutes(10)))
            .submit(atHome)
            .submit(away)
            .protect("team", "all", LabelSelector.EVERYTHING, 1)
            .runFor(ofMinutes(30));

    View view = simulation.submit(askers).runFor(ofSeconds(45)).view();

    assertThat(view.reasons(askers)).contains(Reason.ROOM_ON_ITS_WAY);
    assertThat(view.planner().nextPlanAt().orElseThrow()).isAfter(view.now().plusSeconds(1));
  }
}
