package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Constraints;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/**
 * Affinity and spread beside holds and victims, which kube-scheduler does not count as Berth does.
 */
class PodRulesTest {

  @Test
  void aPodWaitsWithItsHoldUntilThePodThatAttractsItCanStart() {
    Workload server = deployment("owner", "server", 1).cpu(3);
    Workload client =
        deployment("owner", "client", 1)
            .needs(it -> it.near(new Constraints.PeerTerm(server.ownPods(), PeerFilters.HOSTNAME)));

    View view =
        cluster(Nodes.named("n", 1).cpu(4).withHostnames(), owedCpu("owner", 4_000))
            .submit(deployment("lab", "borrower", 1).cpu(3).gracePeriod(Duration.ofMinutes(5)))
            .runFor(MOMENT)
            .submit(server)
            .runFor(MOMENT)
            .submit(client)
            .runUntilQuiet()
            .view();

    assertThat(view.running(client)).hasSize(1);
    assertThat(view.decisions()).noneMatch(it -> it.reason() == Reason.TURNED_DOWN);
  }

  @Test
  void aSpreadThatAnEvictionWillSkewDoesNotKeepThePlannerBusy() {
    Workload web = deployment("lab", "web", 2).cpu(2);
    web.needs(
        it ->
            it.spread(
                new Constraints.Spread(web.ownPods(), PeerFilters.HOSTNAME, 1, 1, true, false)));

    View view =
        cluster(
                Nodes.named("a", 1).cpu(2).label("disk", "ssd").withHostnames(),
                owedCpu("owner", 2_000))
            .add(Nodes.named("b", 1).cpu(8).withHostnames())
            .apply(Stories.withNotice(Duration.ofSeconds(90)))
            .submit(web)
            .runFor(MOMENT)
            .submit(deployment("owner", "asker", 1).cpu(2).selects("disk", "ssd"))
            .runFor(MOMENT)
            .scale(web, 3)
            .runUntilQuiet()
            .view();

    assertThat(view.evictions()).hasSize(1);
  }

  @Test
  void aPodWaitsWithItsHoldUntilTheOtherDomainCanCatchUp() {
    Workload web = deployment("owner", "web", 3).cpu(2);
    web.needs(
        it ->
            it.spread(
                new Constraints.Spread(web.ownPods(), PeerFilters.HOSTNAME, 1, 1, true, false)));

    View view =
        cluster(Nodes.named("a", 1).cpu(2).withHostnames(), owedCpu("owner", 6_000))
            .submit(deployment("lab", "borrower", 1).cpu(2).gracePeriod(Duration.ofMinutes(5)))
            .runFor(MOMENT)
            .add(Nodes.named("b", 1).cpu(4).withHostnames())
            .submit(web)
            .runUntilQuiet()
            .view();

    assertThat(view.running(web)).hasSize(3);
    assertThat(view.decisions()).noneMatch(it -> it.reason() == Reason.TURNED_DOWN);
  }
}
