package dev.berth.simulator;

import static dev.berth.core.model.PartitionSpec.Mode.EXCLUSIVE;
import static dev.berth.core.model.PartitionSpec.Mode.LENDABLE;
import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionsTest {
  private static final String POOL = "pool";

  /** plain-1 has 4 GPUs and is in no Partition. fast-1 and fast-2 have 4 each. */
  private static Simulation cluster(
      Simulation simulation, PartitionSpec.Mode mode, Queue... queues) {
    simulation
        .add(Nodes.named("plain", 1).gpus(4))
        .add(Nodes.named("fast", 2).gpus(4).label(POOL, "fast"))
        .applyPartition("fast", POOL, mode);
    Stream.of(queues).forEach(simulation::apply);
    return simulation.runFor(MOMENT);
  }

  private static Simulation cluster(PartitionSpec.Mode mode, Queue... queues) {
    return cluster(PromiseChecker.simulation(1), mode, queues);
  }

  private static QueuePartitions fast(int guarantee, int max) {
    return new QueuePartitions(
        List.of(
            new QueuePartitions.Share(
                "fast",
                Map.of(GPU, new Amount.Quantity(guarantee)),
                Map.of(GPU, new Amount.Quantity(max)))),
        null);
  }

  private static Queue inFast(String name, int guarantee) {
    return Queue.named(name).partitions(fast(guarantee, 8));
  }

  private static Workload plain(String queue, int pods) {
    return deployment(queue, queue + "-plain", pods).gpus(1);
  }

  private static Workload onFast(String queue, int pods) {
    return deployment(queue, queue + "-fast", pods).gpus(1).label(Keys.PARTITION, "fast");
  }

  private static View settled(Simulation simulation, Workload... workloads) {
    Stream.of(workloads).forEach(workload -> simulation.submit(workload).runFor(MOMENT));
    return simulation.runUntilQuiet().view();
  }

  private static long usage(View view, String queue, String partition) {
    return view.planner().queueReports(partition).stream()
        .filter(report -> report.name().equals(queue))
        .mapToLong(report -> report.usage().get(GPU))
        .sum();
  }

  @Test
  void anExclusivePartitionTakesOnlyThePodsThatAskForIt() {
    Workload others = plain("lab", 6);
    Workload own = onFast("lab", 2);

    View view = settled(cluster(EXCLUSIVE, inFast("lab", 0)), others, own);

    assertThat(view.nodesOf(others)).containsExactly("plain-1");
    assertThat(view.reasons(others)).containsExactly(Reason.NO_ROOM);
    assertThat(view.nodesOf(own)).isNotEmpty().isSubsetOf("fast-1", "fast-2");
    assertThat(view.queue("lab").boundPods()).isEqualTo(6);
    assertThat(view.planner().why("lab", view.waiting(others).get(0).ref().name()).summary())
        .contains("in partition fast");
  }

  @Test
  void aLabelOpensNoPartition() {
    Workload intruder = onFast("web", 1);
    Workload child = onFast("vision", 1);
    Workload closed = onFast("speech", 1);
    Workload early = deployment("new", "new", 1).label(Keys.PARTITION, "later");
    QueuePartitions later =
        new QueuePartitions(List.of(new QueuePartitions.Share("later", Map.of(), Map.of())), null);
    Simulation simulation =
        cluster(
            LENDABLE,
            Queue.named("web"),
            inFast("lab", 4),
            Queue.named("vision").under("lab"),
            Queue.named("speech").under("lab").partitions(new QueuePartitions(List.of(), null)),
            Queue.named("new").partitions(later));

    View view = settled(simulation, intruder, child, closed, early);

    assertThat(view.reasons(intruder)).containsExactly(Reason.PARTITION_FORBIDDEN);
    assertThat(view.reasons(closed)).containsExactly(Reason.PARTITION_FORBIDDEN);
    assertThat(view.reasons(early)).containsExactly(Reason.UNKNOWN_PARTITION);
    assertThat(view.running(child)).hasSize(1);
  }

  @Test
  void aQueuesDefaultPartitionNeedsNoLabel() {
    Workload pods = plain("lab", 2);

    View view =
        settled(
            cluster(
                EXCLUSIVE,
                Queue.named("lab").partitions(new QueuePartitions(fast(2, 8).listed(), "fast"))),
            pods);

    assertThat(usage(view, "lab", "fast")).isEqualTo(2);
  }

  @Test
  void guaranteesAndMaximumsAreThePartitionsOwn() {
    Workload borrower = onFast("web", 8);
    Workload owner = onFast("lab", 8);
    Simulation simulation =
        cluster(
            EXCLUSIVE,
            owedGpus("web", 4).partitions(fast(0, 7)),
            Queue.named("lab").max(GPU, 1).partitions(fast(5, 5)));

    assertThat(settled(simulation, borrower).running(borrower)).hasSize(7);
    View view = settled(simulation, owner);

    assertThat(view.running(owner)).hasSize(5);
    assertThat(view.running(borrower)).hasSize(3);
    assertThat(view.planner().why("lab", view.waiting(owner).get(0).ref().name()).summary())
        .contains("queue lab in partition fast may use 5");
  }

  @Test
  void guestsFillTheirOwnPartitionFirstAndGoBeforeAnyOtherBorrower() {
    Workload guests = plain("web", 6);
    Workload borrower = onFast("ops", 6);
    Simulation simulation =
        cluster(LENDABLE, owedGpus("web", 6), inFast("ops", 0), inFast("lab", 8));

    View view = settled(simulation, guests, borrower);
    assertThat(view.planner().partitionReports().get(1).lent().get(GPU)).isEqualTo(2);
    settled(simulation, onFast("lab", 2));

    assertThat(view.evictions(guests)).hasSize(2);
    assertThat(view.evictions(borrower)).isEmpty();
    assertThat(view.decisions())
        .filteredOn(it -> it.outcome() == Outcome.EVICTED)
        .extracting(Decision::reason)
        .containsOnly(Reason.GUEST);
  }

  @Test
  void aGuestEvictsNobodyAndKeepsToItsMaximum() {
    Workload guests = plain("web", 8).priority(9);
    Workload more = plain("ops", 8).priority(9);

    View view =
        settled(
            cluster(LENDABLE, owedGpus("web", 4).max(GPU, 5), inFast("lab", 0)),
            onFast("lab", 6),
            guests,
            more);

    assertThat(view.evictions()).isEmpty();
    assertThat(view.running(guests)).hasSize(5);
    assertThat(view.running(more)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"0, 4", "1, 5", "3, 7", "8, 12"})
  void aGuestKeepsToTheMaximumWhereItRuns(int max, int running) {
    Workload guests = plain("web", 12);
    Queue parent = Queue.named("lab").partitions(fast(0, max));
    View view = settled(cluster(LENDABLE, parent, Queue.named("web").under("lab")), guests);

    assertThat(view.running(guests)).hasSize(running);
    assertThat(usage(view, "lab", "fast")).isZero();
  }

  @Test
  void aQueuesOwnGuestsMakeWayUnderItsMaximum() {
    Workload guests = plain("lab", 7);
    Workload owner = onFast("lab", 2);
    View view =
        settled(cluster(LENDABLE, Queue.named("lab").partitions(fast(2, 3))), guests, owner);

    assertThat(view.running(owner)).hasSize(2);
    assertThat(view.evictions(guests)).hasSize(2);
    assertThat(view.running(guests)).hasSize(5);
  }

  @Test
  void podsThatRelabellingMakesGuestsCountAgainstTheMaximumThere() {
    Workload moved = plain("lab", 4);
    Workload more = deployment("lab", "more", 4).gpus(1);
    Simulation simulation = cluster(LENDABLE, Queue.named("lab").partitions(fast(0, 5)));
    settled(simulation, moved);

    View view = settled(simulation.labelNode("plain-1", POOL, "fast").runFor(MOMENT), more);

    assertThat(view.running(more)).hasSize(1);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void driversAndPodsThatAreNotEvictableNeverBorrow() {
    Workload pinned = plain("web", 6).annotation(Keys.EVICTABLE, "false");
    Workload spark = Workload.spark("ops", "etl", Resources.of(GPU, 1), 1).gpus(1);

    View view = settled(cluster(LENDABLE, owedGpus("web", 6)), pinned, spark);

    assertThat(view.running(pinned)).hasSize(4);
    assertThat(view.running(spark)).isEmpty();
  }

  @Test
  void relabellingANodeMovesItsCapacityAndUsageAndEvictsNothing() {
    Simulation simulation = cluster(EXCLUSIVE, inFast("lab", 0));
    View view = settled(simulation, plain("lab", 3));

    settled(simulation.labelNode("plain-1", POOL, "fast"));
    assertThat(List.of(usage(view, "lab", "default"), usage(view, "lab", "fast")))
        .containsExactly(0L, 3L);
    assertThat(view.planner().partitionReports())
        .extracting(it -> it.capacity().get(GPU))
        .containsExactly(0L, 12L);

    settled(simulation.removePartition("fast"));
    assertThat(usage(view, "lab", "default")).isEqualTo(3);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void thereIsTimeToUndoARelabellingBeforeItCostsAPod() {
    Workload moved = plain("web", 4);
    Workload owner = onFast("lab", 12);
    Simulation simulation =
        cluster(EXCLUSIVE, inFast("web", 0), Queue.named("lab").partitions(fast(12, 12)));
    View view = settled(simulation, moved);

    simulation.labelNode("plain-1", POOL, "fast").submit(owner).runFor(Duration.ofSeconds(25));
    assertThat(view.evictions()).isEmpty();
    simulation.runFor(Duration.ofSeconds(10));

    assertThat(view.evictions(moved)).hasSize(4);
  }

  @Test
  void aGangThatRelabellingSplitsIsChargedAndEvictedAsOne() {
    Workload gang = onFast("web", 8).gang();
    Workload owner = onFast("lab", 1);
    Simulation simulation =
        cluster(Simulation.seeded(1), EXCLUSIVE, inFast("web", 0), inFast("lab", 4));
    View view = settled(simulation, gang);
    String leaders =
        view.pods(gang).stream()
            .min(Comparator.comparing(pod -> pod.ref().name()))
            .orElseThrow()
            .status()
            .node();

    settled(simulation.labelNode("fast-1".equals(leaders) ? "fast-2" : "fast-1", POOL, "none"));
    assertThat(usage(view, "web", "fast")).isEqualTo(8);
    settled(simulation, owner);

    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.evictions(gang)).hasSize(8);
  }

  @Test
  void theOlderPartitionKeepsANodeThatTwoSelect() {
    Simulation simulation =
        cluster(EXCLUSIVE).labelNode("fast-1", "tier", "big").labelNode("plain-1", "tier", "big");

    PartitionReport big =
        settled(simulation.applyPartition("big", "tier", EXCLUSIVE))
            .planner()
            .partitionReports()
            .get(1);

    assertThat(big.nodes()).isEqualTo(1);
    assertThat(big.lostNodes()).containsExactly(entry("fast", 1));
  }

  @ParameterizedTest
  @CsvSource({"EXCLUSIVE, 0", "EXCLUSIVE, 1", "LENDABLE, 0", "LENDABLE, 1"})
  void aSplitGangThatItsGuaranteesCoverIsNobodysGuest(PartitionSpec.Mode mode, int moved) {
    Workload gang = onFast("web", 8).gang();
    Simulation simulation =
        cluster(
            Simulation.seeded(1),
            mode,
            owedGpus("web", 8).partitions(fast(8, 8)),
            inFast("lab", 4));
    View view = settled(simulation, gang);

    settled(simulation.labelNode("fast-" + (moved + 1), POOL, "none"), onFast("lab", 1));

    assertThat(view.evictions()).isEmpty();
    assertThat(view.running(gang)).hasSize(8);
  }

  @Test
  void aGuestShedsNoMaximumByNamingAPartitionThatIsClosedToIt() {
    Workload guests = plain("web", 8);
    Simulation simulation = cluster(LENDABLE, Queue.named("web").max(GPU, 6));
    View view = settled(simulation, guests);

    settled(simulation.label(guests, Keys.PARTITION, "fast"), deployment("web", "more", 4).gpus(1));

    assertThat(usage(view, "web", "default")).isEqualTo(6);
    assertThat(view.queue("web").boundPods()).isEqualTo(6);
  }
}
