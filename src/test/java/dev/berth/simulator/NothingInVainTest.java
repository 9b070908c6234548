package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Why;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every eviction delivers, and no room is held for nothing. */
class NothingInVainTest {
  private static final Duration YEAR = Duration.ofDays(365);

  private final Simulation simulation = cluster(Nodes.named("n", 1).gpus(2), owedGpus("owner", 2));
  private final View view = simulation.view();
  private final Workload owner = Workload.barePods("owner", "owner", 1).gpus(2);
  private final Workload plain = Workload.deployment("guest", "plain", 1).gpus(1);
  private final Workload guarded = Workload.deployment("guest", "guarded", 1).gpus(1);

  @Test
  void aRefusalThatADryRunShowsCostsNobody() {
    simulation
        .submit(plain)
        .submit(guarded.denied(Denial.EVICTION))
        .runFor(MOMENT)
        .submit(owner)
        .runUntilQuiet();

    assertThat(view.history().of(History.Kind.SENT))
        .noneMatch(sent -> sent.detail().startsWith("mark"));
    assertThat(view.reasons(owner)).containsExactly(Reason.EVICTION_REFUSED);

    simulation.label(guarded, Denial.LABEL, null).runFor(Duration.ofSeconds(70));

    assertThat(view.running(owner)).hasSize(1);
  }

  @Test
  void anUnforeseenRefusalCostsOneRoundAndIsNamed() {
    simulation
        .submit(plain)
        .submit(guarded.denied(Denial.REAL_EVICTION))
        .runFor(MOMENT)
        .submit(owner)
        .runFor(Duration.ofHours(2));

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.running(plain)).hasSize(1);
    Why why = view.planner().why("owner", view.pods(owner).get(0).ref().name());
    assertThat(why.reason()).isEqualTo(Reason.EVICTION_REFUSED);
    assertThat(why.tree().walk().map(Step::name))
        .contains(view.pods(guarded).get(0).ref().name(), "the simulated API server said REFUSED");
  }

  @Test
  void aBorrowerThatItsUserDeletedGetsMaxGrace() {
    simulation
        .submit(plain.gracePeriod(YEAR))
        .runFor(MOMENT)
        .delete(plain)
        .runFor(MOMENT)
        .submit(owner);

    simulation.runFor(EvictionTimes.DEFAULT.maxGrace().minusSeconds(15));
    assertThat(view.reasons(owner)).containsExactly(Reason.ROOM_ON_ITS_WAY);
    simulation.runFor(MOMENT.multipliedBy(2));
    assertThat(view.running(owner)).hasSize(1);
    assertThat(view.decisions())
        .anyMatch(decision -> decision.message().startsWith("Its room is needed"));
  }

  @Test
  void aPodWithinItsGuaranteeKeepsItsGracePeriod() {
    Workload slow = Workload.deployment("owner", "slow", 1).gpus(2).gracePeriod(YEAR);
    simulation.submit(slow).runFor(MOMENT).delete(slow).submit(plain).submit(owner).runUntilQuiet();

    assertThat(view.pods(slow).get(0).status().deletionDeadline())
        .isAfter(view.now().plus(Duration.ofDays(300)));
  }

  @Test
  void nobodyElseWaitsOutTheGracePeriodOfAVictimOfKubeScheduler() {
    Workload urgent = Workload.barePods("guest", "urgent", 1).gpus(2).priority(10);
    simulation
        .apply(Stories.inMode(Policy.Mode.DISABLED))
        .submit(plain.gracePeriod(YEAR))
        .runFor(MOMENT);
    simulation.submit(urgent).runFor(MOMENT);
    assertThat(view.reasons(urgent)).containsExactly(Reason.ROOM_ON_ITS_WAY);

    simulation.delete(urgent).submit(owner).runFor(MOMENT);

    assertThat(view.reasons(owner)).containsExactly(Reason.EVICTION_OFF);
  }

  @Test
  void aSlowPodThatMayNotBeHurriedIsNamedAsTheCause() {
    simulation
        .submit(plain.gracePeriod(YEAR).denied(Denial.EVICTION))
        .runFor(MOMENT)
        .delete(plain)
        .runFor(MOMENT)
        .submit(owner)
        .runFor(MOMENT);

    assertThat(view.reasons(owner)).containsExactly(Reason.EVICTION_REFUSED);
  }

  @Test
  void anUnforeseenDenialOfABindCostsOneRound() {
    simulation
        .submit(plain)
        .runFor(MOMENT)
        .submit(owner.denied(Denial.REAL_BINDING))
        .runFor(Duration.ofHours(3));

    assertThat(view.evictions()).hasSize(1);
    assertThat(view.running(plain)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void restartsCostNoFurtherRounds(boolean ofTheBind) {
    simulation
        .submit(plain)
        .submit(ofTheBind ? guarded : guarded.denied(Denial.REAL_EVICTION))
        .runFor(MOMENT);
    simulation
        .submit(ofTheBind ? owner.denied(Denial.REAL_BINDING) : owner)
        .runFor(Duration.ofMinutes(20));
    int evictions = view.evictions().size();

    for (int i = 0; i < 3; i++) {
      simulation.restart().runFor(Duration.ofMinutes(20));
    }

    assertThat(view.evictions()).isNotEmpty().hasSize(evictions);
  }

  @Test
  void nobodyIsEvictedForAPodWhileItsBindWouldBeDenied() {
    simulation
        .submit(plain)
        .runFor(MOMENT)
        .submit(owner.denied(Denial.BINDING))
        .runFor(Duration.ofHours(1));
    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(owner)).containsExactly(Reason.BIND_FAILED);

    simulation.label(owner, Denial.LABEL, null).runFor(Duration.ofMinutes(1));

    assertThat(view.running(owner)).hasSize(1);
  }

  @Test
  void podsWhoseBindsAreDeniedLeaveTheRoomToTheNextAndEvictNobody() {
    Workload denied = Workload.barePods("owner", "denied", 20).gpus(2).denied(Denial.REAL_BINDING);
    simulation
        .submit(denied)
        .runFor(Duration.ofMillis(500))
        .submit(plain)
        .runFor(Duration.ofSeconds(15));
    assertThat(view.running(plain)).hasSize(1);

    simulation.runFor(Duration.ofHours(3));

    assertThat(view.evictions()).isEmpty();
    assertThat(view.reasons(denied)).contains(Reason.BIND_FAILED);
  }

  @Test
  void aPodWhoseBindsFailedForAWhileGetsItsGuaranteeAfterAll() {
    simulation
        .allow(Fault.FAILED_BIND, 1)
        .submit(owner)
        .runFor(Duration.ofSeconds(20))
        .submit(plain)
        .runFor(Duration.ofSeconds(20));

    simulation.allow(Fault.FAILED_BIND, 0).runUntilQuiet();

    assertThat(view.running(owner)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 365 * 24 * 3600})
  void aPodThatIsStuckOnADeadNodeIsChargedToNobody(int graceSeconds) {
    Workload gang =
        Workload.deployment("team", "gang", 2)
            .gpus(4)
            .gang()
            .gracePeriod(Duration.ofSeconds(graceSeconds));
    Simulation dying =
        cluster(Nodes.named("n", 3).gpus(4), Queue.named("team").max(GPU, 8))
            .submit(gang)
            .runFor(MOMENT);

    View after = dying.kill(dying.view().nodesOf(gang).get(0)).runUntilQuiet().view();

    assertThat(after.running(gang)).hasSize(2);
    assertThat(after.pods(gang)).hasSize(3);
    assertThat(after.evictions()).isEmpty();
    assertThat(after.queue("team").usage().get(GPU)).isEqualTo(8);
  }
}
