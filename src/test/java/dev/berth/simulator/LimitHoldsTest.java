package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Nothing that ranks first starves at a limit. */
class LimitHoldsTest {
  private static final Queue CAPPED = Queue.named("team").max("cpu", 10_000);

  private final Workload large = Workload.barePods("team", "large", 1).cpu(5);
  private int names;

  @Property(seed = "1", tries = 25)
  void theFirstInLineStartsWhateverKeepsComing(
      @ForAll @IntRange(min = 1, max = 4) int size,
      @ForAll @IntRange(min = 5, max = 10) int wanted,
      @ForAll @IntRange(min = 0, max = 10) int guarantee) {
    Workload first = Workload.barePods("team", "first", 1).cpu(wanted).priority(1).neverEvicts();
    Queue queue =
        Queue.named("team")
            .max("cpu", 10_000)
            .guarantee("cpu", guarantee >= wanted ? guarantee * 1_000L : 0);

    assertThat(stream(cluster(Nodes.named("n", 1), queue), first, size).running(first)).hasSize(1);
  }

  @Test
  void smallerPodsAreToldWhyTheyWait() {
    View view = stream(cluster(Nodes.named("n", 1), CAPPED), large, 3);

    assertThat(view.running(large)).hasSize(1);
    assertThat(view.decisions()).extracting(Decision::reason).contains(Reason.LIMIT_HELD);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aPodThatCannotDelayTheHolderUsesTheIdleRoom() {
    Workload huge = Workload.barePods("team", "huge", 1).cpu(8);
    Workload harmless = Workload.barePods("team", "harmless", 1).cpu(2);
    Workload tooMuch = Workload.barePods("team", "too-much", 1).cpu(1);
    Simulation simulation =
        cluster(Nodes.named("n", 1), CAPPED)
            .submit(Workload.barePods("team", "long", 1).cpu(3))
            .runFor(MOMENT)
            .submit(huge)
            .runFor(Duration.ofMinutes(1));

    View view = simulation.submit(harmless).runFor(MOMENT).submit(tooMuch).runFor(MOMENT).view();

    assertThat(view.running(harmless)).hasSize(1);
    assertThat(view.reasons(tooMuch)).containsExactly(Reason.LIMIT_HELD);
  }

  @Test
  void withHoldsTurnedOffItStarves() {
    Simulation simulation =
        cluster(Nodes.named("n", 1), CAPPED)
            .apply(Policy.DEFAULT.with(new StarvationRule(Duration.ofSeconds(30), 0)));

    assertThat(stream(simulation, large, 3).reasons(large)).containsExactly(Reason.AT_MAXIMUM);
  }

  @Test
  void soItIsUnderAParentsMaximum() {
    Simulation simulation =
        cluster(
            Nodes.named("n", 1),
            Queue.named("all").max("cpu", 10_000),
            Queue.named("team").under("all"));

    assertThat(stream(simulation, large, 3).running(large)).hasSize(1);
  }

  @Test
  void soItIsUnderAUsersLimit() {
    UserLimits half = new UserLimits(UserLimits.By.NAMESPACE, 100, 0.5, Map.of(), null, null);
    Simulation simulation =
        cluster(
            Nodes.named("n", 1),
            owedCpu("team", 20_000)
                .options(new QueueOptions(null, null, null, null, QueueLimits.NONE, half)));

    View view = stream(simulation, large, 3);

    assertThat(view.decisions())
        .extracting(Decision::reason)
        .contains(Reason.USER_LIMIT, Reason.LIMIT_HELD);
    assertThat(view.running(large)).hasSize(1);
  }

  @Test
  void aUnitThatLacksBothRoomUnderTheMaximumAndAWholeNodeGetsBoth() {
    Workload whole = Workload.barePods("team", "whole", 1).cpu(6);

    assertThat(stream(cluster(Nodes.named("n", 3).cpu(6), CAPPED), whole, 1).running(whole))
        .hasSize(1);
  }

  @Test
  void noRoomIsHeldForAUnitThatServicesKeepOut() {
    Workload small = Workload.barePods("team", "small", 1).cpu(3);
    View view =
        cluster(Nodes.named("n", 1), CAPPED)
            .submit(Workload.deployment("team", "service", 2).cpu(3))
            .runFor(MOMENT)
            .submit(large)
            .runFor(Duration.ofMinutes(1))
            .submit(small)
            .runFor(MOMENT)
            .view();

    assertThat(view.running(small)).hasSize(1);
  }

  @Test
  void workThatEndsInTimeBackfillsAndIsEvictedIfItOverruns() {
    Workload ahead =
        Workload.barePods("team", "ahead", 1)
            .cpu(6)
            .annotation(Keys.EXPECTED_RUNTIME, "10m")
            .runsFor(Duration.ofMinutes(10));
    Workload tooLong =
        Workload.barePods("team", "long", 1).cpu(3).annotation(Keys.EXPECTED_RUNTIME, "1h");
    Workload liar =
        Workload.barePods("team", "liar", 1).cpu(4).annotation(Keys.EXPECTED_RUNTIME, "1m");
    Workload holder = Workload.barePods("team", "holder", 1).cpu(8);
    Simulation simulation =
        cluster(Nodes.named("n", 1), CAPPED)
            .submit(ahead)
            .runFor(MOMENT)
            .submit(holder)
            .runFor(Duration.ofMinutes(1));
    View view = simulation.submit(tooLong).runFor(MOMENT).view();
    assertThat(view.reasons(tooLong)).containsExactly(Reason.LIMIT_HELD);

    simulation.submit(liar).runFor(Duration.ofMinutes(5));
    assertThat(view.running(liar)).hasSize(1);
    simulation.runFor(Duration.ofMinutes(5));

    assertThat(view.running(holder)).hasSize(1);
    assertThat(view.decisions())
        .filteredOn(it -> it.outcome() == Outcome.EVICTED)
        .extracting(Decision::reason)
        .containsExactly(Reason.OVERRUN);
  }

  @Test
  void aRestartDoesNotGiveTheHeldRoomAway() {
    Workload small = Workload.barePods("team", "small", 1).cpu(3);
    View view =
        cluster(Nodes.named("n", 1), CAPPED)
            .submit(Workload.barePods("team", "ahead", 2).cpu(3))
            .runFor(MOMENT)
            .submit(large)
            .runFor(Duration.ofMinutes(1))
            .submit(small)
            .runFor(MOMENT)
            .restart()
            .runFor(Duration.ofMinutes(1))
            .view();

    assertThat(view.reasons(small)).containsExactly(Reason.LIMIT_HELD);
  }

  /**
   * Keeps the queue full of pods of one size, which end one by one, before and after the unit
   * comes.
   */
  private View stream(Simulation simulation, Workload unit, int size) {
    int atOnce = 10 / size;
    Duration between = Duration.ofSeconds(60 / atOnce);
    for (int i = 0; i < 8 * atOnce; i++) {
      if (i == atOnce) {
        simulation.submit(unit).runFor(Duration.ofSeconds(1));
      }
      simulation
          .submit(
              Workload.barePods("team", "small" + ++names, 1)
                  .cpu(size)
                  .runsFor(Duration.ofSeconds(70)))
          .runFor(between);
    }
    return simulation.view();
  }
}
