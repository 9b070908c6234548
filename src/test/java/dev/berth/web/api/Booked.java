package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Of the queue batch's eight GPUs, four are booked now and two tomorrow. One booking is refused.
 */
public final class Booked {
  private Booked() {}

  public static Simulation start() {
    ReservationLimits caps = new ReservationLimits(BigDecimal.valueOf(75), BigDecimal.valueOf(100));
    Simulation simulation =
        Simulation.seeded(1)
            .add(Nodes.named("n", 2).cpu(10).gpus(4).inRacksOf(2))
            .apply(Queue.named("batch").guarantee(GPU, 8).options(QueueOptions.NONE.with(caps)))
            .runFor(Duration.ofSeconds(1));
    Instant now = simulation.view().now().truncatedTo(ChronoUnit.SECONDS);
    Duration day = Duration.ofDays(1);
    Planner planner = simulation.view().planner();
    planner.putReservation(booking("now", 4, now, null));
    planner.putReservation(
        booking("tomorrow", 2, now.plus(day), new ReservationSpec.Repeat(day, null)));
    planner.putReservation(booking("later", 7, now.plus(day), null));
    return simulation
        .submit(Workload.job("batch", "report", 1).gpus(1).label(Keys.RESERVATION, "now"))
        .runFor(Duration.ofSeconds(10));
  }

  private static ReservationSpec booking(
      String name, int gpus, Instant start, ReservationSpec.@Nullable Repeat repeat) {
    return new ReservationSpec(
        name,
        start,
        "batch",
        PartitionSpec.DEFAULT,
        Resources.of(GPU, gpus),
        null,
        start,
        Duration.ofHours(2),
        repeat,
        false);
  }
}
