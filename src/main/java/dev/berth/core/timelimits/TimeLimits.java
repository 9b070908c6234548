package dev.berth.core.timelimits;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Reason;
import dev.berth.core.evict.EvictionProgress;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Warns the pods that near their queue's limit, and ends those whose warning has run out. All that
 * it knows is in the pods' notices, so a new leader goes on where the last one stopped.
 */
public final class TimeLimits implements Feature, PodObserver {
  private static final Duration WHILE_STALE = Duration.ofSeconds(1);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Reporter reporter;
  private final EvictionProgress evictions;
  private final Notices notices;
  private final Expiries expiries;
  private final Set<Pod> observed = new HashSet<>();
  // One object, so that each time is set only once.
  private final Runnable wake = this::becomeDue;
  private boolean due;
  private Instant next = Instant.MAX;

  public TimeLimits(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Outbox outbox,
      Reporter reporter,
      EvictionProgress evictions) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.reporter = reporter;
    this.evictions = evictions;
    notices = new Notices(timers, outbox, reporter, time -> timers.onceAt(time, wake));
    expiries = new Expiries(state, queues, timers, outbox);
  }

  private void becomeDue() {
    due = true;
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    PodStatus status = pod.status();
    if (!pod.info().managed() || status.node() == null) {
      return;
    }
    if (!Objects.equals(before.timeNotice(), status.timeNotice())) {
      notices.seen(pod, before);
      state.changes().wantReview();
    } else if (before.startedAt() == null
        && status.startedAt() != null
        && state.lifetimes().limitOf(pod) != null) {
      state.changes().wantReview();
    }
    if (status.isOutOfTime()) {
      expiries.lookAt(pod);
    }
  }

  @Override
  public void gone(Pod pod) {
    notices.forget(pod);
    expiries.forget(pod);
    observed.remove(pod);
  }

  @Override
  public void absorb(News news) {
    if (due && !news.reviewDue()) {
      sweep();
    }
  }

  /** Whatever changes a pod's limit brings a review about. */
  @Override
  public void inReview() {
    sweep();
  }

  @Override
  public void publish() {
    expiries.sync();
  }

  private void sweep() {
    due = false;
    next = Instant.MAX;
    Set<Pod> warned = new HashSet<>();
    Map<Pod, Instant> gangStarts = new HashMap<>();
    for (Queue queue : queues.everywhere()) {
      if (queue.maxRuntime() != null) {
        for (Unit unit : queue.account().units()) {
          if (unit.isGang() || (unit.isRunning() && unit.gangAbove() == null)) {
            runsOf(unit).forEach(run -> follow(run, warned, gangStarts));
          }
        }
      }
    }
    state.lifetimes().setGangStarts(gangStarts);
    notices.withdrawExcept(warned);
    if (!next.equals(Instant.MAX)) {
      timers.onceAt(next, wake);
    }
  }

  /**
   * The pods that end together: a gang and its extras. Those that came after its end, in the place
   * of the first to stop, begin a run of their own.
   */
  private List<List<Pod>> runsOf(Unit unit) {
    List<Pod> pods = unit.podsWhere(pod -> pod.isStaying() && !notices.isEnding(pod));
    if (!unit.isGang()) {
      return List.of(pods);
    }
    for (Unit extra : unit.workload().extras()) {
      pods.addAll(extra.podsWhere(pod -> pod.isStaying() && !notices.isEnding(pod)));
    }
    Instant end = promisedTo(pods).min(Comparator.naturalOrder()).orElse(Instant.MAX);
    if (end.isAfter(timers.now())) {
      return List.of(pods);
    }
    List<Pod> earlier = new ArrayList<>();
    List<Pod> later = new ArrayList<>();
    for (Pod pod : pods) {
      Instant start = requireNonNullElse(Lifetimes.limitedSince(pod, timers.now()), pod.boundAt());
      (start.isBefore(end) ? earlier : later).add(pod);
    }
    return List.of(earlier, later);
  }

  private Stream<Instant> promisedTo(List<Pod> pods) {
    return pods.stream().map(notices::of).filter(Objects::nonNull).map(TimeNotice::endsAt);
  }

  private void follow(List<Pod> run, Set<Pod> warned, Map<Pod, Instant> gangStarts) {
    Optional<Instant> first =
        run.stream()
            .map(pod -> Lifetimes.limitedSince(pod, timers.now()))
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder());
    TimeLimit limit = first.isEmpty() ? null : state.lifetimes().limitOf(run.get(0));
    if (limit == null) {
      return;
    }
    Instant start = first.orElseThrow();
    if (run.size() > 1) {
      run.forEach(pod -> gangStarts.put(pod, start));
    }
    Policy policy = state.policy();
    if (policy.mode() == Policy.Mode.OBSERVE && hasCome(start.plus(limit.runtime()))) {
      run.forEach(pod -> observe(pod, limit));
    } else if (policy.enforces() && hasCome(limit.warnAt(start))) {
      warned.addAll(run);
      warn(run, limit, start);
    }
  }

  /** If it has not, a sweep follows when it does. */
  private boolean hasCome(Instant time) {
    boolean ahead = time.isAfter(timers.now());
    next = ahead && time.isBefore(next) ? time : next;
    return !ahead;
  }

  private void observe(Pod pod, TimeLimit limit) {
    if (observed.add(pod)) {
      reporter.warn(
          pod,
          Reason.TIME_LIMIT_OBSERVED,
          "In Enforce mode Berth would end this pod, because " + limit.describe());
    }
  }

  /** The end that a pod was told may be put off, and is never brought forward. */
  private void warn(List<Pod> run, TimeLimit limit, Instant start) {
    Instant end =
        promisedTo(run)
            .max(Comparator.naturalOrder())
            .map(promised -> Collections.max(List.of(promised, start.plus(limit.runtime()))))
            .orElseGet(() -> limit.endIfWarnedFrom(start, timers.now()));
    TimeNotice notice =
        new TimeNotice(limit.queue(), Durations.withDays(limit.runtime()), start, end, null);
    // One whose eviction has begun is a victim already, and its Job no longer tracks it.
    List<Pod> pods = run.stream().filter(pod -> !evictions.hasBegunFor(pod)).toList();
    boolean ready = true;
    for (Pod pod : pods) {
      ready &= notices.write(pod, notice) && !pod.status().untracked();
    }
    if (!hasCome(end)) {
      return;
    }
    if (ready && evictions.factsAreCurrent()) {
      pods.forEach(pod -> end(pod, notice));
    } else {
      hasCome(timers.now().plus(WHILE_STALE));
    }
  }

  private void end(Pod pod, TimeNotice notice) {
    Instant goneBy = timers.now().plus(expiries.graceOf(pod)).truncatedTo(ChronoUnit.SECONDS);
    notices.write(pod, notice.ended(goneBy));
    pod.workload().forgetEviction();
  }
}
