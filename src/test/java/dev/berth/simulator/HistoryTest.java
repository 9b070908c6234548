package dev.berth.simulator;

import static dev.berth.core.history.MadeUpTotals.borrowing;
import static dev.berth.core.history.MadeUpTotals.gpusOf;
import static dev.berth.core.history.MadeUpTotals.waiting;
import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.berth.core.decision.Step;
import dev.berth.core.history.MadeUpTotals;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.HistoryRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.Credit;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.Forecasts;
import dev.berth.core.whatif.Proposal;
import dev.berth.simulator.cluster.Agenda;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order History, on a past that is made up. */
class HistoryTest {
  private static final Instant NOW = Agenda.START;
  private static final Policy HISTORY = Policy.DEFAULT.byHistory(HistoryRule.DEFAULT);
  private static final Duration MATURE = Duration.ofMinutes(6);

  private final MadeUpTotals totals = new MadeUpTotals();
  private final Workload ofA = Workload.deployment("a", "large", 1).gpus(8);
  private final Workload ofB = Workload.deployment("b", "large", 1).gpus(8);

  private static Policy with(Duration halfLife, @Nullable Duration turn) {
    return Policy.DEFAULT.byHistory(new HistoryRule(halfLife, turn));
  }

  private Simulation twoTeams() {
    return cluster(Nodes.named("n", 1).cpu(100).gpus(8), Queue.named("a"), Queue.named("b"))
        .apply(HISTORY)
        .freeze(totals);
  }

  /** How many pods of each run on a node that comes while they all wait. */
  private static List<Integer> shareOut(Simulation simulation, Workload... all) {
    simulation.cordon("n-1");
    Stream.of(all).forEach(simulation::submit);
    View view = simulation.runFor(MOMENT).uncordon("n-1").runFor(MOMENT).view();
    return Stream.of(all).map(workload -> view.running(workload).size()).toList();
  }

  private static Credit creditOf(Simulation simulation, String queue) {
    return requireNonNull(simulation.runFor(MOMENT).view().queue(queue).place().credit());
  }

  private static String keyOf(Simulation simulation, Workload waiting) {
    PodRef pod = simulation.view().waiting(waiting).get(0).ref();
    return allUnder(
            requireNonNull(simulation.view().planner().why(pod.namespace(), pod.name()).tree()))
        .filter(step -> step.kind() == Step.Kind.KEY)
        .map(
            step ->
                step.diagnostic()
                    + step.children().stream().map(it -> it.name() + it.figures()).toList())
        .findFirst()
        .orElseThrow();
  }

  private static Stream<Step> allUnder(Step step) {
    return Stream.concat(Stream.of(step), step.children().stream().flatMap(HistoryTest::allUnder));
  }

  @Test
  void theQueueThatBorrowedLessGoesFirstAndWhySaysSo() {
    totals.add(NOW, 10, gpusOf("a"), borrowing(8)).add(NOW, 10, gpusOf("b"), waiting(8));
    Simulation simulation = twoTeams();

    assertThat(shareOut(simulation, ofA, ofB)).containsExactly(0, 1);
    assertThat(keyOf(simulation, ofA))
        .startsWith("queue b goes first: it has more credit")
        .contains("a[credit=0s, borrowedLately=4.04", "b[credit=3526");
  }

  @Test
  void withNoPastTheFirstNameGoesFirst() {
    assertThat(shareOut(twoTeams(), ofA, ofB)).containsExactly(1, 0);
  }

  @Test
  void anHourCountsHalfAfterAHalfLifeWhichChangesAtOnce() {
    totals.add(NOW.minus(Duration.ofDays(7)), 4, gpusOf("a"), borrowing(8));
    totals.add(NOW.minus(Duration.ofDays(7)), 4, gpusOf("b"), waiting(8));
    Simulation simulation = twoTeams();
    double underAWeek = creditOf(simulation, "b").hours();

    simulation.apply(with(Duration.ofHours(84), null));

    assertThat(underAWeek).isCloseTo(2, within(0.02));
    assertThat(creditOf(simulation, "b").hours()).isCloseTo(1, within(0.02));
  }

  @Test
  void aNewQueueHasAFifthOfTheCreditOfOneThatWaited() {
    totals
        .add(NOW, 120 * 24, gpusOf("a"), borrowing(8))
        .add(NOW, 120 * 24, gpusOf("b"), waiting(8));
    Simulation simulation = twoTeams().apply(Queue.named("new"));

    double all = 168 / Math.log(2);
    assertThat(creditOf(simulation, "b").hours()).isCloseTo(all, within(0.1));
    assertThat(creditOf(simulation, "new").hours()).isCloseTo(all / 5, within(0.1));
    assertThat(creditOf(simulation, "a").borrowed()).isCloseTo(1, within(0.001));
  }

  @Test
  void aNewQueueWithABacklogLeadsForUnderTwoDays() {
    for (int hours : List.of(42, 46)) {
      MadeUpTotals past =
          new MadeUpTotals()
              .add(NOW.minus(Duration.ofHours(hours)), 100 * 24, gpusOf("a"), borrowing(8))
              .add(NOW, hours, gpusOf("a"), waiting(8))
              .add(NOW, hours, gpusOf("b"), new Hours(0, 8, 0, 0, 800, 0));
      Simulation simulation =
          cluster(Nodes.named("n", 1).gpus(8), Queue.named("a"), Queue.named("b"))
              .apply(HISTORY)
              .freeze(past);

      assertThat(shareOut(simulation, ofA, ofB))
          .isEqualTo(hours == 42 ? List.of(0, 1) : List.of(1, 0));
    }
  }

  @Test
  void aGuaranteeIsDeliveredWhateverThePast() {
    totals.add(NOW, 500, gpusOf("a"), borrowing(8));
    Simulation simulation = twoTeams().apply(owedGpus("a", 8)).submit(ofB).runFor(MOMENT);

    View view = simulation.submit(ofA).runUntilQuiet().view();

    assertThat(view.running(ofA)).hasSize(1);
    assertThat(view.evictions(ofB)).hasSize(1);
  }

  @Test
  void idleRoomIsLentByWeight() {
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(100).gpus(12), owedGpus("a", 1), owedGpus("b", 3))
            .apply(HISTORY);

    assertThat(
            shareOut(
                simulation,
                Workload.deployment("a", "small", 12).gpus(1),
                Workload.deployment("b", "small", 12).gpus(1)))
        .containsExactly(3, 9);
  }

  @Test
  void branchesTakeTurnsBeforeTheirLeavesAndLendInsideForNothing() {
    UsageKey lender =
        new UsageKey("default", List.of("south", "idle"), UsageKey.NO_NAMESPACE, Workload.GPU);
    totals
        .add(NOW, 1, gpusOf("north/other"), borrowing(1))
        .add(NOW, 50, gpusOf("south/b"), borrowing(4))
        .add(NOW, 50, lender, new Hours(0, 0, 4, 0, 0, 4));
    Simulation simulation =
        twoTeams()
            .apply(Queue.named("north"))
            .apply(Queue.named("south"))
            .apply(Queue.named("a").under("north"))
            .apply(Queue.named("b").under("south"));

    assertThat(shareOut(simulation, ofA, ofB)).containsExactly(0, 1);
  }

  @Test
  void whatWasBorrowedInAnotherPartitionDoesNotCount() {
    totals.add(NOW, 1, gpusOf("a"), borrowing(1));
    totals.add(NOW, 50, new UsageKey("h100", List.of("b"), "b", Workload.GPU), borrowing(8));

    assertThat(shareOut(twoTeams(), ofA, ofB)).containsExactly(0, 1);
  }

  @Test
  void aRunningJobKeepsItsTurnEvenAgainstASmallerOne() {
    totals.add(NOW, 50, gpusOf("a"), borrowing(8));
    Workload smaller = Workload.deployment("b", "smaller", 1).gpus(6);

    Simulation simulation = twoTeams().submit(ofA).runFor(MATURE).submit(smaller).runUntilQuiet();

    assertThat(simulation.view().evictions()).isEmpty();
    assertThat(keyOf(simulation, smaller))
        .startsWith("it is the turn of queue b, but queue a keeps what runs until that ends");
  }

  @Test
  void smallPodsAreEvictedDownToAnEqualShareAndNoFurther() {
    totals.add(NOW, 500, gpusOf("a"), borrowing(8));
    Workload first = Workload.deployment("a", "small", 8).gpus(1);
    Workload second = Workload.deployment("b", "small", 8).gpus(1);

    View view = twoTeams().submit(first).runFor(MATURE).submit(second).runUntilQuiet().view();

    assertThat(view.running(second)).hasSize(4);
    assertThat(view.evictions()).hasSize(4);
  }

  @Test
  void aTurnEndsWithTheFirstPeriodAfterItAndOnlyOnce() {
    totals.add(NOW, 50, gpusOf("a"), borrowing(8));
    Simulation simulation = twoTeams().apply(with(Duration.ofDays(7), Duration.ofMinutes(30)));
    simulation.submit(ofA).runFor(MOMENT).submit(ofB).runFor(Duration.ofMinutes(25));
    assertThat(simulation.freeze(totals).runFor(MATURE).view().evictions()).isEmpty();

    simulation.freeze(totals).runFor(Duration.ofHours(1)).freeze(totals).runUntilQuiet();

    assertThat(simulation.view().evictions()).hasSize(1);
    assertThat(simulation.view().running(ofB)).hasSize(1);
  }

  @Test
  void whatIfTriesTheOrderOnThePastThatIsThere() {
    totals.add(NOW, 50, gpusOf("a"), borrowing(8));
    Simulation simulation = twoTeams().apply(Policy.DEFAULT).submit(ofA).runFor(MOMENT).submit(ofB);
    simulation.runFor(MATURE).freeze(totals).runFor(MOMENT);

    Forecast forecast =
        Forecasts.of(
            simulation.view().planner(),
            new Proposal(
                List.of(), List.of(), with(Duration.ofDays(7), Duration.ofMinutes(1)), List.of()));

    assertThat(simulation.view().queue("b").place().credit()).isNull();
    assertThat(forecast.victims()).singleElement().matches(it -> it.decision().queue().equals("a"));
    assertThat(forecast.queues()).allMatch(it -> it.with().place().credit() != null).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void everyPromiseHoldsAsThePastChanges(long seed) {
    View view =
        RandomCluster.playBriefly(
            seed, EnumSet.of(RandomCluster.Extra.HISTORY, RandomCluster.Extra.TREE));

    assertThat(view.queue("default").place().credit()).isNotNull();
  }
}
