package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.inMode;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.Stories.withNotice;
import static dev.berth.simulator.Stories.withTimes;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class EvictionSettingsTest {
  private final Workload borrower = deployment("borrower", "borrower", 2).gpus(1);
  private final Workload owner = job("owner", "owner", 1).gpus(1);
  private final Simulation simulation = cluster(Nodes.named("n", 2).gpus(1), owedGpus("owner", 1));
  private final View view = simulation.view();

  private void ownerReturnsUnder(Policy policy) {
    simulation.apply(policy).submit(borrower).runFor(MOMENT).submit(owner).runFor(MOMENT);
  }

  private List<PodInfo> marked() {
    return view.pods().stream().filter(pod -> pod.status().mark() != null).toList();
  }

  @Test
  void observeRecordsWhomItWouldEvictAndTouchesNobody() {
    ownerReturnsUnder(inMode(Policy.Mode.OBSERVE));
    simulation.runUntilQuiet();

    assertThat(view.evictions()).isEmpty();
    assertThat(marked()).isEmpty();
    assertThat(view.reasons(owner)).containsExactly(Reason.EVICTION_OFF);
    assertThat(view.decisions())
        .extracting(Decision::outcome)
        .containsOnlyOnce(Outcome.WOULD_EVICT, Outcome.WOULD_BE_EVICTED);
  }

  @Test
  void disabledNeitherEvictsNorRecordsVictims() {
    ownerReturnsUnder(inMode(Policy.Mode.DISABLED));
    simulation.runUntilQuiet();

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(owner)).containsExactly(Reason.EVICTION_OFF);
    assertThat(view.decisions())
        .extracting(Decision::outcome)
        .containsOnly(Outcome.PLACED, Outcome.WAITING);
  }

  @ParameterizedTest
  @EnumSource(names = {"OBSERVE", "DISABLED"})
  void enforcingLaterDeliversTheGuarantee(Policy.Mode mode) {
    ownerReturnsUnder(inMode(mode));

    simulation.apply(inMode(Policy.Mode.ENFORCE)).runFor(MOMENT);

    assertThat(view.running(owner)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"OBSERVE", "DISABLED"})
  void outsideEnforceKubeSchedulerStillPreemptsByPriority(Policy.Mode mode) {
    owner.priority(10);
    ownerReturnsUnder(inMode(mode));
    simulation.runFor(ofSeconds(30));

    assertThat(view.evictions())
        .extracting(History.Event::kind)
        .containsOnly(History.Kind.PREEMPTED);
    assertThat(view.running(owner)).hasSize(1);
  }

  @Test
  void aVictimIsMarkedAndRunsUntilItsNoticeEnds() {
    ownerReturnsUnder(withNotice(ofMinutes(1)));

    simulation.runFor(ofSeconds(45));
    assertThat(view.evictions()).isEmpty();
    assertThat(marked())
        .singleElement()
        .matches(pod -> pod.status().mark().asker().contains("owner"));

    simulation.runFor(ofSeconds(15));
    assertThat(view.evictions()).hasSize(1);
    assertThat(view.running(owner)).hasSize(1);
  }

  @Test
  void aVictimIsUnmarkedWhenItsAskerIsDeleted() {
    ownerReturnsUnder(withNotice(ofMinutes(1)));
    assertThat(marked()).hasSize(1);

    simulation.delete(owner).runFor(MOMENT);

    assertThat(marked()).isEmpty();
    assertThat(simulation.runUntilQuiet().view().evictions()).isEmpty();
  }

  @Test
  void aVictimIsUnmarkedWhenRoomComesFreeElsewhere() {
    ownerReturnsUnder(withNotice(ofMinutes(1)));
    assertThat(marked()).hasSize(1);

    simulation.add(Nodes.named("new", 1).gpus(1)).runFor(MOMENT);

    assertThat(marked()).isEmpty();
    assertThat(view.nodesOf(owner)).containsExactly("new-1");
    assertThat(simulation.runUntilQuiet().view().evictions()).isEmpty();
  }

  @Test
  void aNewLeaderKeepsTheDeadlineOfAMark() {
    ownerReturnsUnder(withNotice(ofMinutes(1)));

    simulation.runFor(ofSeconds(20)).restart().runFor(ofSeconds(25));
    assertThat(view.evictions()).isEmpty();

    simulation.runFor(MOMENT);
    assertThat(view.evictions()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "60, 1"})
  void aVictimHearsOnceOfANoticeThatGivesItTime(int seconds, int warnings) {
    ownerReturnsUnder(withNotice(ofSeconds(seconds)));

    simulation.runUntilQuiet();

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.decisions())
        .filteredOn(decision -> decision.reason() == Reason.EVICTION_NOTICE)
        .hasSize(warnings);
  }

  @Test
  void aNewLeaderCancelsAMarkWhoseAskerIsGone() {
    ownerReturnsUnder(withNotice(ofMinutes(1)));

    simulation.restart().delete(owner).runUntilQuiet();

    assertThat(marked()).isEmpty();
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void maxGraceCutsALongGracePeriodShortAndThePodIsWarned() {
    borrower.gracePeriod(ofMinutes(30));
    ownerReturnsUnder(withTimes(new EvictionTimes(Duration.ZERO, Duration.ZERO, ofSeconds(20))));

    simulation.runFor(ofSeconds(20));

    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.decisions()).anyMatch(decision -> decision.reason() == Reason.GRACE_CAPPED);
  }

  @Test
  void minRuntimeHoldsOffABorrowerButNotAnOwner() {
    Workload rival = job("rival", "rival", 1).gpus(1);
    simulation.add(Nodes.named("more", 2).gpus(1)).apply(Queue.named("rival"));
    simulation.submit(borrower).scale(borrower, 4).runFor(MOMENT);

    simulation.submit(owner).submit(rival).runFor(ofMinutes(4));
    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.reasons(rival)).containsExactly(Reason.MIN_RUNTIME);

    simulation.runFor(ofMinutes(1));
    assertThat(view.running(rival)).hasSize(1);
  }

  @Test
  void aPodThatNeverPreemptsWaitsForItsGuarantee() {
    owner.neverEvicts();
    ownerReturnsUnder(Policy.DEFAULT);

    assertThat(simulation.runUntilQuiet().view().evictions()).isEmpty();
    assertThat(view.reasons(owner)).containsExactly(Reason.NEVER_EVICTS);
  }
}
