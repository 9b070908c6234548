package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.Submitters;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Ranks that depend on more than one queue, or one booking, alone. */
class RankAcrossQueuesTest {
  @Test
  void aWorkerIsEntitledInItsOwnQueueThoughItsDriverBorrowsInAnother() {
    Workload spark = Workload.spark("team", "spark", Resources.of(Resources.CPU, 1_000), 1).cpu(2);
    Simulation simulation =
        cluster(
                Nodes.named("n", 1).cpu(4),
                owedCpu("team", 3_000),
                owedCpu("a", 0).submitters(Submitters.ofNamespaces(List.of("team"))))
            .submit(spark)
            .runFor(MOMENT)
            .label(spark, Keys.QUEUE, "a")
            .runFor(MOMENT);
    View view = simulation.view();
    simulation.delete(view.running(spark).get(1)).runFor(MOMENT);
    Workload later = job("team", "later", 1).cpu(2);

    simulation.submit(later).runUntilQuiet();

    assertThat(view.running(spark)).hasSize(2);
    assertThat(view.running(later)).isEmpty();
  }

  @Test
  void aStandInDoesNotTakeTheRoomOfAPodOfItsReservation() {
    Policy usual = Policy.DEFAULT;
    Workload booked = job("team", "booked", 1).cpu(2).label(Keys.RESERVATION, "noon");
    Workload guarded = job("lab", "guarded", 1).cpu(4).startsOn("n-2");
    Simulation simulation =
        cluster(Nodes.named("n", 2).cpu(4), owedCpu("team", 8_000).bookable(), owedCpu("lab", 0))
            .apply(
                new Policy(
                    Policy.Order.NEWEST_FIRST,
                    usual.placement(),
                    usual.gangTimeout(),
                    usual.mode(),
                    usual.times(),
                    usual.topology()))
            .submit(guarded)
            .protect(guarded, 1)
            .submit(booked)
            .runFor(MOMENT)
            .apply(
                new Reservation("noon", "team", Resources.of(Resources.CPU, 8_000))
                    .opensIn(ofMinutes(10)));

    View view = simulation.runFor(ofMinutes(10).plusSeconds(16)).view();

    assertThat(view.running(booked)).hasSize(1);
  }
}
