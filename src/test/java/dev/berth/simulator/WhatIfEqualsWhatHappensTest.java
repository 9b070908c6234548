package dev.berth.simulator;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.Forecasts;
import dev.berth.core.whatif.Proposal;
import dev.berth.core.whatif.WhatIf;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Asks what-if of a random cluster, makes the change, and compares. The simulator has its own
 * kube-scheduler, controllers and kubelets, and shares only the planner with the rehearsal.
 */
class WhatIfEqualsWhatHappensTest {
  private static final String SEEDS = "berth.whatif.seeds";
  private static final int QUESTIONS = 6;

  private enum Pace {
    LOCKSTEP,
    RANDOM_DELAYS
  }

  /**
   * What a change came to.
   *
   * @param nodes one entry for each running pod of the new workload
   * @param victims those that existed beforehand, since replacements get random names
   * @param gains how many more pods each other workload runs
   */
  private record Result(
      List<String> nodes, Set<String> victims, int evictions, Map<String, Integer> gains) {
    boolean movesOnePodAtMost() {
      return nodes.size() + evictions + gains.values().stream().mapToInt(Math::abs).sum() <= 1;
    }
  }

  /**
   * An answer, and what then happened.
   *
   * @param outrunsAHold several pods arrive and are told to wait for held nodes. The first can be
   *     what causes that hold, and a later one may start before the review that would extend it
   */
  private record Comparison(
      boolean podsArrive, boolean outrunsAHold, Result told, Result happened) {
    /** New pods arrive, and notices of eviction come back, in an order that chance decides. */
    boolean hasNoRace() {
      return (told.movesOnePodAtMost() && !outrunsAHold) || (!podsArrive && told.evictions() <= 1);
    }
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(random -> random.nextLong(1_000_000_000));
  }

  @Property(seed = "4", tries = 40, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void theAnswerIsWhatThenHappens(@ForAll("seeds") long seed) {
    for (Comparison comparison : compare(seed, Pace.LOCKSTEP)) {
      Result happened = comparison.happened();

      assertThat(comparison.told()).isEqualTo(happened);

      arose("several start", happened.nodes().size() > 1);
      arose(
          "several are evicted for new pods", comparison.podsArrive() && happened.evictions() > 1);
      arose(
          "several are evicted for a setting",
          !comparison.podsArrive() && happened.evictions() > 1);
      arose("another gains", happened.gains().values().stream().anyMatch(n -> n > 0));
    }
  }

  @Property(seed = "4", tries = 20, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void delaysChangeTheOutcomeOnlyWherePodsRace(@ForAll("seeds") long seed) {
    for (Comparison comparison : compare(seed, Pace.RANDOM_DELAYS)) {
      boolean equal = comparison.told().equals(comparison.happened());
      if (comparison.hasNoRace()) {
        assertThat(comparison.told()).isEqualTo(comparison.happened());
      } else {
        // Where pods compete, the simulator's random delays can decide who comes first.
        Statistics.label("equal, in spite of a race")
            .collect(equal)
            .coverage(checker -> checker.check(true).percentage(share -> share >= 85));
      }

      arose("a start", !comparison.happened().nodes().isEmpty());
      arose("an eviction", comparison.happened().evictions() > 0);
      arose("another gains", comparison.happened().gains().values().stream().anyMatch(n -> n > 0));
    }
  }

  @Test
  void seed64DiffersOnlyWherePodsRace() {
    assertThat(compare(64, Pace.RANDOM_DELAYS))
        .filteredOn(Comparison::hasNoRace)
        .isNotEmpty()
        .allSatisfy(it -> assertThat(it.told()).isEqualTo(it.happened()));
  }

  @Test
  void aPodThatWasAboveItsMaximumKeepsItsTurnWhenThatIsRaised() {
    Simulation simulation =
        Stories.cluster(Nodes.named("n", 1).cpu(4), Queue.named("team").max("cpu", 1_000))
            .submit(Workload.job("team", "large", 1).cpu(3))
            .runFor(Stories.MOMENT)
            .submit(Workload.job("team", "small", 2).cpu(1))
            .runUntilQuiet();
    Queue raised = Queue.named("team").max("cpu", 4_000);
    Proposal proposal =
        new Proposal(List.of(), List.of(raised.build(Instant.EPOCH)), null, List.of());

    Comparison comparison =
        requireNonNull(compare(simulation, proposal, null, () -> simulation.apply(raised)));

    assertThat(comparison.told().gains()).isEqualTo(Map.of("large", 1));
    assertThat(comparison.told()).isEqualTo(comparison.happened());
  }

  @Test
  void aNewPodThatStartsLetsItsBudgetAllowMore() {
    Simulation simulation =
        Stories.cluster(Nodes.named("n", 1).cpu(4))
            .submit(Workload.deployment("team", "low", 1).cpu(3))
            .protect("team", "all", LabelSelector.EVERYTHING, 1)
            .runUntilQuiet();

    Result told = comesTrue(simulation, Workload.job("team", "high", 2).cpu(1).priority(1));

    assertThat(told.nodes()).hasSize(2);
    assertThat(told.gains()).isEqualTo(Map.of("low", -1));
  }

  @Test
  void aVictimIsChargedToItsBudgetOnce() {
    Simulation simulation =
        Stories.cluster(Nodes.named("a", 1).cpu(2).label("disk", "ssd"))
            .add(Nodes.named("b", 1).cpu(2))
            .submit(Workload.deployment("team", "mid", 1).cpu(2).priority(1).startsOn("a-1"))
            .submit(Workload.deployment("team", "low", 1).cpu(2).startsOn("b-1"))
            .protect("team", "all", LabelSelector.EVERYTHING, 0)
            .runUntilQuiet();
    Workload high = Workload.job("team", "high", 1).cpu(2).priority(2).selects("disk", "ssd");

    Forecast forecast = Forecasts.of(simulation.view().planner(), proposalOf(high));

    assertThat(forecast.victims())
        .hasSize(2)
        .allMatch(victim -> victim.after().toSeconds() < 2, "not held up by the budget");
  }

  @Test
  void aResizedVictimIsReplacedAtItsFirstSize() {
    Workload low = Workload.deployment("team", "low", 1).cpu(2);
    Simulation simulation = Stories.cluster(Nodes.named("n", 1).cpu(4)).submit(low).runUntilQuiet();
    simulation
        .resize(simulation.view().running(low).get(0), Resources.of(Resources.CPU, 3_000))
        .runUntilQuiet();

    Result told = comesTrue(simulation, Workload.job("team", "high", 1).cpu(2).priority(1));

    assertThat(told.evictions()).isOne();
    assertThat(told.gains()).isEmpty();
  }

  /** Races can end otherwise than the rehearsal did. This counts how often. */
  @ParameterizedTest
  @EnumSource
  @EnabledIfSystemProperty(named = SEEDS, matches = "\\d+")
  void onManySeeds(Pace pace) {
    Map<String, Integer> counts = new TreeMap<>(Map.of("all", 0, "equal", 0));
    for (long seed = 0; seed < Long.getLong(SEEDS); seed++) {
      for (Comparison comparison : compare(seed, pace)) {
        Result told = comparison.told();
        Result happened = comparison.happened();
        Map.of(
                "all",
                true,
                "equal",
                told.equals(happened),
                "no race",
                comparison.hasNoRace(),
                "no race, yet unequal",
                comparison.hasNoRace() && !told.equals(happened),
                "with evictions",
                happened.evictions() > 0,
                "as many start",
                told.nodes().size() == happened.nodes().size(),
                "same victims",
                told.victims().equals(happened.victims()))
            .forEach((what, holds) -> counts.merge(what, holds ? 1 : 0, Integer::sum));
        if (!told.equals(happened)) {
          System.out.println("seed " + seed + ": " + comparison);
        }
      }
    }
    System.out.println(pace + " " + counts);
    assertThat(counts.get("no race, yet unequal")).isZero();
    int all = requireNonNull(counts.get("all"));
    assertThat(counts.get("equal"))
        .isGreaterThanOrEqualTo(pace == Pace.LOCKSTEP ? all : all * 95 / 100 + 1);
  }

  private static Result comesTrue(Simulation simulation, Workload workload) {
    Comparison comparison = requireNonNull(compare(simulation.inLockstep(), workload));
    assertThat(comparison.told()).isEqualTo(comparison.happened());
    return comparison.told();
  }

  private static Proposal proposalOf(Workload workload) {
    return new Proposal(workload.asSubmissions(), List.of(), null, List.of());
  }

  private static void arose(String what, boolean happened) {
    Statistics.label(what)
        .collect(happened)
        .coverage(checker -> checker.check(true).count(count -> count >= 3));
  }

  private static List<Comparison> compare(long seed, Pace pace) {
    Simulation simulation = PromiseChecker.simulation(seed);
    RandomCluster cluster = RandomCluster.atRest(seed, simulation);
    if (pace == Pace.LOCKSTEP) {
      simulation.inLockstep();
    }
    Stream.Builder<Comparison> comparisons = Stream.builder();
    for (int question = 0; question < QUESTIONS; question++) {
      letOverrunsPass(simulation);
      Comparison comparison;
      if (question == QUESTIONS - 1) {
        Policy policy = cluster.newPolicy();
        Proposal proposal = new Proposal(List.of(), List.of(), policy, List.of());
        comparison = compare(simulation, proposal, null, () -> simulation.apply(policy));
      } else if (question % 2 == 1) {
        Queue queue = cluster.newQueue();
        Proposal proposal =
            new Proposal(List.of(), List.of(queue.build(Instant.EPOCH)), null, List.of());
        comparison = compare(simulation, proposal, null, () -> simulation.apply(queue));
      } else {
        comparison = compare(simulation, cluster.newWorkload());
      }
      if (comparison != null) {
        comparisons.add(comparison);
      }
      simulation.runUntilQuiet();
    }
    return comparisons.build().toList();
  }

  /** The answer leaves out what would happen without the change, so nothing may be due. */
  private static void letOverrunsPass(Simulation simulation) {
    View view = simulation.view();
    int binds = -1;
    while (!view.plan().heldNodes().isEmpty()
        && (binds < view.history().of(History.Kind.BOUND).size() || choosesNodesSoon(view))) {
      binds = view.history().of(History.Kind.BOUND).size();
      simulation.runFor(WhatIf.HORIZON).runUntilQuiet();
    }
  }

  /** A hold that moves to other nodes frees those that it had. */
  private static boolean choosesNodesSoon(View view) {
    return view.plan().heldNodes().values().stream()
        .map(PlanSnapshot.HeldNode::nextChoice)
        .anyMatch(
            at ->
                at != null
                    && at.isAfter(view.now())
                    && !at.isAfter(view.now().plus(WhatIf.HORIZON)));
  }

  private static @Nullable Comparison compare(Simulation simulation, Workload workload) {
    return compare(simulation, proposalOf(workload), workload, () -> simulation.submit(workload));
  }

  /** Null if kube-scheduler preempted on its own, which the answer says that it cannot foresee. */
  private static @Nullable Comparison compare(
      Simulation simulation, Proposal proposal, @Nullable Workload workload, Runnable change) {
    View view = simulation.view();
    List<PodInfo> before = view.pods();
    int earlier = view.evictions().size();
    PlanSnapshot plan = view.plan();
    long decisions = view.planner().decisions().lastId();

    Forecast forecast = Forecasts.of(view.planner(), proposal);

    assertThat(view.plan()).as("the live plan").isEqualTo(plan);
    assertThat(view.planner().decisions().lastId()).isEqualTo(decisions);
    change.run();
    simulation.runFor(WhatIf.HORIZON);
    List<History.Event> evictions = view.evictions().stream().skip(earlier).toList();
    if (forecast.mode() != Policy.Mode.ENFORCE && !evictions.isEmpty()) {
      assertThat(evictions).allMatch(event -> event.kind() == History.Kind.PREEMPTED);
      return null;
    }
    return new Comparison(
        workload != null,
        workload != null && workload.size() > 1 && waitsForHeldNodes(forecast),
        told(forecast, before),
        happened(view, workload, before, evictions));
  }

  private static boolean waitsForHeldNodes(Forecast forecast) {
    return forecast.fates().stream()
        .map(Forecast.Fate::waiting)
        .anyMatch(why -> why != null && why.reason() == Reason.NODES_HELD);
  }

  private static Result told(Forecast forecast, List<PodInfo> before) {
    Set<PodRef> existing = before.stream().map(PodInfo::ref).collect(toSet());
    Map<String, Integer> gains = new TreeMap<>();
    forecast.shifts().forEach(it -> gains.merge(appOf(it.name()), it.running(), Integer::sum));
    gains.values().removeIf(gain -> gain == 0);
    return new Result(
        forecast.fates().stream()
            .flatMap(fate -> fate.seats().stream())
            .flatMap(seat -> Collections.nCopies(seat.pods(), seat.node()).stream())
            .sorted()
            .toList(),
        forecast.victims().stream()
            .map(victim -> victim.decision().pod())
            .filter(existing::contains)
            .map(PodRef::toString)
            .collect(toCollection(TreeSet::new)),
        forecast.victims().size(),
        gains);
  }

  private static Result happened(
      View view, @Nullable Workload workload, List<PodInfo> before, List<History.Event> evictions) {
    Set<String> existing = before.stream().map(pod -> pod.ref().toString()).collect(toSet());
    Map<String, Integer> gains = new TreeMap<>();
    running(before).forEach(pod -> gains.merge(appOf(pod.ref().name()), -1, Integer::sum));
    running(view.pods())
        .filter(pod -> workload == null || !workload.owns(pod))
        .forEach(pod -> gains.merge(appOf(pod.ref().name()), 1, Integer::sum));
    gains.values().removeIf(gain -> gain == 0);
    return new Result(
        workload == null
            ? List.of()
            : view.running(workload).stream()
                .map(pod -> "" + pod.status().node())
                .sorted()
                .toList(),
        evictions.stream()
            .map(History.Event::subject)
            .filter(existing::contains)
            .collect(toCollection(TreeSet::new)),
        evictions.size(),
        gains);
  }

  private static Stream<PodInfo> running(List<PodInfo> pods) {
    return pods.stream().filter(pod -> pod.status().isLive() && pod.status().node() != null);
  }

  /** A bare pod is a workload of its own, named after what was submitted. */
  private static String appOf(String name) {
    return name.replaceFirst("-.*", "");
  }
}
