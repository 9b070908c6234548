package dev.berth.core.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Promise 12 for the planner, in steps of work and not in time. */
class CostlyInputTest {
  /** A million steps take some 100 milliseconds, and a pod may wait for a second. */
  private static final long MOST_STEPS_IN_A_PASS = 6_000_000;

  private static final Duration TICK = Duration.ofMillis(200);

  static PlannerRig cluster() {
    PlannerRig rig = new PlannerRig();
    rig.planner.putQueue(Facts.queue(CostlyInput.NAMESPACE, Resources.NONE, Resources.NONE));
    rig.planner.putQueue(Facts.queue("team", Facts.cpus(8), Resources.NONE));
    return rig.nodes(CostlyInput.nodes().toArray(NodeInfo[]::new));
  }

  static Stream<Arguments> inputs() {
    long first = Long.getLong("berth.costly.first", 1);
    return LongStream.range(first, first + Long.getLong("berth.costly.seeds", 1))
        .boxed()
        .flatMap(seed -> Stream.of(CostlyInput.Kind.values()).map(kind -> arguments(kind, seed)));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("inputs")
  void anotherQueuesPodGetsItsRoomInItsFirstPassAndNoPassIsLong(CostlyInput.Kind kind, long seed) {
    PlannerRig rig = cluster();
    List<PodInfo> pods = CostlyInput.of(kind, seed);
    pods.forEach(rig.planner::putPod);
    Random edits = new Random(seed);

    for (int tick = 0; tick < 25; tick++) {
      if (tick > 15) {
        rig.planner.putPod(
            pods.get(edits.nextInt(pods.size())).withAnnotation("berth.dev/edited", "" + tick));
      }
      PodInfo other = Facts.pod("other-" + tick, Resources.of(Resources.CPU, 10)).info();
      rig.planner.putPod(other);
      rig.after(TICK);

      assertThat(rig.nodeOf(other.ref().uid())).isNotEmpty();
      rig.planner.removePod(other.ref());
    }
    assertThat(rig.mostStepsInAPass()).isLessThan(MOST_STEPS_IN_A_PASS);
  }

  @Test
  void bindingAGangThatCrowdsFewNodesDoesNotTestItsMembersAgain() {
    PlannerRig rig = cluster();
    IntFunction<Facts.PodFacts> member =
        i ->
            Facts.pod("member-" + i, Resources.of(Resources.CPU, 10))
                .gang("dense", 100)
                .annotation(Keys.CARDINALITY, "rack <= 100");
    rig.addEach(100, member).afterSearches();
    long planned = rig.planner.work();

    IntStream.range(0, 100).forEach(i -> rig.add(member.apply(i).on(rig.nodeOf("member-" + i))));

    assertThat(rig.planner.work() - planned).isLessThan(100_000);
  }

  @Test
  void aLargeGangWithACardinalityStartsAfterShortPasses() {
    PlannerRig rig = cluster();
    rig.addEach(
        250,
        i ->
            Facts.pod("member-" + i, Resources.of(Resources.CPU, 100 + 100L * (i % 2)))
                .gang("ruled", 250)
                .annotation(Keys.CARDINALITY, "rack >= 7 and rack <= 15"));

    assertThat(rig.afterSearches().nodesOf("member-")).hasSize(250);
    assertThat(rig.mostStepsInAPass()).isLessThan(1_500_000);
  }

  @Test
  void onePodTooManyForARackIsRuledOutByArithmetic() {
    PlannerRig rig = cluster();
    CostlyInput.of(CostlyInput.Kind.ONE_POD_TOO_MANY, 1).forEach(rig.planner::putPod);
    rig.plan();

    assertThat(rig.planner.snapshot().waits().values())
        .hasSize(210)
        .allMatch(refusal -> refusal.reason() == Reason.TOO_BIG);
    assertThat(rig.planner.work()).isLessThan(200_000);
  }

  @Test
  void aGangThatFitsOnlyTheLastRackSaysThatItIsSearchingAndThenStarts() {
    PlannerRig rig = withAHardGang();
    rig.planner.putNode(
        Facts.node("n999", "r49", Facts.cpus(9).plus(Resources.of(Resources.MEMORY, 1))));
    rig.plan();
    assertThat(rig.planner.why(CostlyInput.NAMESPACE, "hard-0").reason())
        .isEqualTo(Reason.SEARCHING);

    rig.afterSearches();

    assertThat(rig.nodesOf("hard-")).hasSize(41).contains("n999");
    assertThat(rig.mostStepsInAPass()).isLessThan(MOST_STEPS_IN_A_PASS);
  }

  @ParameterizedTest
  @CsvSource({"29, false", "30, true"})
  void aGangIsShownToAutoscalersOnlyOnceItsSearchHasTakenLong(int ageSeconds, boolean shown) {
    PlannerRig rig = cluster();
    for (int i = 0; i < 41; i++) {
      PodInfo member = hardMember(i).aged(ageSeconds - 1).info();
      rig.planner.putPod(member.withStatus(member.status().withGate(PodStatus.Gate.HIDDEN)));
    }

    rig.plan().after(Duration.ofSeconds(1));

    assertThat(rig.refusalOf("hard-0").reason()).isEqualTo(Reason.SEARCHING);
    assertThat(rig.actions.stream().anyMatch(Action.ShowToAutoscalers.class::isInstance))
        .isEqualTo(shown);
  }

  @Test
  void aGangThatIsEditedToFitStarts() {
    PlannerRig rig = withAHardGang().afterSearches();

    rig.addEach(41, i -> hardMember(i).gang("hard", 40)).afterSearches();

    assertThat(rig.nodesOf("hard-")).hasSize(40);
  }

  @Test
  void roomThatComesFreeInARackThatWasRuledOutIsFound() {
    PlannerRig rig = withAHardGang();
    // So many pods make Berth rank only in reviews.
    rig.addEach(5_001, i -> Facts.pod("idle-" + i, Resources.NONE).on("n" + i % CostlyInput.NODES));
    rig.planner.putNode(Facts.node("n0", "r0", Facts.cpus(9)));
    Facts.PodFacts inTheWay = Facts.pod("in-the-way", Facts.cpus(1)).on("n0");
    rig.add(inTheWay).addEach(41, i -> hardMember(i).neverEvicts());
    IntStream.range(0, 6).forEach(second -> rig.after(Duration.ofSeconds(1)));
    assertThat(rig.refusalOf("hard-0").reason()).isEqualTo(Reason.SEARCHING);

    rig.planner.removePod(inTheWay.info().ref());

    assertThat(rig.afterSearches().afterSearches().nodesOf("hard-")).hasSize(41);
  }

  @Test
  void victimsKeepTheirNoticeWhileANewPlannerSearchesForTheirAsker() {
    PlannerRig rig = withAHardGang();
    PodInfo victim = Facts.pod("victim", Facts.cpus(1)).in(CostlyInput.NAMESPACE).on("n999").info();
    EvictionMark mark =
        new EvictionMark(
            EvictionMark.describeAsker("costly", "Priority", "hard-0"),
            Facts.START.plusSeconds(600));
    rig.planner.putPod(victim.withStatus(victim.status().marked(mark)));

    rig.plan();

    assertThat(rig.refusalOf("hard-0").reason()).isEqualTo(Reason.SEARCHING);
    assertThat(rig.actions).noneMatch(Action.Mark.class::isInstance);
    assertThat(rig.afterSearches().actions).contains(new Action.Mark(victim.ref(), null));
  }

  @ParameterizedTest
  @CsvSource({"64, 64", "65, 0"})
  void aGangWhosePodsEachHaveALongAffinityStartsOrIsRefused(int size, int started) {
    PlannerRig rig = cluster();

    rig.addEach(
        size,
        i ->
            Facts.pod("member-" + i, Facts.cpus(1))
                .gang("picky", size)
                .constrained(
                    CostlyInput.onOneOf(
                        IntStream.range(0, 41)
                            .mapToObj(term -> term > 20 ? "n" + (959 + term) : "x" + i + "-" + term)
                            .toList())));

    assertThat(rig.afterSearches().nodesOf("member-")).hasSize(started);
    assertThat(rig.planner.snapshot().waits().values())
        .allMatch(refusal -> refusal.reason() != Reason.SEARCHING);
  }

  @Test
  void aRefusalIsKeptUntilRoomComesFree() {
    PlannerRig rig = withAHardGang().plan();
    rig.afterSearches();
    long searched = rig.planner.work();

    for (int pod = 0; pod < 10; pod++) {
      rig.add(Facts.pod("other-" + pod, Resources.of(Resources.CPU, 10)))
          .after(Duration.ofSeconds(2));
    }

    assertThat(rig.refusalOf("hard-0").reason()).isEqualTo(Reason.NO_ROOM);
    assertThat(rig.planner.work() - searched).isLessThan(searched / 10);
  }

  /** With more than 5,000 pods, Berth ranks only in reviews. */
  @ParameterizedTest
  @ValueSource(ints = {0, 5_001})
  void searchesThatTakeTurnsComeToAnEnd(int idlePods) {
    PlannerRig rig = cluster();
    rig.planner.putQueue(Facts.queue("owner", Facts.cpus(4L * CostlyInput.NODES), Resources.NONE));
    rig.addEach(
        idlePods, i -> Facts.pod("idle-" + i, Resources.NONE).on("n" + i % CostlyInput.NODES));
    rig.addEach(
        CostlyInput.NODES, i -> Facts.pod("half-" + i, Facts.cpus(4)).on("n" + i).in("owner"));
    for (int i = 0; i < 800; i++) {
      rig.planner.putPod(
          Facts.pod("unlike-" + i, Resources.of(Resources.CPU, 5_000 + i))
              .in(i < 400 ? CostlyInput.NAMESPACE : "team")
              .info());
    }
    rig.after(Duration.ofSeconds(1));
    assertThat(rig.planner.snapshot().waits().values())
        .extracting(Refusal::reason)
        .contains(Reason.SEARCHING);

    long searched = rig.afterSearches().planner.work();

    assertThat(rig.afterSearches().planner.work()).isEqualTo(searched);
    assertThat(rig.planner.snapshot().waits().values())
        .hasSize(800)
        .allMatch(refusal -> refusal.reason() == Reason.NO_ROOM);
  }

  @Test
  void aPodThatFitsIsReachedBehindItsOwnQueuesHopelessOnes() {
    PlannerRig rig = cluster();
    CostlyInput.of(CostlyInput.Kind.RACK_BOUND_BACKLOG, 1).forEach(rig.planner::putPod);
    rig.add(Facts.pod("small", Resources.of(Resources.CPU, 10)).in(CostlyInput.NAMESPACE).aged(-1));
    assertThat(rig.refusalOf("small").reason()).isEqualTo(Reason.SEARCHING);

    for (int tick = 0; tick < 50; tick++) {
      // Each of these has all refused units planned again.
      PodInfo other = Facts.pod("other-" + tick, Resources.of(Resources.CPU, 10)).on("n0").info();
      rig.planner.putPod(other);
      rig.planner.removePod(other.ref());
      rig.after(TICK);
    }

    assertThat(rig.nodeOf("small")).isNotEmpty();
  }

  @Test
  void rulesPastTheirLimitsAreRefusedWithoutASearch() {
    PlannerRig rig = cluster();
    Facts.PodFacts repelled = Facts.pod("repelled", Facts.cpus(1));
    IntStream.range(0, 201).forEach(app -> repelled.awayFrom("a" + app, "kubernetes.io/hostname"));

    rig.add(repelled)
        .addEach(
            257,
            i ->
                Facts.pod("member-" + i, Facts.cpus(1))
                    .gang("large", 257)
                    .annotation(Keys.CARDINALITY, "node <= 1"));

    assertThat(rig.refusalOf("repelled").message()).endsWith("a size of 201, which may be 200");
    rig.add(
        Facts.pod("wishful", Facts.cpus(1))
            .constrained(
                new Constraints(
                    List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(),
                    List.of(), 201)));
    assertThat(rig.refusalOf("wishful").reason()).isEqualTo(Reason.TOO_MANY_RULES);
    assertThat(rig.refusalOf("member-0").message()).endsWith("may have 256 pods, and it has 257");
    assertThat(rig.planner.work()).isLessThan(50_000);
  }

  /** A node of 8 cpus takes two of its pods, so a rack is one short. */
  private static PlannerRig withAHardGang() {
    PlannerRig rig = cluster();
    for (int i = 0; i < 41; i++) {
      rig.planner.putPod(hardMember(i).info());
    }
    return rig;
  }

  private static Facts.PodFacts hardMember(int i) {
    return Facts.pod("hard-" + i, Resources.of(Resources.CPU, 2_700 + 5L * i))
        .in(CostlyInput.NAMESPACE)
        .gang("hard", 41)
        .annotation(Keys.WITHIN, "rack")
        .aged(600);
  }
}
