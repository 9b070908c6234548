package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Resources;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.Exemption;
import dev.berth.simulator.promises.PromiseChecker;
import org.junit.jupiter.api.Test;

/** The checker leaves a check out only for the unit and the time that the cause concerns. */
class ExemptionsTest {
  @Test
  void aNomineeExcusesOnlyTheUnitsThatCouldUseItsNode() {
    Simulation simulation =
        cluster(Nodes.named("a", 1).cpu(4).label("disk", "ssd"))
            .add(Nodes.named("b", 1).cpu(4).label("disk", "hdd"))
            .submit(Workload.barePods("team", "slow", 2).cpu(4).gracePeriod(ofMinutes(5)))
            .runFor(MOMENT)
            .submit(job("ops", "agent", 1).cpu(4).priority(9).selects("disk", "ssd").unmanaged());
    View view = simulation.view();

    simulation.submit(job("team", "far", 1).cpu(4).selects("disk", "hdd")).runFor(ofMinutes(1));
    assertThat(PromiseChecker.exemptionsIn(view)).doesNotContainKey(Exemption.NOMINEE_IN_THE_WAY);

    simulation.submit(job("team", "near", 1).cpu(4)).runFor(ofMinutes(1));
    assertThat(PromiseChecker.exemptionsIn(view)).containsKey(Exemption.NOMINEE_IN_THE_WAY);
  }

  @Test
  void checksAtRestResumeAfterAFault() {
    Workload guarded = deployment("lab", "guarded", 1).cpu(3);
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(4), owedCpu("team", 4_000), owedCpu("lab", 0))
            .submit(guarded)
            .protect(guarded, 1)
            .runFor(MOMENT)
            .allow(Fault.LATE_WATCH, 1)
            .submit(job("team", "owner", 1).cpu(4))
            .submit(job("lab", "more", 1).cpu(2))
            .allow(Fault.LATE_WATCH, 0);
    View view = simulation.view();

    // Only a check at rest has a use for that exemption, so its count shows that one was made.
    simulation.runFor(MOMENT.multipliedBy(4));
    assertThat(PromiseChecker.exemptionsIn(view)).containsOnlyKeys(Exemption.RECENT_FAULT);

    simulation.runFor(MOMENT);
    assertThat(PromiseChecker.exemptionsIn(view)).containsKey(Exemption.BORROWING_BLOCKED);
  }

  @Test
  void aGangThatHasBegunToStartMayPassAMaximumThatFellMeanwhile() {
    Workload gang = job("team", "gang", 8).cpu(1).gang();
    Workload blocker = job("team", "blocker", 1).cpu(8).startsOn("n-1");
    Simulation simulation =
        cluster(Nodes.named("n", 1).cpu(8), owedCpu("team", 0).max(Resources.CPU, 8_000))
            .submit(blocker)
            .runFor(MOMENT)
            .submit(gang)
            .runFor(MOMENT)
            .allow(Fault.SLOW_BIND, 1)
            .delete(blocker);
    View view = simulation.view();
    while (view.history().of(History.Kind.FILTERED).stream()
        .noneMatch(event -> event.detail().endsWith("-> [n-1]"))) {
      simulation.runFor(ofMillis(1));
    }

    simulation.apply(owedCpu("team", 0).max(Resources.CPU, 2_000)).runUntilQuiet();

    assertThat(view.running(gang)).hasSize(8);
    assertThat(PromiseChecker.exemptionsIn(view)).containsKey(Exemption.MAXIMUM_CHANGED_IN_FLIGHT);
  }
}
