package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.Workload;
import org.junit.jupiter.api.Test;

class PlannerFaultsTest {
  @Test
  void allPodsStartSoonAfterAThrowInAPass() {
    Workload web = deployment("team", "web", 3).cpu(1);
    Simulation simulation = cluster(Nodes.named("n", 3).cpu(1)).runFor(MOMENT);

    View view = simulation.allow(Fault.PLANNER_THROWS, 1).submit(web).runFor(MOMENT).view();

    assertThat(view.timesStruck(Fault.PLANNER_THROWS)).isOne();
    assertThat(view.running(web)).hasSize(3);
  }

  @Test
  void aThrowInAReclaimCostsNoFurtherVictim() {
    Workload borrower = deployment("team", "borrower", 4).gpus(1);
    Workload owner = deployment("owner", "owner", 2).gpus(1);
    Simulation simulation = cluster(Nodes.named("n", 1).gpus(4), owedGpus("owner", 2));
    simulation.submit(borrower).runFor(MOMENT);

    View view = simulation.allow(Fault.PLANNER_THROWS, 1).submit(owner).runUntilQuiet().view();

    assertThat(view.timesStruck(Fault.PLANNER_THROWS)).isOne();
    assertThat(view.running(owner)).hasSize(2);
    assertThat(view.evictions()).hasSize(2);
  }
}
