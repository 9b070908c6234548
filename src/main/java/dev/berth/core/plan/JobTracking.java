package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.JobEviction;
import dev.berth.core.state.Pod;
import dev.berth.core.state.WorkloadKey;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Keeps an eviction from counting against a Job, as a failure or as a success. The Job controller
 * counts only pods with its tracking finalizer, so that comes off all victims just before the first
 * is evicted. A pod that stays gets it back, from any leader: its condition says that it is owed.
 */
final class JobTracking {
  private static final Duration REPEAT = Duration.ofSeconds(2);

  private final World world;
  // Whether the API server has answered. The watch cannot tell, as it may show an earlier removal.
  private final Map<Pod, Boolean> removals = new LinkedHashMap<>();
  // The pods that the watch shows as untracked, each with the time of the next write to it.
  private final Map<Pod, Instant> untracked = new LinkedHashMap<>();

  JobTracking(World world) {
    this.world = world;
  }

  void seen(Pod pod) {
    if (pod.status().untracked()) {
      untracked.putIfAbsent(pod, Instant.MIN);
    } else {
      untracked.remove(pod);
    }
  }

  void forget(Pod pod) {
    removals.remove(pod);
    untracked.remove(pod);
  }

  void removed(Pod pod) {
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
    ControllerInfo job = world.state().workloads().controller(owner);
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
        world.outbox().act(new Action.Untrack(pod.ref()));
      }
    }
    Predicate<Pod> stays = pod -> !pod.isTerminating() && !next.contains(pod) && !isGoing.test(pod);
    for (Pod pod : removals.keySet().stream().filter(stays).toList()) {
      removals.remove(pod);
      retrack(pod);
    }
    for (Pod pod : List.copyOf(untracked.keySet())) {
      if (pod.isTerminating()) {
        orphan(pod);
      } else if (stays.test(pod) && !requireNonNull(untracked.get(pod)).isAfter(world.now())) {
        retrack(pod);
      }
    }
  }

  private void retrack(Pod pod) {
    untracked.replace(pod, world.now().plus(REPEAT));
    world.outbox().act(new Action.Retrack(pod.ref()));
    world.after(REPEAT, () -> {});
  }

  /**
   * The Job reads even an untracked pod's exit code, which may come at once. Not sooner than the
   * eviction's own turn, since the Job replaces an orphan within a second.
   */
  void evicting(Pod pod) {
    if (onEviction(pod) == JobEviction.ORPHAN) {
      world.outbox().act(new Action.Orphan(pod.ref()));
    }
  }

  /** The first write may have been lost. */
  private void orphan(Pod pod) {
    if (!Instant.MAX.equals(untracked.put(pod, Instant.MAX))) {
      evicting(pod);
    }
  }
}
