package dev.berth.core.verbs;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What came to forbid a pod while it was being bound counts once the bind has failed. */
class FailedFlightTest {
  private final PlannerRig rig = new PlannerRig();
  private final QueueSpec team =
      queue("team", gpus(8), Resources.NONE)
          .with(QueueOptions.NONE.with(ReservationLimits.WHOLE_GUARANTEE));

  @Test
  void itsReservationIsDeleted() {
    rig.planner.putReservation(
        new ReservationSpec(
            "night",
            START,
            "team",
            PartitionSpec.DEFAULT,
            gpus(4),
            null,
            START,
            Duration.ofHours(1),
            null,
            false));

    Reason reason =
        reasonAfter(
            pod("p", gpus(1)).label(Keys.RESERVATION, "night"),
            () -> rig.planner.removeReservation("night"));

    assertThat(reason).isEqualTo(Reason.UNKNOWN_RESERVATION);
  }

  @Test
  void itsQueueIsStopped() {
    Reason reason =
        reasonAfter(pod("p", gpus(1)), () -> rig.planner.putQueue(team.with(QueueState.STOPPED)));

    assertThat(reason).isEqualTo(Reason.QUEUE_STOPPED);
  }

  @Test
  void itsQueueNowTakesOnlySmallerPods() {
    QueueLimits limits = new QueueLimits(null, null, null, Map.of(Facts.GPU, 1L));

    Reason reason =
        reasonAfter(
            pod("p", gpus(2)),
            () -> rig.planner.putQueue(team.with(QueueOptions.NONE.with(limits, null))));

    assertThat(reason).isEqualTo(Reason.POD_TOO_LARGE);
  }

  private Reason reasonAfter(Facts.PodFacts pod, Runnable inFlight) {
    rig.planner.putQueue(team);
    rig.nodes(node("n", "r", gpus(8))).add(pod).after(Duration.ofSeconds(1));
    assertThat(rig.planner.filter(pod.info(), List.of("n")).passed()).containsExactly("n");

    inFlight.run();
    rig.after(Duration.ofSeconds(1));
    assertThat(rig.nodeOf("p")).isEqualTo("n");
    rig.after(Duration.ofMinutes(1));

    FilterResult result = rig.planner.filter(pod.info(), List.of("n"));
    assertThat(result.passed()).isEmpty();
    return result.reason();
  }
}
