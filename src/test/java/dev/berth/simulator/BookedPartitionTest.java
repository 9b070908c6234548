package dev.berth.simulator;

import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.simulator.cluster.Workload.deployment;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.simulator.RandomCluster.Extra;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reservations of a queue's guarantee in a Partition. */
class BookedPartitionTest {
  private static final String TAINT = "dedicated";

  private final Workload booked =
      deployment("lab", "train", 1).gpus(3).tolerates(TAINT).label(Keys.RESERVATION, "night");

  // Queue lab is guaranteed 1 GPU of plain, and 3 of the tainted node in a100.
  private final Simulation simulation =
      PromiseChecker.simulation(1)
          .add(Nodes.named("plain", 1).gpus(4))
          .add(Nodes.named("a100", 1).gpus(4).label("pool", "a100").tainted(TAINT))
          .applyPartition("a100", "pool", PartitionSpec.Mode.LENDABLE)
          .applyPartition("h100", "pool", PartitionSpec.Mode.EXCLUSIVE)
          .apply(inA100("lab", 3).guarantee(GPU, 1).bookable())
          .apply(inA100("web", 0))
          .runFor(ofSeconds(2));

  private static Queue inA100(String name, int gpus) {
    var share = new QueuePartitions.Share("a100", Map.of(GPU, new Amount.Quantity(gpus)), Map.of());
    return Queue.named(name).partitions(new QueuePartitions(List.of(share), null));
  }

  private static Reservation night(String partition, int gpus) {
    return new Reservation("night", "lab", Resources.of(GPU, gpus)).in(partition);
  }

  private ReservationReport report() {
    return simulation.runFor(ofSeconds(5)).view().planner().reservationReports().get(0);
  }

  @Test
  void roomIsClearedThereAheadOfTheWindow() {
    Workload borrower =
        deployment("web", "sweep", 4).gpus(1).tolerates(TAINT).label(Keys.PARTITION, "a100");
    simulation.submit(borrower).apply(night("a100", 3).opensIn(ofMinutes(30)));

    assertThat(simulation.runFor(ofMinutes(20)).view().running(borrower)).hasSize(4);
    assertThat(simulation.runFor(ofSeconds(599)).view().running(borrower)).hasSize(1);

    View view = simulation.submit(booked).runFor(ofSeconds(10)).view();
    assertThat(view.running(booked))
        .extracting(pod -> pod.status().node())
        .containsExactly("a100-1");
    assertThat(view.evictions()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a100 | 4 | queue lab in partition a100 would have 4 nvidia.com/gpu booked",
        "default | 2 | queue lab would have 2 nvidia.com/gpu booked",
        "h100 | 1 | the partitions of queue lab do not include \"h100\"",
        "gone | 1 | no Partition is named gone"
      })
  void aRefusalNamesItsCause(String partition, int gpus, String cause) {
    simulation.apply(night(partition, gpus));

    assertThat(report().refusal()).contains(cause);
  }

  @Test
  void aBookingGoesAndComesWithItsPartition() {
    simulation.apply(night("a100", 3));
    assertThat(report().held().get(GPU)).isEqualTo(3);

    simulation.removePartition("a100");
    assertThat(report().phase()).isEqualTo(Phase.REFUSED);

    simulation.applyPartition("a100", "pool", PartitionSpec.Mode.EXCLUSIVE);
    assertThat(report().held().get(GPU)).isEqualTo(3);
  }

  @Test
  void aPodThatAsksForAnotherPartitionIsRefused() {
    simulation.apply(night("a100", 3)).submit(booked.label(Keys.PARTITION, "default"));

    assertThat(simulation.runFor(ofSeconds(10)).view().reasons(booked))
        .containsExactly(Reason.RESERVATION_FORBIDDEN);
  }

  @Test
  void itsPodsAreNoGuestsOnceItIsDeleted() {
    simulation.apply(night("a100", 3)).submit(booked).runFor(ofSeconds(10));

    simulation.removeReservation("night");

    assertThat(simulation.runUntilQuiet().view().planner().queueReports("a100"))
        .filteredOn(queue -> queue.name().equals("lab"))
        .extracting(queue -> queue.usage().get(GPU))
        .containsExactly(3L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void everyPromiseHoldsOnRandomClusters(long seed) {
    assertThatCode(
            () -> RandomCluster.playBriefly(seed, Set.of(Extra.FALLBACK, Extra.RESERVATIONS)))
        .doesNotThrowAnyException();
  }
}
