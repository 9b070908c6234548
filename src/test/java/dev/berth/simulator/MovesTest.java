package dev.berth.simulator;

import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MovesTest {
  private static final Duration MOMENT = Duration.ofSeconds(5);
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final Simulation simulation =
      PromiseChecker.simulation(1)
          .add(Nodes.named("gpu", 2).gpus(8))
          .apply(serving(Duration.ZERO))
          .apply(Queue.named("research").guarantee(GPU, 8))
          .runFor(MOMENT);
  private final View view = simulation.view();
  private final Workload replicas = spread(deployment("serving", "model", 2));
  private final Workload whole = job("research", "train", 1).gpus(8);

  private static Queue serving(Duration notice) {
    return Queue.named("serving")
        .guarantee(GPU, 4)
        .movable(true)
        .times(new EvictionTimes.Overrides(Duration.ZERO, notice, GRACE));
  }

  private static Workload spread(Workload workload) {
    return workload.gpus(1).annotation(Keys.PLACEMENT, "Spread").gracePeriod(GRACE);
  }

  static List<Decision> movesIn(View view) {
    return view.decisions().stream()
        .filter(
            decision -> decision.outcome() == Outcome.EVICTED && decision.reason() == Reason.MOVE)
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"DEPLOYMENT", "STATEFUL_SET", "JOB"})
  void oneMoveLetsAllThreeRun(Workload.Kind kind) {
    Workload small = spread(new Workload(kind, "serving", "model", 2));

    simulation.submit(small).runFor(MOMENT).submit(whole).runUntilQuiet();

    assertThat(view.running(small)).hasSize(2);
    assertThat(view.running(whole)).hasSize(1);
    assertThat(view.evictions()).hasSize(1);
    assertThat(movesIn(view))
        .singleElement()
        .extracting(Decision::message)
        .asString()
        .contains("for queue research", "(Move)", "on node " + view.nodesOf(small).get(0));
  }

  @ParameterizedTest
  @EnumSource(names = {"BARE", "CUSTOM"})
  void aPodStaysThatNoKnownControllerWouldReplace(Workload.Kind kind) {
    Workload small = new Workload(kind, "serving", "model", 2).gpus(1).startsOn("gpu-1", "gpu-2");

    simulation.submit(small).runFor(MOMENT).submit(whole).runUntilQuiet();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(whole)).containsExactly(Reason.NO_ROOM);
  }

  @Test
  void aBudgetKeepsThePodsWhereTheyAreUntilItIsLifted() {
    simulation.submit(replicas).protect(replicas, 2).runFor(MOMENT).submit(whole).runUntilQuiet();
    assertThat(view.evictions()).isEmpty();

    simulation.unprotect(replicas).runUntilQuiet();
    assertThat(view.running(whole)).hasSize(1);
  }

  @Test
  void theMoveIsCalledOffIfItsAskerGoesDuringTheNotice() {
    simulation.apply(serving(Duration.ofMinutes(1))).submit(replicas).runFor(MOMENT);
    simulation.submit(whole).runFor(MOMENT);
    assertThat(view.plan().moves()).hasSize(1);

    simulation.delete(whole).runUntilQuiet();

    assertThat(view.plan().moves()).isEmpty();
    assertThat(view.evictions()).isEmpty();
  }

  /** A StatefulSet replaces its pod only once that has gone, and the rival ranks above it. */
  @ParameterizedTest(name = "with a restart after {0} s")
  @ValueSource(ints = {5, 25, 200})
  void noOtherPodTakesTheNewRoom(int seconds) {
    Workload set = spread(new Workload(Workload.Kind.STATEFUL_SET, "serving", "model", 2));
    Workload rival = job("serving", "rival", 1).gpus(7).neverEvicts();
    simulation.apply(serving(Duration.ofSeconds(20))).submit(set).runFor(MOMENT);

    simulation.submit(whole).runFor(Duration.ofSeconds(2)).submit(rival);
    simulation.runFor(Duration.ofSeconds(seconds)).restart().runUntilQuiet();

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.running(set)).hasSize(2);
    assertThat(view.running(whole)).hasSize(1);
  }

  @ParameterizedTest(name = "with a restart: {0}")
  @ValueSource(booleans = {false, true})
  void aReplacementRestsForTenMinutes(boolean restarts) {
    Workload one = deployment("serving", "one", 1).gpus(1).startsOn("gpu-1");
    Workload fixed =
        deployment("serving", "fixed", 1)
            .gpus(1)
            .startsOn("gpu-2")
            .annotation(Keys.MOVABLE, "false");
    simulation.labelNode("gpu-1", "name", "first").labelNode("gpu-2", "name", "second");
    simulation.submit(one).submit(fixed).runFor(MOMENT).submit(whole).runFor(Duration.ofMinutes(1));
    assertThat(view.nodesOf(one)).containsExactly("gpu-2");
    if (restarts) {
      simulation.restart();
    }

    Workload next = job("research", "next", 1).gpus(7).selects("name", "second");
    simulation.delete(whole).submit(next).runFor(Duration.ofMinutes(8));
    assertThat(view.evictions()).hasSize(1);

    simulation.runFor(Duration.ofMinutes(2));
    assertThat(view.running(next)).hasSize(1);
    assertThat(view.nodesOf(one)).containsExactly("gpu-1");
  }

  @Test
  void theNewRoomIsNoCapacityOnceItsNodeIsCordoned() {
    Workload set = spread(new Workload(Workload.Kind.STATEFUL_SET, "serving", "model", 2));
    simulation.submit(set).runFor(MOMENT).submit(whole).runFor(MOMENT);
    String destination = view.plan().moves().get(0).destination();

    simulation.cordon(destination).runFor(MOMENT).uncordon(destination).runUntilQuiet();

    assertThat(view.running(set)).hasSize(2);
    assertThat(view.running(whole)).hasSize(1);
  }

  /** Its replacement would ask for the first partition, and so could not be given the room. */
  @ParameterizedTest(name = "asking for {0}")
  @CsvSource({"default, 1", "big, 0"})
  void aPodThatFellBackIsNotMoved(String partition, int moved) {
    QueuePartitions.Share big = new QueuePartitions.Share("big", Map.of(), Map.of());
    simulation
        .add(Nodes.named("big", 1).gpus(1).label("pool", "big"))
        .applyPartition("big", "pool", PartitionSpec.Mode.EXCLUSIVE)
        .apply(
            serving(Duration.ZERO)
                .partitions(new QueuePartitions(List.of(big), "big", List.of("default"))));
    simulation.submit(deployment("serving", "first", 1).gpus(1)).runFor(MOMENT);
    simulation.submit(replicas.label(Keys.PARTITION, partition)).runFor(MOMENT);
    assertThat(view.nodesOf(replicas)).containsExactlyInAnyOrder("gpu-1", "gpu-2");

    simulation.submit(whole).runUntilQuiet();

    assertThat(movesIn(view)).hasSize(moved);
    assertThat(view.running(replicas)).hasSize(2);
  }

  @ParameterizedTest(name = "with a restart: {0}")
  @ValueSource(booleans = {false, true})
  void aPodStaysWhileItAsksForAQueueThatItWasRefused(boolean restarts) {
    simulation.apply(Queue.named("closed")).setStopped("closed", true);
    simulation.submit(replicas).runFor(MOMENT).label(replicas, Keys.QUEUE, "closed").runFor(MOMENT);
    if (restarts) {
      simulation.restart();
    }
    simulation.submit(whole).runFor(Duration.ofMinutes(11));
    assertThat(view.evictions()).isEmpty();

    simulation.label(replicas, Keys.QUEUE, null).runUntilQuiet();

    assertThat(view.running(whole)).hasSize(1);
    assertThat(view.running(replicas)).hasSize(2);
  }

  @Test
  void aMoveMayTakeRoomThatALowerAskerHasLost() {
    Workload filler = job("serving", "filler", 1).gpus(8).gracePeriod(GRACE);
    Workload small = deployment("serving", "small", 1).gpus(1).priority(1).startsOn("gpu-1");
    Workload lower = job("serving", "lower", 1).gpus(8).priority(2).selects("name", "second");
    Workload higher = job("research", "higher", 1).gpus(8).selects("name", "first");
    simulation.labelNode("gpu-1", "name", "first").labelNode("gpu-2", "name", "second");
    simulation.apply(serving(Duration.ZERO).guarantee(GPU, 1));
    simulation.submit(small).runFor(MOMENT).submit(filler).runFor(MOMENT);
    simulation.submit(lower).runFor(MOMENT);
    assertThat(view.evictions()).hasSize(1);

    simulation.delete(filler).cordon("gpu-2").submit(higher).runFor(GRACE.plus(MOMENT));
    simulation.uncordon("gpu-2").runFor(GRACE.plus(MOMENT));

    assertThat(view.nodesOf(small)).containsExactly("gpu-2");
    assertThat(view.running(higher)).hasSize(1);
    assertThat(view.running(lower)).isEmpty();
  }

  private static Simulation inRacksOfTwo(int nodes) {
    return PromiseChecker.simulation(1)
        .add(Nodes.named("gpu", nodes).gpus(8).inRacksOf(2))
        .apply(serving(Duration.ZERO).guarantee(GPU, 16))
        .apply(Queue.named("research").guarantee(GPU, 8 * nodes - 16));
  }

  private static Workload inPairs(Workload workload) {
    return workload
        .indexed()
        .annotation(Keys.SEGMENT_SIZE, "2")
        .annotation(Keys.SEGMENT_WITHIN, "rack");
  }

  private static Workload fixedOn(String node, int gpus) {
    return deployment("serving", "on-" + node, 1)
        .gpus(gpus)
        .startsOn(node)
        .annotation(Keys.MOVABLE, "false");
  }

  @ParameterizedTest(name = "with {0} GPUs taken in its rack")
  @CsvSource({"1, gpu-2", "7, gpu-1"})
  void aPodOfASegmentIsMovedOnlyInsideItsDomain(int taken, String node) {
    Workload pair =
        inPairs(new Workload(Workload.Kind.STATEFUL_SET, "serving", "model", 2))
            .gpus(1)
            .startsOn("gpu-1", "gpu-2");
    Simulation racks = inRacksOfTwo(3);
    racks.submit(pair).submit(fixedOn("gpu-2", taken)).submit(fixedOn("gpu-3", 1)).runFor(MOMENT);

    racks.submit(whole).runUntilQuiet();

    assertThat(racks.view().running(pair))
        .extracting(pod -> pod.status().node())
        .containsExactlyInAnyOrder(node, "gpu-2");
  }

  /** Each of two racks has one empty node, and only one of them can be cleared. */
  @ParameterizedTest
  @CsvSource({"gpu-1, gpu-3", "gpu-3, gpu-1", "gpu-6, gpu-1", "gpu-2, gpu-5"})
  void aGangsSegmentsGetTheRacksThatCanBeCleared(String ofMovable, String ofFixed) {
    Workload gang = inPairs(job("research", "train", 4).gpus(8).gang());
    Simulation racks = inRacksOfTwo(6);
    racks.submit(deployment("serving", "one", 1).gpus(1).startsOn(ofMovable));
    racks.submit(fixedOn(ofFixed, 1)).runFor(MOMENT);

    racks.submit(gang).runUntilQuiet();

    assertThat(racks.view().running(gang)).hasSize(4);
    assertThat(movesIn(racks.view())).hasSize(1);
  }

  @Test
  void noMoveOverridesABudgetThatIsPastItsDeadline() {
    Duration minute = Duration.ofMinutes(1);
    simulation.apply(
        serving(Duration.ZERO)
            .times(new EvictionTimes.Overrides(Duration.ZERO, Duration.ZERO, GRACE, minute)));
    simulation.submit(replicas).protect(replicas, 2).runFor(MOMENT);

    simulation.submit(whole).runFor(minute.multipliedBy(20));

    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void everyPromiseHoldsWhilePodsAreMoved() {
    assertThat(
            LongStream.range(0, 8)
                .mapToObj(seed -> RandomCluster.playBriefly(seed, Set.of(Extra.MOVES)))
                .flatMap(run -> movesIn(run).stream()))
        .isNotEmpty();
  }

  @Test
  void noPodIsMovedToGpusThatOnlyAClaimCanGet() {
    Workload small = spread(deployment("serving", "model", 2));
    simulation
        .submit(small)
        .runFor(MOMENT)
        .submit(job("serving", "fill", 2).gpus(7))
        .runFor(MOMENT);
    simulation
        .apply(Gpus.deviceClass(false))
        .add(Nodes.named("slices", 1).devices(List.of("large", "large")))
        .runFor(MOMENT);

    simulation
        .submit(job("research", "one", 1).gpus(1).annotation(Keys.EXCLUDED, "slices-1"))
        .runUntilQuiet();

    assertThat(movesIn(view)).isEmpty();
    assertThat(view.running(small)).hasSize(2);
  }
}
