package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.Stories.withTimes;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetDeadlineTest {
  private static final Duration DEADLINE = ofMinutes(10);

  private final Workload guarded = deployment("borrower", "guarded", 4).gpus(1);
  private final Workload owner = job("owner", "owner", 1).gpus(1);
  private final Simulation simulation = cluster(Nodes.named("n", 1).gpus(4), owedGpus("owner", 3));
  private final View view = simulation.view();

  private void ownerReturns(@Nullable Duration deadline, Duration notice) {
    simulation
        .apply(withTimes(new EvictionTimes(Duration.ZERO, notice, ofMinutes(1), deadline)))
        .submit(guarded)
        .protect(guarded, 4)
        .runFor(MOMENT)
        .submit(owner);
  }

  private void assertStartsAfter(Duration wait) {
    simulation.runFor(wait.minusSeconds(5));
    assertThat(view.evictions()).isEmpty();
    simulation.runFor(ofMinutes(1));
    assertThat(view.running(owner)).hasSize(1);
  }

  private Stream<Decision> evicted() {
    return view.decisions().stream().filter(decision -> decision.outcome() == Outcome.EVICTED);
  }

  @Test
  void theOwnerIsToldUntilWhenAndStartsAfterTheDeadlineAndANotice() {
    ownerReturns(DEADLINE, ofMinutes(2));

    assertStartsAfter(DEADLINE.plusMinutes(2));

    assertThat(evicted()).extracting(Decision::reason).containsExactly(Reason.BUDGET_DEADLINE);
    assertThat(view.decisions())
        .filteredOn(decision -> decision.reason() == Reason.BUDGET)
        .singleElement()
        .matches(decision -> decision.message().contains("the budgets hold until"));
  }

  @ParameterizedTest
  @CsvSource({"10, 60, 10", "10, 3, 3", ", 3, 3"})
  void aQueueCanShortenTheDeadlineButNotLengthenIt(
      @Nullable Integer ofPolicy, int ofQueue, int minutes) {
    simulation.apply(
        owedGpus("borrower", 0)
            .times(new EvictionTimes.Overrides(null, null, null, ofMinutes(ofQueue))));
    ownerReturns(ofPolicy == null ? null : ofMinutes(ofPolicy), Duration.ZERO);

    assertStartsAfter(ofMinutes(minutes));
  }

  @Test
  void theAskersOwnQueueSetsNoDeadlineForOthers() {
    simulation.apply(
        owedGpus("owner", 3).times(new EvictionTimes.Overrides(null, null, null, Duration.ZERO)));
    ownerReturns(null, Duration.ZERO);

    simulation.runFor(ofMinutes(30));

    assertThat(view.reasons(owner)).containsExactly(Reason.BUDGET);
  }

  @Test
  void aRestartKeepsTheWholeMinutesOfTheWait() {
    ownerReturns(DEADLINE, Duration.ZERO);

    simulation.runFor(ofMinutes(7).plusSeconds(30)).restart();

    assertStartsAfter(DEADLINE.minusMinutes(7));
  }

  @Test
  void aRestartWithoutMemoriesBeginsTheWaitAgain() {
    ownerReturns(DEADLINE, Duration.ZERO);

    simulation.runFor(ofMinutes(9)).withoutRecords().restart();

    assertStartsAfter(DEADLINE);
  }

  @Test
  void aDeadlineThatIsLiftedDuringTheNoticeSparesTheVictim() {
    ownerReturns(DEADLINE, ofMinutes(2));

    simulation.runFor(ofMinutes(11)).apply(Policy.DEFAULT).runFor(ofMinutes(5));

    assertThat(view.evictions()).isEmpty();
    assertThat(view.pods()).allMatch(pod -> pod.status().mark() == null);
  }

  @Test
  void aBudgetThatClosesBeforeEachNoticeEndsGainsNothing() {
    ownerReturns(DEADLINE, ofMinutes(1));

    for (int minute = 0; minute < 13; minute++) {
      simulation
          .protect(guarded, 4)
          .runFor(ofSeconds(10))
          .protect(guarded, 3)
          .runFor(ofSeconds(50));
    }

    assertThat(view.running(owner)).hasSize(1);
  }

  @Test
  void anAskerThatWouldBorrowNeverOverridesABudget() {
    simulation.apply(owedGpus("owner", 0));
    ownerReturns(Duration.ZERO, Duration.ZERO);

    simulation.runFor(ofMinutes(30));

    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aHigherPriorityNeverOverridesABudgetInItsOwnQueue() {
    Workload urgent = job("borrower", "urgent", 1).gpus(1).priority(10);
    simulation
        .apply(owedGpus("owner", 0))
        .apply(owedGpus("borrower", 4))
        .apply(
            withTimes(new EvictionTimes(Duration.ZERO, Duration.ZERO, ofMinutes(1), Duration.ZERO)))
        .submit(guarded)
        .protect(guarded, 4)
        .runFor(MOMENT);

    simulation.submit(urgent).runFor(ofMinutes(30));

    assertThat(view.reasons(urgent)).containsExactly(Reason.BUDGET);
  }

  @Test
  void borrowersWithoutABudgetGoBeforeMoreBudgetsAreOverridden() {
    Workload free = deployment("borrower", "free", 1).gpus(1);
    Workload three = deployment("borrower", "three", 3).gpus(1);
    Workload large = job("owner", "large", 1).gpus(3);
    simulation
        .submit(free)
        .runFor(MOMENT)
        .apply(withTimes(new EvictionTimes(Duration.ZERO, Duration.ZERO, ofMinutes(1), DEADLINE)))
        .submit(three)
        .protect(three, 3)
        .runFor(MOMENT);

    simulation.submit(large).runFor(ofMinutes(11));

    assertThat(evicted())
        .extracting(Decision::reason)
        .containsExactlyInAnyOrder(Reason.RECLAIM, Reason.BUDGET_DEADLINE, Reason.BUDGET_DEADLINE);
  }
}
