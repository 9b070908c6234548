package dev.berth.core.reservations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class RefusedBookingTest {
  private Instant now = Facts.START;

  /** Its refusal names the present time, and a real clock moves on between two passes. */
  @Test
  void oneWhoseWindowIsOpenLetsThePlannerRest() {
    Planner planner = new Planner(() -> now, new FakeOutbox());
    planner.putNode(Facts.node("n", "r", Facts.gpus(8)));
    planner.putQueue(
        Facts.queue("team", Facts.gpus(4), Resources.NONE)
            .with(QueueOptions.NONE.with(ReservationLimits.WHOLE_GUARANTEE)));
    planner.putReservation(
        new ReservationSpec(
            "large",
            now,
            "team",
            PartitionSpec.DEFAULT,
            Facts.gpus(6),
            null,
            now,
            Duration.ofHours(1),
            null,
            false));

    planner.putPod(Facts.pod("waiting", Facts.gpus(9)).info());
    planEachSecond(planner);
    long work = planner.work();

    planEachSecond(planner);

    assertThat(planner.reservationReports().get(0).refusal())
        .contains("would have 6 nvidia.com/gpu booked");
    assertThat(planner.work()).isEqualTo(work);
  }

  private void planEachSecond(Planner planner) {
    for (int pass = 0; pass < 5; pass++) {
      now = now.plusSeconds(1);
      planner.plan(() -> {});
    }
  }
}
