package dev.berth.core.timelimits;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.pacing.Pace;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Has the kubelet stop each pod whose notice says that it is ended. The pod fails as for a deadline
 * of its own: its Job counts it, no budget is asked, and it stays to be read.
 */
final class Expiries {
  private static final Pace PACE = new Pace(Duration.ofSeconds(2), Duration.ofMinutes(10));
  private static final Duration SHORTEST = Duration.ofSeconds(1);
  private static final Duration REPLICA_KEPT_FOR = Duration.ofHours(1);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final PendingWrites<Pod, Action> deadlines;
  private final PendingWrites<Pod, Action> kills;
  private final Set<Pod> toLookAt = new LinkedHashSet<>();

  Expiries(ClusterState state, QueueTree queues, Timers timers, Outbox outbox) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    deadlines = new PendingWrites<>(timers, PACE, outbox::act, this::lookAgainAt);
    kills = new PendingWrites<>(timers, PACE, outbox::act, this::lookAgainAt);
  }

  Duration graceOf(Pod pod) {
    return queues.graceFor(pod, state.policy());
  }

  void lookAt(Pod pod) {
    toLookAt.add(pod);
  }

  private void lookAgainAt(Pod pod, Instant time) {
    timers.at(time, () -> lookAt(pod));
  }

  void sync() {
    for (Pod pod : List.copyOf(toLookAt)) {
      toLookAt.remove(pod);
      TimeNotice notice = pod.status().timeNotice();
      if (notice == null || !notice.hasEnded()) {
        forget(pod);
      } else if (pod.isBound()) {
        stop(pod, notice);
      } else if (isLeftBehind(pod)) {
        killAt(pod, requireNonNull(notice.goneBy()).plus(REPLICA_KEPT_FOR));
      } else {
        forget(pod);
      }
    }
  }

  /** A ReplicaSet replaces its failed pods and never deletes them, so they would pile up. */
  private boolean isLeftBehind(Pod pod) {
    Owner owner = pod.info().owner();
    return owner != null
        && owner.kind().equals("ReplicaSet")
        && pod.status().phase() == PodStatus.Phase.FAILED
        && pod.status().deletionDeadline() == null
        && pod.equals(state.pod(pod.ref().uid()))
        && state.policy().enforces();
  }

  /**
   * The deadline is the true runtime, and not just any that has passed. So the kubelet checks it by
   * its own clock, and a wrong clock here ends nothing early.
   */
  private void stop(Pod pod, TimeNotice notice) {
    Instant start = pod.status().startedAt();
    Duration runtime = start == null ? SHORTEST : Duration.between(start, notice.endsAt());
    Duration wanted = Collections.max(List.of(runtime, SHORTEST));
    Duration present = pod.info().spec().activeDeadline();
    Duration grace = graceOf(pod);
    if (present == null || present.compareTo(wanted) > 0) {
      if (deadlines.isDue(pod)) {
        deadlines.send(pod, new Action.Expire(pod.ref(), wanted, grace));
      }
    } else if (grace.compareTo(pod.info().spec().gracePeriod()) < 0) {
      // The kubelet would wait for the whole of the pod's own grace period.
      PendingWrites.Sent<Action> sent = deadlines.last(pod);
      Instant goneBy = requireNonNull(notice.goneBy());
      killAt(pod, sent == null ? goneBy : Collections.max(List.of(goneBy, sent.at().plus(grace))));
    }
  }

  private void killAt(Pod pod, Instant time) {
    if (time.isAfter(timers.now())) {
      lookAgainAt(pod, time);
    } else if (kills.isDue(pod)) {
      kills.send(pod, new Action.Kill(pod.ref()));
    }
  }

  void forget(Pod pod) {
    toLookAt.remove(pod);
    deadlines.forget(pod);
    kills.forget(pod);
  }
}
