package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** An eviction costs a Job only the unfinished work. */
class EvictedJobsTest {
  private final Workload borrower = Workload.job("guest", "borrower", 16).gpus(1).gang();
  private final Workload owner = Workload.barePods("owner", "owner", 12).gpus(1);
  private final Simulation simulation = cluster(Nodes.named("n", 2).gpus(8), owedGpus("owner", 16));
  private final View view = simulation.view();

  @Test
  void itCountsNoFailureAndIsBackAsSoonAsThereIsRoom() {
    simulation.submit(borrower).runFor(MOMENT).submit(owner).runFor(MOMENT);
    assertThat(view.evictions(borrower)).hasSize(16);

    simulation.delete(owner).runFor(Duration.ofSeconds(5));

    assertThat(view.running(borrower)).hasSize(16);
    assertThat(view.history().of(History.Kind.COUNTED)).isEmpty();
  }

  @Test
  void aPodThatIsLostByAnotherHandStillCounts() {
    simulation
        .submit(borrower)
        .runFor(MOMENT)
        .delete(view.running(borrower).get(0))
        .runUntilQuiet();

    assertThat(view.history().of(History.Kind.COUNTED)).hasSize(1);
  }

  @Test
  void aPodWhoseEvictionIsRefusedGetsItsFinalizerBack() {
    simulation
        .submit(borrower.denied(Denial.REAL_EVICTION))
        .runFor(MOMENT)
        .submit(owner)
        .runFor(Duration.ofSeconds(5));

    assertThat(view.history().of(History.Kind.SENT))
        .anyMatch(sent -> sent.detail().equals("Untrack"));
    assertThat(view.running(borrower)).hasSize(16).noneMatch(pod -> pod.status().untracked());
  }

  @Test
  void soDoesOneThatIsSparedAfterBerthDiedHalfway() {
    Workload singles = Workload.job("guest", "singles", 16).gpus(1);
    Workload gang = Workload.barePods("owner", "gang", 12).gpus(1).gang();
    simulation
        .submit(singles)
        .runFor(MOMENT)
        .restartAfterEvictions(1)
        .submit(gang)
        .runFor(Duration.ofSeconds(2));
    assertThat(view.running(singles)).filteredOn(pod -> pod.status().untracked()).isNotEmpty();

    simulation.delete(gang).runUntilQuiet();

    assertThat(view.running(singles)).hasSize(16).noneMatch(pod -> pod.status().untracked());
    assertThat(view.history().of(History.Kind.COUNTED)).isEmpty();
  }
}
