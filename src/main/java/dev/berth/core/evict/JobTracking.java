package dev.berth.core.evict;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Keeps an eviction from counting against a Job, as a failure or as a success. The Job controller
 * counts only pods with its tracking finalizer, so that comes off all victims just before the first
 * is evicted. A pod that stays gets it back, from any leader: its condition says that it is owed.
 */
public final class JobTracking implements PodObserver {
  private static final Duration REPEAT = Duration.ofSeconds(2);

  private final ClusterState state;
  private final Outbox outbox;

  // Whether the API server has answered. The watch cannot tell, as it may show an earlier removal.
  private final Map<Pod, Boolean> removals = new LinkedHashMap<>();
  // The pods that the watch shows as untracked, and those of them that have been orphaned.
  private final Set<Pod> untracked = new LinkedHashSet<>();
  private final Set<Pod> orphaned = new HashSet<>();

  private final PendingWrites<Pod, Action> retracks;

  public JobTracking(ClusterState state, Timers timers, Outbox outbox) {
    this.state = state;
    this.outbox = outbox;
    retracks = new PendingWrites<>(timers, REPEAT, outbox::act, timers::passAt);
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    if (pod.status().untracked() ? untracked.add(pod) : untracked.remove(pod)) {
      retracks.forget(pod);
      orphaned.remove(pod);
    }
  }

  @Override
  public void gone(Pod pod) {
    removals.remove(pod);
    untracked.remove(pod);
    orphaned.remove(pod);
    retracks.forget(pod);
  }

  public void removed(Pod pod) {
    removals.replace(pod, true);
  }

  boolean isOffFor(Eviction eviction) {
    return eviction.victims().stream()
        .allMatch(pod -> !mustComeOff(pod) || removals.getOrDefault(pod, false));
  }

  private boolean mustComeOff(Pod pod) {
    return pod.isStaying() && onEviction(pod) != JobEviction.COUNT;
  }

  private JobEviction onEviction(Pod pod) {
    WorkloadKey owner = WorkloadKey.ofController(pod.info());
    if (owner == null || !owner.kind().equals("Job")) {
      return JobEviction.COUNT;
    }
    ControllerInfo job = state.workloads().controller(owner);
    return job == null ? JobEviction.UNTRACK : job.onEviction();
  }

  /**
   * Ends a pass.
   *
   * @param next the victims for which nothing else is left to wait for
   * @param isGoing whether a pod's eviction has begun
   */
  void sync(Set<Pod> next, Predicate<Pod> isGoing) {
    for (Pod pod : next) {
      if (mustComeOff(pod) && removals.putIfAbsent(pod, false) == null) {
        outbox.act(new Action.Untrack(pod.ref()));
      }
    }
    Predicate<Pod> stays = pod -> !isDeleted(pod) && !next.contains(pod) && !isGoing.test(pod);
    for (Pod pod : removals.keySet().stream().filter(stays).toList()) {
      removals.remove(pod);
      retrack(pod);
    }
    for (Pod pod : untracked) {
      if (isDeleted(pod)) {
        orphan(pod);
      } else if (stays.test(pod) && retracks.isDue(pod)) {
        retrack(pod);
      }
    }
  }

  /** A pod that was ended for its time just short of its eviction must be counted. */
  private static boolean isDeleted(Pod pod) {
    return pod.isTerminating() && !(pod.status().isOutOfTime() && pod.isBound());
  }

  private void retrack(Pod pod) {
    retracks.send(pod, new Action.Retrack(pod.ref()));
  }

  /**
   * The Job reads even an untracked pod's exit code, which may come at once. Not sooner than the
   * eviction's own turn, since the Job replaces an orphan within a second.
   */
  void evicting(Pod pod) {
    if (onEviction(pod) == JobEviction.ORPHAN) {
      outbox.act(new Action.Orphan(pod.ref()));
    }
  }

  /** The first write may have been lost. */
  private void orphan(Pod pod) {
    if (orphaned.add(pod)) {
      evicting(pod);
    }
  }
}
