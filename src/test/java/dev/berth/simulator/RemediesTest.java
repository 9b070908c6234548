package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Why;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.remedy.Remedies;
import dev.berth.core.remedy.Remedy;
import dev.berth.core.whatif.WhatIf;
import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.NameCheck;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Asks for the remedy of each wait of a random cluster, does as it says, and sees the pod start.
 * The simulator shares only the planner with the search.
 */
class RemediesTest {
  private static final String FIRST_SEED = "berth.remedies.from";

  private static final int MOST_WAITS =
      Integer.getInteger("berth.remedies.waits", Integer.MAX_VALUE);

  @Test
  void everyRemedyStartsItsPod() {
    Map<String, Integer> counts = play(2, 12);

    assertThat(counts.keySet())
        .contains(
            "NO_ROOM started",
            "AT_MAXIMUM started",
            "TOO_BIG started",
            "NO_MATCHING_NODE started",
            "several steps");
  }

  @Test
  void aVictimThatWasMovedComesBackInItsFirstQueue() {
    List<String> counted = new ArrayList<>();

    cure(5_000_132, 1, counted::add);

    assertThat(counted).contains("ABOVE_MAXIMUM started");
  }

  @Test
  void aRemedyWorksAlsoIfAVictimsReplacementCannotStart() {
    List<String> counted = new ArrayList<>();

    cure(9_600_424, 4, counted::add);

    assertThat(counted).contains("TOO_BIG started");
  }

  @Test
  void aRemedyWorksAlsoIfItJustMissesAReview() {
    List<String> counted = new ArrayList<>();

    cure(9_700_113, 5, counted::add);

    assertThat(counted).filteredOn("NO_ROOM started"::equals).hasSize(2);
  }

  @Test
  void aRemedyWorksAlsoIfAVictimWasMovedBeforeBerthStarted() {
    List<String> counted = new ArrayList<>();

    cure(9_901_082, 7, counted::add);

    assertThat(counted).filteredOn(it -> it.startsWith("TOO_BIG")).hasSize(3);
  }

  @Test
  void roomThatIsHeldUnderALimitIsHeldOnTheCopyToo() {
    List<String> counted = new ArrayList<>();
    cure(9_301_329, 3, counted::add);

    assertThat(counted).filteredOn("LIMIT_HELD started"::equals).hasSize(2);
  }

  @Test
  void aNewNodesHoldRunsFromWhenItIsAdded() {
    List<String> counted = new ArrayList<>();

    cure(9_500_869, 9, counted::add);

    assertThat(counted).filteredOn("waits"::equals).hasSize(9);
  }

  @Test
  void aRivalWhoseSearchIsPausedOnTheCopyStillCounts() {
    List<String> counted = new ArrayList<>();

    cure(8_000_212, 1, counted::add);

    assertThat(counted).contains("NEVER_EVICTS started");
  }

  @Test
  @EnabledIfSystemProperty(named = FIRST_SEED, matches = "\\d+")
  void onManySeeds() {
    play(Long.getLong(FIRST_SEED), Integer.getInteger("berth.remedies.seeds", 2_000))
        .forEach((what, count) -> System.out.println(what + ": " + count));
  }

  private static Map<String, Integer> play(long first, int seeds) {
    Map<String, Integer> counts = new TreeMap<>();
    SoftAssertions all = new SoftAssertions();
    for (long seed = first; seed < first + seeds; seed++) {
      long own = seed;
      all.assertThatCode(() -> cure(own, MOST_WAITS, what -> counts.merge(what, 1, Integer::sum)))
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
    all.assertAll();
    // A search that found nothing would pass all the rest.
    assertThat(counts.getOrDefault("not found", 0))
        .as("%s", counts)
        .isLessThanOrEqualTo(counts.get("waits") / 10);
    return counts;
  }

  private static void cure(long seed, int mostWaits, Consumer<String> count) {
    Dice dice = new Dice(seed);
    Set<Extra> extras = Extra.usual(Extra.MISHAPS);
    // Stories with reservations take longest.
    extras.removeIf(extra -> !dice.chance(extra == Extra.RESERVATIONS ? 0.05 : 0.3));
    Simulation simulation = Simulation.seeded(seed);
    RandomCluster.atRest(seed, simulation, extras);
    simulation.inLockstep();
    View view = simulation.view();
    List<PodInfo> pods = new ArrayList<>(view.pods());
    Collections.shuffle(pods, new Random(seed));
    // One pod speaks for those of its workload that wait for the same reason.
    Set<String> asked = new HashSet<>();
    for (PodInfo pod : pods) {
      Why why = view.planner().why(pod.ref().namespace(), pod.ref().name());
      if (pod.ref().equals(why.waitingPod())
          && asked.size() < mostWaits
          && asked.add(pod.labels().get(Workload.APP) + why.reason())) {
        count.accept("waits");
        assertThat(why.cause()).hasSizeLessThanOrEqualTo(200);
        cure(simulation, pod.ref(), why, dice, count);
      }
    }
  }

  private static void cure(
      Simulation simulation, PodRef pod, Why why, Dice dice, Consumer<String> count) {
    View view = simulation.view();
    Remedy remedy = Remedies.of(view.planner(), pod).orElse(null);
    if (remedy == null || (remedy.options().isEmpty() && remedy.byItself() == null)) {
      count.accept("not found");
      count.accept(why.reason() + " not found");
      return;
    }
    Advice advice = remedy.adviceOr("");
    NameCheck.check(pod, advice.after(why.cause()));
    int earlier = view.history().of(History.Kind.BOUND).size();
    if (!remedy.options().isEmpty()) {
      Remedy.Option option = dice.oneOf(remedy.options());
      count.accept(option.steps().size() == 1 ? "one step" : "several steps");
      simulation.apply(option.edits(), pod);
    }
    simulation.runFor(WhatIf.HORIZON);
    assertThat(
            view.history().of(History.Kind.BOUND).stream()
                .skip(earlier)
                .anyMatch(event -> event.subject().equals(pod.toString())))
        .as(
            () ->
                "%s starts. It was told: %s%nIt now hears: %s%n%s"
                    .formatted(
                        pod,
                        why.summary() + " " + advice.line(),
                        view.planner().why(pod.namespace(), pod.name()).summary(),
                        view.history().tail(Integer.getInteger("berth.simulator.history", 60))))
        .isTrue();
    count.accept(why.reason() + " started");
    simulation.runUntilQuiet();
  }
}
