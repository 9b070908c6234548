package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.simulator.cluster.Workload;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankTiesTest {
  @ParameterizedTest
  @ValueSource(strings = {"a", "z"})
  void aTieAmongBorrowersKeepsTheOrderOfTheEntitledRounds(String unguaranteed) {
    Workload loser = deployment(unguaranteed, "one", 1).cpu(1);
    Workload keeper = deployment("b", "two", 2).cpu(1);
    Workload asker = deployment("c", "asker", 1).cpu(1);
    Simulation simulation =
        cluster(
            Nodes.named("n", 3).cpu(1),
            Queue.named(unguaranteed),
            owedCpu("b", 1_000),
            owedCpu("c", 1_000));
    simulation.submit(loser).submit(keeper).runFor(MOMENT);

    View view = simulation.submit(asker).runUntilQuiet().view();

    assertThat(view.running(asker)).hasSize(1);
    assertThat(view.evictions(keeper)).isEmpty();
    assertThat(view.evictions(loser)).hasSize(1);
  }
}
