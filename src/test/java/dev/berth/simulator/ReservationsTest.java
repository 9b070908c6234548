package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.Stories.withNotice;
import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.simulator.cluster.Agenda;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two nodes of four GPUs. The queue research is guaranteed all eight, and lab borrows. */
class ReservationsTest {
  private static final Duration OPENS = Duration.ofMinutes(20);
  private static final Duration LASTS = Duration.ofMinutes(30);
  private static final Duration NOTICE = Duration.ofSeconds(60);
  private static final Duration GRACE = Duration.ofMinutes(2);
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final Simulation simulation =
      cluster(Nodes.named("gpu", 2).gpus(4), owedGpus("research", 8).bookable())
          .apply(withNotice(NOTICE));
  private final View view = simulation.view();
  private final Workload borrower =
      Workload.deployment("lab", "sweep", 8).gpus(1).gracePeriod(GRACE);
  private final Workload batch = joining("night", Workload.job("research", "batch", 4)).gang();

  @Test
  void othersBorrowUntilTheRoomIsNeededAndItOpensOnTime() {
    simulation.submit(borrower).apply(night()).submit(batch);

    runUntil(OPENS.minus(NOTICE).minus(GRACE).minusSeconds(20));
    assertThat(view.running(borrower)).hasSize(8).allMatch(pod -> pod.status().mark() == null);
    assertThat(view.reasons(batch)).containsOnly(Reason.RESERVATION_NOT_OPEN);

    runUntil(OPENS.minus(SECOND));
    assertThat(view.pods(borrower)).filteredOn(Pods::isOnNode).hasSize(4);
    assertThat(view.running(batch)).isEmpty();
    assertThat(view.reasons(batch)).containsOnly(Reason.RESERVATION_NOT_OPEN);
    assertThat(view.reservation("night").phase()).isEqualTo(Phase.CLEARING);

    runUntil(OPENS.plusSeconds(2));
    assertThat(view.running(batch)).hasSize(4);
    assertThat(view.evictions()).hasSize(4);
    assertThat(view.reservation("night").usage().get(GPU)).isEqualTo(4);
    assertThat(view.decisions()).anyMatch(decision -> decision.reason() == Reason.BOOKED);
  }

  @Test
  void theRoomIsFreeForPodsThatComeOnlyAtTheOpening() {
    simulation.submit(borrower).apply(night());

    runUntil(OPENS);
    assertThat(view.reservation("night").held().get(GPU)).isEqualTo(4);
    assertThat(view.reasons(borrower)).containsOnly(Reason.ROOM_BOOKED);

    simulation.submit(batch).runFor(Duration.ofSeconds(3));
    assertThat(view.running(batch)).hasSize(4);
    assertThat(view.evictions()).hasSize(4);
  }

  @Test
  void clearingAllowsForOneVictimsNoticeAndThenAnothersGrace() {
    EvictionTimes.Overrides longNotice =
        new EvictionTimes.Overrides(Duration.ZERO, Duration.ofMinutes(5), SECOND);
    Workload warned = Workload.deployment("warned", "quick", 2).gpus(1);
    Workload slow = Workload.deployment("lab", "slow", 6).gpus(1).gracePeriod(GRACE);
    simulation.apply(Queue.named("warned").times(longNotice)).submit(warned).submit(slow);
    simulation.apply(booking("night", "research", 8));

    runUntil(OPENS.minus(SECOND));

    assertThat(view.evictions()).hasSize(8);
    assertThat(view.pods(slow)).noneMatch(Pods::isOnNode);
  }

  @Test
  void roomThatNobodyAsksForIsLentAgainAndTakenBackForALatecomer() {
    simulation.submit(borrower).apply(night());

    runUntil(OPENS.plusMinutes(6));
    assertThat(view.running(borrower)).hasSize(8);

    simulation.submit(batch).runFor(NOTICE.plus(GRACE).plus(MOMENT));
    assertThat(view.running(batch)).hasSize(4);
  }

  @Test
  void itIsCarvedFromTheGuaranteeOfItsOwnQueueWhateverThePriority() {
    Workload own = Workload.deployment("research", "serve", 8).gpus(1).priority(100);
    simulation.submit(own).apply(night()).submit(batch);

    runUntil(OPENS.plusSeconds(2));

    assertThat(view.running(batch)).hasSize(4);
    assertThat(view.running(own)).hasSize(4);
  }

  @Test
  void everyWindowOfOneThatRepeatsOpensOnTime() {
    simulation.submit(borrower).apply(night().repeats(Duration.ofDays(1), 3));

    for (int day = 0; day < 3; day++) {
      Workload run = joining("night", Workload.job("research", "run" + day, 4));
      runUntil(OPENS.plusDays(day).minusMinutes(5));
      assertThat(view.running(borrower)).hasSize(8);
      assertThat(view.reservation("night").phase()).isEqualTo(Phase.ACCEPTED);

      runUntil(OPENS.plusDays(day));
      simulation.submit(run.runsFor(Duration.ofMinutes(10))).runFor(Duration.ofSeconds(3));
      assertThat(view.running(run)).hasSize(4);

      runUntil(OPENS.plusDays(day).plusHours(12));
      simulation.delete(run);
    }
    assertThat(view.reservation("night").phase()).isEqualTo(Phase.ENDED);
  }

  @Test
  void afterItEndsItsPodsRunOnAsBorrowers() {
    Workload owner = Workload.deployment("vision", "train", 6).gpus(1);
    simulation.apply(owedGpus("vision", 8)).apply(night()).submit(batch);
    runUntil(OPENS.plusMinutes(1));
    simulation.submit(owner);

    runUntil(OPENS.plus(LASTS).minus(SECOND));
    assertThat(view.running(batch)).hasSize(4);
    assertThat(view.running(owner)).hasSize(4);

    simulation.runUntilQuiet();
    assertThat(view.running(owner)).hasSize(6);
    assertThat(view.reasons(batch)).containsOnly(Reason.RESERVATION_ENDED);
  }

  @Test
  void itsEndAloneEvictsNobody() {
    simulation.apply(night()).submit(batch).runUntilQuiet();

    assertThat(view.reservation("night").phase()).isEqualTo(Phase.ENDED);
    assertThat(view.running(batch)).hasSize(4);
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void aShrinkingClusterCancelsTheNewestUntilItGrowsAgain() {
    Workload late = joining("early-riser", Workload.job("research", "late", 1));
    simulation.apply(night()).runFor(MOMENT).apply(booking("early-riser", "research", 4));
    simulation.submit(late).runFor(MOMENT).cordon("gpu-2").runFor(MOMENT);

    assertThat(view.reservation("night").phase()).isEqualTo(Phase.ACCEPTED);
    assertThat(view.reservation("early-riser").refusal())
        .contains("8 nvidia.com/gpu booked", "can guarantee it 4");
    assertThat(view.reasons(late)).containsOnly(Reason.RESERVATION_REFUSED);

    simulation.uncordon("gpu-2").runFor(MOMENT);
    assertThat(view.reasons(late)).containsOnly(Reason.RESERVATION_NOT_OPEN);
  }

  @Test
  void theBookingsOfAllQueuesMustFitInTheClusterTogether() {
    simulation.apply(owedGpus("vision", 4).bookable()).apply(night()).runFor(MOMENT);
    simulation.apply(booking("demo", "vision", 4)).runFor(MOMENT);
    assertThat(view.reservation("demo").phase()).isEqualTo(Phase.ACCEPTED);

    simulation.removeNode("gpu-2").runFor(MOMENT);

    assertThat(view.reservation("night").phase()).isEqualTo(Phase.ACCEPTED);
    assertThat(view.reservation("demo").refusal())
        .contains("all queues together would have 8 nvidia.com/gpu booked", "the cluster has 4");
  }

  @Test
  void theLabelOpensNoQueueThatIsClosedToThePod() {
    Workload guest = joining("night", Workload.job("lab", "guest", 2));
    simulation.apply(night().opensIn(Duration.ZERO)).submit(guest).runFor(MOMENT);
    assertThat(view.reasons(guest)).containsOnly(Reason.RESERVATION_FORBIDDEN);

    Submitters lab = Submitters.ofNamespaces(List.of("lab"));
    simulation.apply(owedGpus("research", 8).bookable().submitters(lab)).runFor(MOMENT);

    assertThat(view.running(guest)).hasSize(2);
    assertThat(view.queue("research").usage().get(GPU)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {600, 160, 100, 20})
  void aRestartBeforeTheOpeningLosesNothing(int secondsBefore) {
    simulation.submit(borrower).apply(night());
    runUntil(OPENS.minusSeconds(secondsBefore));

    simulation.restart();
    runUntil(OPENS);
    simulation.submit(batch).runFor(Duration.ofSeconds(3));

    assertThat(view.running(batch)).hasSize(4);
    assertThat(view.evictions()).hasSize(4);
  }

  @Test
  void afterARestartAnOlderRefusedBookingDisplacesNoAcceptedOne() {
    simulation.apply(night()).runFor(MOMENT).apply(booking("large", "research", 6)).runFor(MOMENT);
    simulation.apply(booking("small", "research", 4)).runFor(MOMENT);
    simulation.removeReservation("night").runFor(MOMENT).restart().runFor(Duration.ofMinutes(1));

    assertThat(view.reservation("small").phase()).isEqualTo(Phase.ACCEPTED);
    assertThat(view.reservation("large").phase()).isEqualTo(Phase.REFUSED);
  }

  @Test
  void aPodWaitsForItsReservationToExist() {
    simulation.submit(batch).runFor(MOMENT);
    assertThat(view.reasons(batch)).containsOnly(Reason.UNKNOWN_RESERVATION);

    simulation.apply(night().opensIn(Duration.ZERO)).runFor(MOMENT);
    assertThat(view.running(batch)).hasSize(4);
  }

  @Test
  void removingItDuringTheNoticeSparesTheVictims() {
    simulation.submit(borrower).apply(night());
    runUntil(OPENS.minus(GRACE).minus(NOTICE));
    assertThat(view.plan().victims()).hasSize(4);

    simulation.removeReservation("night").runUntilQuiet();

    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void removingItsQueueGivesTheRoomBack() {
    simulation.submit(borrower).apply(night());
    runUntil(OPENS.minus(SECOND));

    simulation.removeQueue("research").runFor(MOMENT);

    assertThat(view.reservation("night").refusal()).isEqualTo("queue research does not exist");
    assertThat(view.running(borrower)).hasSize(8);
  }

  private static Reservation night() {
    return booking("night", "research", 4);
  }

  private static Reservation booking(String name, String queue, int gpus) {
    return new Reservation(name, queue, Resources.of(GPU, gpus)).opensIn(OPENS).lasts(LASTS);
  }

  private static Workload joining(String reservation, Workload workload) {
    return workload.gpus(1).label(Keys.RESERVATION, reservation);
  }

  private void runUntil(Duration sinceStart) {
    simulation.runFor(Duration.between(view.now(), Agenda.START.plus(sinceStart)));
  }
}
