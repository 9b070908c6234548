package dev.berth.simulator;

import static dev.berth.simulator.cluster.Workload.GPU;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Copying;
import dev.berth.core.starts.ExpectedStarts;
import dev.berth.core.starts.StartForecast;
import dev.berth.core.whatif.Forecasts;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Forecasts the starts of a random backlog whose pods declare their true runtimes, and then lets it
 * run. The simulator has its own kube-scheduler, controllers and kubelets, and shares only the
 * planner with the forecast.
 */
class ExpectedStartsTest {
  /** Kubernetes keeps whole seconds, and the planner reviews once a second. */
  private static final Duration STEP = Duration.ofSeconds(1);

  private static final List<String> QUEUES = List.of("red", "green", "blue");

  /** What one waiting unit was told, and when it did start. */
  private record Start(
      String pod, boolean gang, @Nullable Instant told, @Nullable Instant happened) {
    boolean isExact() {
      return told != null
          && happened != null
          && Math.abs(told.getEpochSecond() - happened.getEpochSecond()) <= STEP.toSeconds();
    }
  }

  private int evictions;

  @Test
  void atLeast95PercentOfUnitsStartWhenTheyWereToldTo() {
    long first = Long.getLong("berth.starts.first", 500_000);
    // One that is rightly told of no start would only flatter the figure.
    List<Start> starts =
        LongStream.range(first, first + Long.getLong("berth.starts.seeds", 20))
            .mapToObj(this::compare)
            .flatMap(List::stream)
            .filter(start -> start.told() != null || start.happened() != null)
            .toList();

    List<Start> misses = starts.stream().filter(start -> !start.isExact()).toList();
    misses.forEach(System.out::println);
    int exact = starts.size() - misses.size();
    System.out.printf(
        "%d of %d units within a second, with %d evictions%n", exact, starts.size(), evictions);
    assertThat(starts).filteredOn(Start::gang).hasSizeGreaterThan(20);
    assertThat(evictions).isGreaterThan(10);
    assertThat(exact / (double) starts.size()).isGreaterThanOrEqualTo(0.95);
  }

  /** Each asks while victims terminate, and a higher unit waits that may not evict their asker. */
  @ParameterizedTest
  @ValueSource(longs = {4, 64, 109, 122})
  void roomThatIsBeingMadeStaysWithItsAsker(long seed) {
    assertThat(compare(seed))
        .filteredOn(start -> start.happened() != null)
        .isNotEmpty()
        .allMatch(Start::isExact);
  }

  /** A lower gang starves, and would hold the node to which a pod is moved for an entitled one. */
  @Test
  void aMoveKeepsItsDestinationFromANewNodeHold() {
    assertThat(compare(74))
        .filteredOn(start -> start.happened() != null)
        .isNotEmpty()
        .allMatch(Start::isExact);
  }

  private List<Start> compare(long seed) {
    Dice dice = new Dice(seed);
    Simulation simulation = cluster(seed, dice);
    View view = simulation.view();
    List<Workload> workloads = new ArrayList<>();
    for (int left = dice.between(15, 30); left > 0; left--) {
      Workload workload = workload("w" + left, dice);
      workloads.add(workload);
      simulation.submit(workload).runFor(dice.millis(10, dice.oneOf(List.of(3_000, 400_000))));
    }
    ExpectedStarts forecast =
        StartForecast.of(Forecasts.finish(new Copying(view.planner())), () -> false);
    Map<Workload, List<PodInfo>> waiting = new HashMap<>();
    workloads.forEach(workload -> waiting.put(workload, view.waiting(workload)));
    evictions -= view.evictions().size();

    simulation.runFor(StartForecast.HORIZON);

    evictions += view.evictions().size();
    Map<String, Instant> binds = new HashMap<>();
    view.history().of(History.Kind.BOUND).forEach(it -> binds.put(it.subject(), it.at()));
    List<Start> starts = new ArrayList<>();
    for (Workload workload : workloads) {
      boolean gang = workload.gangSize() > 0;
      requireNonNull(waiting.get(workload)).stream()
          .limit(gang ? 1 : Long.MAX_VALUE)
          .map(PodInfo::ref)
          .map(
              pod ->
                  new Start(
                      seed + " " + pod,
                      gang,
                      requireNonNull(forecast.of(pod)).start(),
                      binds.get(pod.toString())))
          .forEach(starts::add);
    }
    return starts;
  }

  private static Simulation cluster(long seed, Dice dice) {
    int nodes = dice.between(2, 6);
    Simulation simulation =
        Simulation.seeded(seed)
            .inLockstep()
            .add(Nodes.named("n", nodes).cpu(16).gpus(4).inRacksOf(2))
            .apply(Stories.withNotice(Duration.ofSeconds(dice.oneOf(List.of(0, 0, 120)))));
    for (String name : QUEUES) {
      int guarantee = dice.between(1, nodes * 4 / QUEUES.size());
      Queue queue = Queue.named(name).guarantee(GPU, guarantee).bookable();
      simulation.apply(dice.chance(0.3) ? queue.max(GPU, guarantee + dice.between(3, 8)) : queue);
      if (dice.chance(0.1)) {
        simulation.apply(
            new Reservation(name, name, Resources.of(GPU, guarantee))
                .opensIn(Duration.ofMinutes(dice.between(30, 300))));
      }
    }
    return simulation;
  }

  private static Workload workload(String name, Dice dice) {
    String queue = dice.oneOf(QUEUES);
    Workload workload;
    if (dice.chance(0.03)) {
      workload = Workload.deployment(queue, name, 1).gpus(1);
    } else {
      int pods = dice.oneOf(List.of(1, 1, 1, 2, 3));
      int seconds = dice.between(60, dice.oneOf(List.of(900, 7_200, 40_000)));
      workload =
          (dice.chance(0.15) ? Workload.barePods(queue, name, 1) : Workload.job(queue, name, pods))
              .gpus(dice.oneOf(List.of(1, 1, 2, 4)))
              .runsFor(Duration.ofSeconds(seconds))
              .annotation(Keys.EXPECTED_RUNTIME, seconds + "s");
    }
    if (workload.size() > 1 && dice.chance(0.6)) {
      workload.gang();
    }
    return workload
        .cpu(dice.between(1, 6))
        .priority(dice.chance(0.2) ? 10 : 0)
        .gracePeriod(Duration.ofSeconds(dice.oneOf(List.of(5, 30, 120))));
  }
}
