package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The annotations {@code cardinality} and {@code isolated}, where pods must be evicted. */
class ConstraintsTest {
  private final Simulation simulation =
      cluster(Nodes.named("n", 4).cpu(4).inRacksOf(2), owedCpu("owner", 8_000))
          .apply(Policy.DEFAULT.with(RandomConstraints.allowing(List.of("owner"))));

  @Test
  void aGangEvictsOnlyWhereItsRuleLetsItGo() {
    Workload borrower = deployment("borrower", "filler", 16).cpu(1);
    Workload gang =
        job("owner", "gang", 4).cpu(1).gang().annotation(Keys.CARDINALITY, "rack = 2 and node < 2");

    View view = simulation.submit(borrower).runFor(MOMENT).submit(gang).runUntilQuiet().view();

    assertThat(view.nodesOf(gang)).containsExactlyInAnyOrder("n-1", "n-2", "n-3", "n-4");
    assertThat(view.evictions()).hasSize(4);
  }

  @Test
  void anIsolatedPodClearsOneNodeAndKeepsIt() {
    Workload borrower = deployment("borrower", "filler", 16).cpu(1);
    Workload alone = job("owner", "alone", 1).cpu(1).annotation(Keys.ISOLATED, "true");

    View view = simulation.submit(borrower).runFor(MOMENT).submit(alone).runUntilQuiet().view();

    assertThat(view.nodesOf(alone)).hasSize(1).doesNotContainAnyElementsOf(view.nodesOf(borrower));
    assertThat(view.evictions()).hasSize(4);
    assertThat(view.reasons(borrower)).containsOnly(Reason.NO_ROOM);
  }

  @Test
  void anIsolatedBorrowerGivesWayToAGuarantee() {
    Workload borrower =
        deployment("borrower", "wide", 4)
            .cpu(1)
            .annotation(Keys.ISOLATED, "true")
            .annotation(Keys.MAX_PER_NODE, "1");
    Workload asker = job("owner", "asker", 1).cpu(1);

    View view = simulation.submit(borrower).runFor(MOMENT).submit(asker).runUntilQuiet().view();

    assertThat(view.nodesOf(asker)).hasSize(1).doesNotContainAnyElementsOf(view.nodesOf(borrower));
    assertThat(view.evictions()).hasSize(1);
  }
}
