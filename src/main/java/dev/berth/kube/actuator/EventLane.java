package dev.berth.kube.actuator;

import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Tells pods' owners of decisions, as Events. They cost the API server as much as a nomination does
 * and matter less, so they go one at a time. A wait's Event has the figures of the moment at which
 * it is written, and is kept alive for as long as the pod waits.
 */
public final class EventLane {
  static final int MOST_NOTICES = 10_000;

  /** Enough to renew the Events of 150,000 pods in half an hour. */
  static final int WAITS_PER_SECOND = 100;

  /** While pods are being started, which must not wait for the Events of a backlog. */
  static final int WAITS_PER_BUSY_SECOND = 5;

  private static final Duration GAP_IN_A_BURST = Duration.ofMillis(500);

  private static final Logger LOG = Logger.getLogger(EventLane.class);

  /** The planner's present view. */
  @FunctionalInterface
  public interface Waits {
    /** Leaves out the pods that no longer wait. */
    Map<PodRef, WaitNotice> of(List<PodRef> pods) throws InterruptedException, ExecutionException;
  }

  /** Finds remedies that work, as far as there is time for that. */
  @FunctionalInterface
  public interface Remedies {
    Optional<Advice> check(PodRef pod, WaitNotice notice)
        throws InterruptedException, ExecutionException;
  }

  private final ApiServer api;
  private final Remedies remedies;
  private final Waits waits;
  private final InstantSource clock;
  private final Metrics metrics;
  private final Queue<Decision> notices = new LinkedBlockingQueue<>(MOST_NOTICES);
  private final WaitSchedule schedule = new WaitSchedule();

  private volatile Instant startingUntil = Instant.MIN;

  // Confined to the caller of flush.
  private long second;
  private int sentThisSecond;

  public EventLane(
      ApiServer api, Waits waits, Remedies remedies, InstantSource clock, Metrics metrics) {
    this.remedies = remedies;
    this.api = api;
    this.waits = waits;
    this.clock = clock;
    this.metrics = metrics;
  }

  /** Never blocks. */
  public void submit(Decision decision) {
    // A burst of gangs shows as incomplete ones for a second or so before its first pod is bound.
    if (decision.outcome() == Outcome.PLACED || decision.reason() == Reason.GANG_INCOMPLETE) {
      startingUntil = clock.instant().plus(GAP_IN_A_BURST);
    }
    if (decision.outcome() == Outcome.PLACED) {
      schedule.forget(decision.pod());
      return;
    }
    boolean inLine =
        decision.outcome() == Outcome.WAITING
            ? schedule.changed(decision)
            : notices.offer(decision);
    if (!inLine) {
      metrics.eventDropped();
    }
  }

  /**
   * Sends the Events that are due, but only one of each kind while pods are starting, or there are
   * {@code otherWrites}.
   */
  public void flush(BooleanSupplier otherWrites) throws InterruptedException, ExecutionException {
    BooleanSupplier giveWay =
        () -> otherWrites.getAsBoolean() || clock.instant().isBefore(startingUntil);
    for (Decision notice = notices.poll(); notice != null; notice = notices.poll()) {
      send(notice.pod(), PodEvents.notice(notice));
      if (giveWay.getAsBoolean()) {
        break;
      }
    }
    Instant now = clock.instant();
    if (now.getEpochSecond() != second) {
      second = now.getEpochSecond();
      sentThisSecond = 0;
    }
    boolean busy = giveWay.getAsBoolean();
    int allowed =
        busy
            ? Math.min(1, WAITS_PER_BUSY_SECOND - sentThisSecond)
            : WAITS_PER_SECOND - sentThisSecond;
    List<PodRef> due = schedule.due(now, Math.max(0, allowed), busy);
    Map<PodRef, WaitNotice> current = due.isEmpty() ? Map.of() : waits.of(due);
    for (PodRef pod : due) {
      if (update(pod, noticeFor(pod, current.get(pod), giveWay))
          && (giveWay.getAsBoolean() || !notices.isEmpty())) {
        return;
      }
    }
  }

  private @Nullable WaitNotice noticeFor(
      PodRef pod, @Nullable WaitNotice current, BooleanSupplier giveWay)
      throws InterruptedException, ExecutionException {
    if (current == null) {
      return null;
    }
    WaitNotice notice = schedule.fullest(pod, current);
    Optional<Advice> checked =
        giveWay.getAsBoolean() ? Optional.empty() : remedies.check(pod, notice);
    return checked.map(notice::with).orElseGet(() -> schedule.withAdviceTold(pod, notice));
  }

  /** Says whether that took a request. */
  private boolean update(PodRef pod, @Nullable WaitNotice notice) {
    Instant now = clock.instant();
    if (notice == null) {
      schedule.forget(pod);
    } else if (notice.reason() == Reason.PLANNING) {
      schedule.postpone(pod, now);
    } else if (schedule.isTold(pod, notice, now)) {
      schedule.settle(pod, now);
    } else {
      sentThisSecond++;
      if (send(pod, PodEvents.waiting(pod, notice, now))) {
        schedule.wrote(pod, notice, now);
        schedule.settle(pod, now);
      } else {
        schedule.postpone(pod, now);
      }
      return true;
    }
    return false;
  }

  private boolean send(PodRef pod, Request event) {
    Answer answer = api.send(event);
    if (!answer.succeeded()) {
      LOG.debugf("Could not write an Event for pod %s: %s", pod, answer.message());
    }
    return answer.succeeded();
  }
}
