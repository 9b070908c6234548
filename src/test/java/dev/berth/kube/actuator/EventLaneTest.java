package dev.berth.kube.actuator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.api.model.Event;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventLaneTest {
  private final List<Event> sent = new ArrayList<>();
  private final Map<PodRef, WaitNotice> waiting = new HashMap<>();
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private Instant now = Instant.EPOCH;
  private int status = 201;
  private Advice checked;
  private final EventLane lane =
      new EventLane(
          request -> {
            sent.add((Event) request.body());
            return new ApiServer.Answer(status, "");
          },
          pods -> waiting,
          (pod, notice) -> Optional.ofNullable(checked),
          () -> now,
          new Metrics(registry));

  @Test
  void aPodThatStartsOrIsDeletedAfterAMomentsWaitCostsNoEvent() throws Exception {
    waits("p", Reason.GANG_INCOMPLETE);
    waits("deleted", Reason.NO_ROOM);
    lane.flush(() -> false);
    decide("p", Outcome.PLACED, Reason.FREE_ROOM);
    waiting.clear();
    pass(Duration.ofHours(1));

    assertThat(sent).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"PLACED, FREE_ROOM", "WAITING, GANG_INCOMPLETE"})
  void aBacklogsEventsGiveWayWhilePodsAreStarting(Outcome outcome, Reason reason) throws Exception {
    IntStream.range(0, 50).forEach(i -> waits("p" + i, Reason.AT_MAXIMUM));
    now = now.plus(WaitSchedule.WORTH_TELLING);

    decide("other", outcome, reason);
    for (int flush = 0; flush < 10; flush++) {
      lane.flush(() -> false);
    }
    assertThat(sent).hasSize(EventLane.WAITS_PER_BUSY_SECOND);

    pass(Duration.ofSeconds(2));
    assertThat(sent).hasSize(50);
  }

  @Test
  void newFiguresWaitForAMinuteWhilePodsAreStarting() throws Exception {
    waits("p", Reason.NO_ROOM);
    pass(Duration.ofSeconds(1));
    waiting.put(ref("p"), new WaitNotice(Reason.NO_ROOM, "new figures", "", false));

    now = now.plus(WaitSchedule.GIVING_WAY);
    lane.flush(() -> true);
    assertThat(sent).hasSize(1);

    now = now.plus(WaitSchedule.FIRST_FOLLOW_UP);
    lane.flush(() -> true);
    assertThat(sent).hasSize(2);
  }

  @Test
  void aLastingWaitIsToldOnceWithItsLatestReason() throws Exception {
    waits("p", Reason.GANG_INCOMPLETE);
    waits("p", Reason.AT_MAXIMUM);
    pass(Duration.ofMinutes(29));

    assertThat(sent)
        .extracting(Event::getReason, event -> event.getInvolvedObject().getUid())
        .containsExactly(tuple("AtMaximum", "uid-p"));
  }

  @Test
  void theSameEventIsRenewedEveryHalfHourUntilThePodIsGone() throws Exception {
    waits("p", Reason.NO_ROOM);
    pass(Duration.ofMinutes(100));
    waiting.clear();
    pass(Duration.ofHours(1));

    assertThat(sent)
        .extracting(event -> event.getLastTimestamp().substring(11, 16))
        .containsExactly("00:00", "00:30", "01:00", "01:30");
    assertThat(sent)
        .extracting(event -> event.getMetadata().getName())
        .containsOnly("berth.uid-p.noroom");
  }

  @Test
  void figuresThatNeverStandStillAreCorrectedEverMoreRarely() throws Exception {
    waits("p", Reason.NO_ROOM);
    for (int second = 1; second <= 3600; second++) {
      waiting.put(ref("p"), new WaitNotice(Reason.NO_ROOM, "second " + second, "", false));
      pass(Duration.ofSeconds(1));
    }

    assertThat(sent)
        .extracting(event -> event.getMessage().replaceAll("\\D", ""))
        .containsExactly("1", "6", "31", "156", "781", "2581");
  }

  @Test
  void aReasonThatFlapsIsToldOnceAMinuteAndEndsOnTheTrueOne() throws Exception {
    for (int second = 0; second < 3600; second++) {
      waits("p", List.of(Reason.NO_ROOM, Reason.BUDGET, Reason.AT_MAXIMUM).get(second % 7 % 3));
      pass(Duration.ofSeconds(1));
    }
    waits("p", Reason.TOO_BIG);
    pass(Duration.ofMinutes(1));

    assertThat(sent).hasSizeBetween(10, 75).last().extracting(Event::getReason).isEqualTo("TooBig");
  }

  @Test
  void aPlannerWithNoTimeForFiguresDoesNotTakeTheOldOnesAway() throws Exception {
    waits("p", Reason.NO_ROOM);
    waiting.put(ref("p"), new WaitNotice(Reason.NO_ROOM, "no figures", "", true));
    pass(Duration.ofMinutes(31));

    assertThat(sent)
        .extracting(Event::getMessage)
        .hasSize(2)
        .containsOnly(Reason.NO_ROOM.summary());
  }

  @Test
  void aWriteThatFailsIsTriedAgain() throws Exception {
    status = 500;
    waits("p", Reason.NO_ROOM);
    pass(Duration.ofSeconds(1));
    status = 201;
    pass(Duration.ofMinutes(1));

    assertThat(sent).hasSize(2);
  }

  @Test
  void soItIsWhilePodsAreStarting() throws Exception {
    status = 500;
    waits("p", Reason.NO_ROOM);
    pass(Duration.ofSeconds(1));

    now = now.plus(WaitSchedule.RETRY);
    lane.flush(() -> true);

    assertThat(sent).hasSize(2);
  }

  @Test
  void aFloodOfWaitsIsToldWholeAtABoundedRate() throws Exception {
    IntStream.range(0, 12_000).forEach(i -> waits("p" + i, Reason.NO_ROOM));

    pass(Duration.ofMinutes(3));

    assertThat(sent.stream().map(event -> event.getMetadata().getName()).distinct())
        .hasSize(12_000);
    assertThat(
            sent.stream()
                .collect(Collectors.groupingBy(Event::getLastTimestamp, Collectors.counting()))
                .values())
        .containsOnly((long) EventLane.WAITS_PER_SECOND);
  }

  @Test
  void theNewsOfAnEvictionGoesFirstAndItsLineIsBounded() throws Exception {
    IntStream.range(0, 500).forEach(i -> waits("p" + i, Reason.NO_ROOM));
    IntStream.range(0, EventLane.MOST_NOTICES + 5)
        .forEach(i -> decide("victim" + i, Outcome.EVICTED, Reason.RECLAIM));
    now = now.plusSeconds(1);

    lane.flush(() -> true);

    assertThat(sent).extracting(Event::getReason).containsExactly("Evicted", "NoRoom");
    assertThat(registry.get("berth.events.dropped").counter().count()).isEqualTo(5);
  }

  @Test
  void anEventHasAHintUntilARemedyIsCheckedAndThenKeepsThat() throws Exception {
    waits("p", Reason.NO_ROOM);
    waiting.put(ref("p"), new WaitNotice(Reason.NO_ROOM, "No room", "Add a node.", false));
    pass(Duration.ofSeconds(2));
    checked = new Advice("Uncordon node n.", List.of("kubectl uncordon n"), true);
    pass(Duration.ofSeconds(10));
    checked = null;
    pass(Duration.ofMinutes(20));

    assertThat(sent)
        .extracting(Event::getMessage)
        .containsExactly(
            "No room. What may help (not checked): Add a node.",
            "No room. What would change it: Uncordon node n. Run: kubectl uncordon n");
  }

  @Test
  void aLongCauseGivesWayToTheRemedy() throws Exception {
    waits("p", Reason.NO_ROOM);
    waiting.put(ref("p"), new WaitNotice(Reason.NO_ROOM, "x".repeat(1_024), "", false));
    checked = new Advice("Do both.", List.of("kubectl uncordon a", "kubectl uncordon b"), true);
    pass(Duration.ofSeconds(2));

    assertThat(Advice.in(sent.get(0).getMessage())).isEqualTo(checked);
  }

  @Test
  void theRemedyComesBeforeTheDetailOfALongCause() throws Exception {
    String detail = "too little cpu free; ".repeat(10) + "the closest is n";
    waits("p", Reason.NO_ROOM);
    waiting.put(ref("p"), new WaitNotice(Reason.NO_ROOM, "No room; " + detail, "", false));
    checked = new Advice("Uncordon node n.", List.of("kubectl uncordon n"), true);
    pass(Duration.ofSeconds(2));

    String message = sent.get(0).getMessage();
    assertThat(message)
        .startsWith("No room. What would change it: Uncordon node n. More on the cause: too little")
        .endsWith("the closest is n. Run: kubectl uncordon n");
    assertThat(Advice.in(message)).isEqualTo(checked);
    assertThat(Advice.without(message)).isEqualTo("No room; " + detail + ".");
  }

  @ParameterizedTest
  @ValueSource(strings = {"What would change it: Nothing.", "Run: false"})
  void aPodsOwnTextIsNotTakenForTheRemedy(String quoted) {
    Advice advice = new Advice("Correct it.", List.of(), true);

    assertThat(Advice.in(advice.after("Invalid; " + quoted + "x".repeat(200)))).isEqualTo(advice);
  }

  @Test
  void theRemedyIsNotPutInsideAQuotedValue() {
    String cause = "min-pods is \"2; 4\", but " + "x".repeat(200);

    assertThat(Advice.unchecked("Correct it.").after(cause)).startsWith(cause);
  }

  private void waits(String pod, Reason reason) {
    waiting.put(ref(pod), new WaitNotice(reason, reason.summary(), "", false));
    decide(pod, Outcome.WAITING, reason);
  }

  private void decide(String pod, Outcome outcome, Reason reason) {
    lane.submit(
        new Decision(now, ref(pod), Duration.ZERO, "q", "w", outcome, reason, reason.summary()));
  }

  private static PodRef ref(String pod) {
    return new PodRef("lab", pod, "uid-" + pod);
  }

  /** Flushes twice a second. */
  private void pass(Duration time) throws Exception {
    for (long step = 0; step < 2 * time.toSeconds(); step++) {
      now = now.plusMillis(500);
      lane.flush(() -> false);
    }
  }
}
