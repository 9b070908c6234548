package dev.berth.simulator;

import static dev.berth.core.model.PartitionSpec.Mode.EXCLUSIVE;
import static dev.berth.core.model.PartitionSpec.Mode.LENDABLE;
import static dev.berth.simulator.GpuTypes.MOMENT;
import static dev.berth.simulator.GpuTypes.POOL;
import static dev.berth.simulator.GpuTypes.PRODUCT;
import static dev.berth.simulator.GpuTypes.cluster;
import static dev.berth.simulator.GpuTypes.filling;
import static dev.berth.simulator.GpuTypes.pods;
import static dev.berth.simulator.GpuTypes.queue;
import static dev.berth.simulator.GpuTypes.settled;
import static dev.berth.simulator.GpuTypes.share;
import static dev.berth.simulator.Stories.withTimes;
import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Why;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a pod's selectors and its fallbacks choose its partition. */
class FallbackTest {
  private static long usage(View view, String queue, String partition) {
    return view.planner().queueReports(partition).stream()
        .filter(report -> report.name().equals(queue))
        .mapToLong(report -> report.usage().get(GPU))
        .sum();
  }

  private static Why why(View view, Workload workload) {
    PodInfo pod = view.waiting(workload).get(0);
    return view.planner().why(pod.ref().namespace(), pod.ref().name());
  }

  @ParameterizedTest
  @EnumSource(PartitionSpec.Mode.class)
  void aSelectorThatLeavesOnePartitionAsksForIt(PartitionSpec.Mode mode) {
    Workload owner = pods("lab", 4).selects(PRODUCT, "small-gpu");
    Queue lab =
        Queue.named("lab").partitions(new QueuePartitions(List.of(share("small", 2, 2)), null));

    View view = settled(cluster(mode, lab, queue("web", 0, 0)), filling("small"), owner);

    assertThat(view.running(owner)).hasSize(2);
    assertThat(view.reasons(owner)).containsExactly(Reason.AT_MAXIMUM);
    assertThat(usage(view, "lab", "small")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"EXCLUSIVE, 0", "LENDABLE, 2"})
  void aSelectorOpensNoPartition(PartitionSpec.Mode mode, int guests) {
    Workload outsider = pods("lab", 2).selects(PRODUCT, "small-gpu");

    View view = settled(cluster(mode, Queue.named("lab")), outsider);

    assertThat(view.running(outsider)).hasSize(guests);
    assertThat(usage(view, "lab", "default")).isEqualTo(guests);
  }

  @ParameterizedTest
  @EnumSource(PartitionSpec.Mode.class)
  void aSelectorAsksForTheOneMatchThatItsQueueMayUse(PartitionSpec.Mode mode) {
    Workload pods = pods("lab", 2).selects("nvlink", "true");
    Queue lab =
        Queue.named("lab").partitions(new QueuePartitions(List.of(share("small", 2, 2)), null));

    assertThat(usage(settled(cluster(mode, lab), pods), "lab", "small")).isEqualTo(2);
  }

  /** It lists small before big, and has no fallbacks. */
  private static Queue withBothTypes() {
    return Queue.named("lab")
        .partitions(new QueuePartitions(List.of(share("small", 0, 3), share("big", 0, 2)), null));
  }

  @ParameterizedTest
  @CsvSource({"EXCLUSIVE, 2, 2, 0", "EXCLUSIVE, 8, 3, 2", "LENDABLE, 8, 3, 2"})
  void aSelectorThatLeavesSeveralPartitionsTriesThemInTheQueuesOrder(
      PartitionSpec.Mode mode, int count, long small, long big) {
    Simulation simulation = cluster(mode, withBothTypes());
    settled(simulation, pods("lab", count).selects("nvlink", "true"));

    View view = settled(simulation.restart());

    assertThat(Stream.of("small", "big", "default").map(name -> usage(view, "lab", name)))
        .containsExactly(small, big, 0L);
  }

  @Test
  void aSelectorAddsNothingToAListThatHasAMatch() {
    Workload pods = pods("lab", 6).selects("nvlink", "true");

    assertThat(settled(cluster(EXCLUSIVE, queue("lab", 0, 0)), pods).nodesOf(pods))
        .containsExactly("big-1");
  }

  @ParameterizedTest
  @EnumSource(PartitionSpec.Mode.class)
  void aLauncherWithoutSelectorsFallsBackWithItsWorkers(PartitionSpec.Mode mode) {
    Workload launcher = member(deployment("lab", "launcher", 1));
    Workload workers = member(pods("lab", 2).selects("nvlink", "true"));
    Simulation simulation =
        cluster(Simulation.seeded(1), mode, withBothTypes(), queue("web", 0, 4));
    settled(simulation, filling("small"), launcher, workers);

    View view = settled(simulation.restart());
    settled(simulation.delete(view.running(workers).get(0)));

    assertThat(view.nodesOf(launcher)).containsExactly("big-1");
    assertThat(usage(view, "lab", "big")).isEqualTo(2);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aSelectorFollowsTheNodesThatComeAndGo() {
    Workload pods = pods("lab", 1).selects(PRODUCT, "new");
    Simulation simulation = cluster(EXCLUSIVE, queue("lab", 0, 0));
    View view = settled(simulation, pods);
    assertThat(view.reasons(pods)).containsExactly(Reason.NO_MATCHING_NODE);

    settled(
        simulation.add(Nodes.named("new", 1).gpus(1).label(POOL, "small").label(PRODUCT, "new")));

    assertThat(view.nodesOf(pods)).containsExactly("new-1");
  }

  @ParameterizedTest
  @CsvSource({
    "EXCLUSIVE, '', small, small-1",
    "LENDABLE, '', small, small-1",
    "LENDABLE, t4, default, plain-1"
  })
  void aGangAsksForThePartitionThatAllItsMembersCanUse(
      PartitionSpec.Mode mode, String product, String charged, String launchersNode) {
    Workload launcher = member(deployment("lab", "launcher", 1));
    Workload workers = member(pods("lab", 2).selects(PRODUCT, "small-gpu"));
    if (!product.isEmpty()) {
      launcher.selects(PRODUCT, product);
    }
    Queue lab =
        Queue.named("lab").partitions(new QueuePartitions(List.of(share("small", 0, 4)), null));
    Simulation simulation = cluster(Simulation.seeded(1), mode, lab, queue("web", 0, 4));

    View view = settled(simulation, launcher, workers);
    settled(simulation.restart());

    assertThat(view.nodesOf(launcher)).containsExactly(launchersNode);
    assertThat(usage(view, "lab", charged)).isEqualTo(2);

    assertThat(settled(simulation, filling("small")).evictions(workers)).hasSize(2);
  }

  private static Workload member(Workload workload) {
    return workload.label(Keys.WORKLOAD, "train").minPods(3);
  }

  @ParameterizedTest
  @CsvSource({"3, 3, 0, 0", "6, 4, 2, 0", "9, 4, 4, 1", "14, 4, 4, 4"})
  void podsFillThePartitionsInOrder(int count, long big, long small, long plain) {
    View view =
        settled(cluster(LENDABLE, queue("lab", 0, 0, "small", "default")), pods("lab", count));

    assertThat(Stream.of("big", "small", "default").map(name -> usage(view, "lab", name)))
        .containsExactly(big, small, plain);
  }

  @ParameterizedTest(name = "\"{0}\"")
  @CsvSource({"default, 0, 2", "'', 0, 0", "'gone, small, default', 2, 0"})
  void aPodsOwnListReplacesItsQueues(String list, long small, long plain) {
    Workload pods = pods("lab", 6).annotation(Keys.FALLBACK_PARTITIONS, list);

    View view = settled(cluster(EXCLUSIVE, queue("lab", 0, 0, "small")), pods);

    assertThat(Stream.of("small", "default").map(name -> usage(view, "lab", name)))
        .containsExactly(small, plain);
  }

  @Test
  void aGangGoesWholeAndStaysThroughARestartALossAndRoomAtHome() {
    Workload first = pods("lab", 2);
    Workload gang = pods("lab", 3).gang();
    Simulation simulation = cluster(LENDABLE, queue("lab", 0, 0, "small"));
    View view = settled(simulation, first, gang);
    assertThat(view.nodesOf(gang)).containsExactly("small-1");

    settled(simulation.delete(first).restart());
    settled(simulation.delete(view.running(gang).get(0)));

    assertThat(view.nodesOf(gang)).containsExactly("small-1");
    assertThat(usage(view, "lab", "small")).isEqualTo(3);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aUnitThatIsTooBigForItsOwnPartitionIsAtHomeInTheNext() {
    Workload gang = pods("lab", 5).gang();
    Simulation simulation = cluster(EXCLUSIVE, queue("lab", 0, 0, "small", "default"));
    View view = settled(simulation, gang);
    assertThat(why(view, gang).summary()).contains("In partition small", "In partition default");

    settled(simulation.add(Nodes.named("more", 1).gpus(4)));

    assertThat(usage(view, "lab", "default")).isEqualTo(5);
  }

  @ParameterizedTest(name = "owed {0} and {1}, with small full: {2}")
  @CsvSource({
    "1, 0, false, big-1, 1",
    "0, 0, false, small-1, 0",
    "0, 1, false, small-1, 0",
    "0, 0, true, big-1, 1",
    "0, 1, true, small-1, 1",
    "1, 1, true, big-1, 1"
  })
  void freeRoomAndGuaranteesComeBeforeEvictingAsABorrower(
      int inBig, int inSmall, boolean smallIsFull, String node, int evictions) {
    Workload asker = pods("lab", 1);
    Simulation simulation =
        cluster(EXCLUSIVE, queue("lab", inBig, inSmall, "small"), queue("web", 0, 0));
    if (smallIsFull) {
      simulation.submit(filling("small"));
    }
    settled(simulation, filling("big"));
    simulation.runFor(Duration.ofHours(1));

    View view = settled(simulation, asker);

    assertThat(view.nodesOf(asker)).containsExactly(node);
    assertThat(view.evictions()).hasSize(evictions);
  }

  @Test
  void aBorrowerEvictsNobodyInAFallbackAndWhyGivesEachReason() {
    Workload asker = pods("lab", 1).annotation(Keys.FALLBACK_PARTITIONS, "small,gone");
    Simulation simulation = cluster(EXCLUSIVE, queue("lab", 0, 0), queue("web", 4, 0));
    settled(simulation, filling("big"), filling("small"));

    View view = settled(simulation.runFor(Duration.ofHours(1)), asker);

    assertThat(view.evictions()).isEmpty();
    Why why = why(view, asker);
    assertThat(why.cause()).contains("In big: ", "In small: ", "In gone: ");
    assertThat(why.summary()).contains("In partition small", "do not include \"gone\"");
    assertThat(Objects.requireNonNull(why.tree()).walk())
        .filteredOn(step -> step.kind() == Step.Kind.PARTITION)
        .extracting(Step::name)
        .containsExactly("small", "gone");
  }

  /** Both partitions are full of borrowers whose budgets hold for ten minutes. */
  private static Simulation guardedEverywhere(Queue owner) {
    Simulation simulation = cluster(EXCLUSIVE, owner, queue("web", 0, 0));
    simulation.apply(
        withTimes(new EvictionTimes(Duration.ZERO, ofMinutes(1), ofMinutes(1), ofMinutes(10))));
    for (String partition : List.of("big", "small")) {
      Workload borrower = filling(partition);
      settled(simulation.submit(borrower).protect(borrower, 4));
    }
    return simulation;
  }

  @Test
  void aBudgetsDeadlineRunsInAFallback() {
    Workload asker = pods("lab", 1);
    Simulation simulation = guardedEverywhere(queue("lab", 0, 1, "small"));
    View view = simulation.submit(asker).runFor(ofMinutes(10)).view();
    assertThat(view.evictions()).isEmpty();

    simulation.runFor(ofMinutes(2));

    assertThat(view.nodesOf(asker)).containsExactly("small-1");
  }

  @Test
  void whySaysUntilWhenTheBudgetsInAFallbackHold() {
    Workload asker = pods("lab", 1);
    Simulation simulation = guardedEverywhere(queue("lab", 0, 1, "small")).submit(asker);

    assertThat(why(simulation.runFor(MOMENT).view(), asker).summary())
        .containsPattern("In partition small, .*the budgets hold until");
  }

  @Test
  void aDeadlineThatPassesAtHomeGivesNoNoticeInAFallback() {
    Workload asker = pods("lab", 1);
    Simulation simulation = guardedEverywhere(queue("lab", 1, 1, "small")).submit(asker);

    View view = simulation.runFor(ofMinutes(12)).view();

    assertThat(view.nodesOf(asker)).containsExactly("big-1");
    assertThat(view.history().of(History.Kind.SENT))
        .filteredOn(sent -> sent.detail().startsWith("mark for"))
        .isNotEmpty()
        .noneMatch(sent -> sent.subject().contains("in-small"));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void everyPromiseHoldsOnRandomClusters(long seed) {
    assertThatCode(() -> RandomCluster.playBriefly(seed, Set.of(RandomCluster.Extra.FALLBACK)))
        .doesNotThrowAnyException();
  }

  /** A node comes to its first partition while its victim in the second has notice. */
  @Test
  void anAskerGoesBackToAPartitionThatCanNowTakeIt() {
    assertThatCode(
            () ->
                RandomCluster.playBriefly(
                    7006,
                    Set.of(RandomCluster.Extra.FALLBACK, RandomCluster.Extra.BUDGET_DEADLINES)))
        .doesNotThrowAnyException();
  }

  /** A gang that had begun in a fallback is rolled back, and goes home. */
  @Test
  void extraPodsAreJudgedAgainWhereTheirGangGoes() {
    Set<RandomCluster.Extra> extras =
        Set.of(
            RandomCluster.Extra.FALLBACK,
            RandomCluster.Extra.BUDGET_DEADLINES,
            RandomCluster.Extra.SEGMENTS,
            RandomCluster.Extra.VOLUMES,
            RandomCluster.Extra.DEVICES);
    assertThatCode(() -> RandomCluster.playBriefly(66493, extras)).doesNotThrowAnyException();
  }

  /** The gang has lost the only pod of a role, and an extra pod of another role is still bound. */
  @Test
  void aGangStaysWhereItsExtraPodsAre() {
    Set<RandomCluster.Extra> extras =
        Set.of(
            RandomCluster.Extra.FALLBACK,
            RandomCluster.Extra.MOVES,
            RandomCluster.Extra.ROLES,
            RandomCluster.Extra.SEGMENTS,
            RandomCluster.Extra.PARTITIONS);
    assertThatCode(() -> RandomCluster.playBriefly(105389, extras)).doesNotThrowAnyException();
  }

  /** Only one of the two can have the claim first, and the other is entitled in its fallback. */
  @Test
  void aPodInAFallbackTakesNoHoldInAnotherPartition() {
    Workload pair =
        deployment("lab", "pair", 2)
            .cpu(1)
            .needs(it -> it.sharedDevices("common", Gpus.claim(1, null)));
    Workload borrower =
        deployment("web", "borrower", 1)
            .label(Keys.PARTITION, "big")
            .needs(it -> it.devices(Gpus.claim(1, null)));
    List<QueuePartitions.Share> none = List.of(share("big", 0, 4));
    Simulation simulation =
        PromiseChecker.simulation(1)
            .apply(Gpus.deviceClass(false))
            .add(Nodes.named("plain", 1).devices(List.of("large")))
            .add(Nodes.named("big", 1).devices(List.of("large")).label(POOL, "big"))
            .applyPartition("big", POOL, EXCLUSIVE)
            .apply(Queue.named("web").partitions(new QueuePartitions(none, null)))
            .apply(
                Queue.named("lab")
                    .partitions(
                        new QueuePartitions(List.of(share("big", 1, 4)), null, List.of("big"))))
            .runFor(MOMENT);
    settled(simulation, borrower);

    View view = settled(simulation.restart(), pair);

    assertThat(view.evictions()).isEmpty();
    assertThat(view.nodesOf(pair)).containsOnly("plain-1");
  }

  @Test
  void aFallbackSheltersNoGangThatIsChargedInTheDefaultPartition() {
    Workload guests = pods("web", 12).gang();
    Simulation simulation = cluster(LENDABLE, Queue.named("web"), queue("lab", 4, 4));
    View view = settled(simulation, guests);
    String leaders =
        view.pods(guests).stream()
            .min(Comparator.comparing(pod -> pod.ref().name()))
            .orElseThrow()
            .status()
            .node();
    String other = "big-1".equals(leaders) ? "small" : "big";
    Workload owner = pods("lab", 1).label(Keys.PARTITION, other);
    QueuePartitions fallingBack =
        new QueuePartitions(List.of(share(other, 0, 4)), null, List.of(other));

    settled(simulation.apply(Queue.named("web").partitions(fallingBack)).runFor(MOMENT), owner);

    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.evictions(guests)).hasSize(12);
  }

  @Test
  void fallbacksAreTriedWhileAVictimHasGoneAlready() {
    Set<RandomCluster.Extra> extras =
        Set.of(
            RandomCluster.Extra.FALLBACK, RandomCluster.Extra.VOLUMES, RandomCluster.Extra.DEVICES);
    assertThatCode(() -> RandomCluster.playBriefly(68923, extras)).doesNotThrowAnyException();
  }

  @Test
  void aPodThatIsNotEvictableGetsItsFallbackBehindOneThatIsTooLargeForTheGuarantee() {
    Workload large = deployment("lab", "large", 1).gpus(2).annotation(Keys.EVICTABLE, "false");
    Workload small = deployment("lab", "small", 1).gpus(1).annotation(Keys.EVICTABLE, "false");
    UserLimits users = new UserLimits(UserLimits.By.NAMESPACE, 100, 1.0, Map.of(), null, null);
    Simulation simulation =
        cluster(
            EXCLUSIVE,
            queue("lab", 0, 1, "small").options(QueueOptions.NONE.with(QueueLimits.NONE, users)));

    View view = settled(simulation, large, small);

    assertThat(view.waiting(large)).hasSize(1);
    assertThat(view.nodesOf(small)).containsExactly("small-1");
  }
}
