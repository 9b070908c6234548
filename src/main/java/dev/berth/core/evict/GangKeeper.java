package dev.berth.core.evict;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Evictions;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.workload.BackOff;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** Keeps gangs whole: rolls back one that stays partly started, and finishes a partial eviction. */
public final class GangKeeper implements Feature {
  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Evictions evictions;
  private final Marks marks;
  private final Evictor evictor;
  private final Map<Workload, Instant> partialSince = new LinkedHashMap<>();
  private final Set<Workload> broken = new LinkedHashSet<>();
  private final Predicate<Unit> couldStartNow;

  public GangKeeper(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Evictions evictions,
      Marks marks,
      Evictor evictor,
      Predicate<Unit> couldStartNow) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.evictions = evictions;
    this.marks = marks;
    this.evictor = evictor;
    this.couldStartNow = couldStartNow;
  }

  @Override
  public void absorb(News news) {
    List<Workload> changed = state.changes().takeGangs();
    observe(changed);
    if (news.firstPass()) {
      findBroken(changed);
    }
  }

  /** Notes which gangs are short, from those that changed and those that an eviction struck. */
  private void observe(List<Workload> changed) {
    broken.addAll(evictor.takeStruckGangs());
    for (Workload workload : changed) {
      Unit gang = workload.gang();
      // A leader that had to start first would only do so again after a rollback.
      if (gang != null
          && gang.anyPod(pod -> pod.isBound() && !pod.membership().joinsWorkers())
          && gang.anyPod(Pod::isWaiting)
          && !canDoWithFewer(gang)
          && !gang.anyPod(pod -> pod.membership().unreadable() != null)) {
        partialSince.putIfAbsent(workload, timers.now());
      } else {
        partialSince.remove(workload);
      }
      if (gang != null && gang.hasStarted()) {
        workload.noteStartedWhole();
      }
    }
  }

  /** A scale-up that finds no room must not cost the pods that run. */
  private boolean canDoWithFewer(Unit gang) {
    int running = gang.podsWhere(Pod::isBound).size();
    return gang.pods().get(0).membership().sources().stream()
        .map(state.workloads()::termsOf)
        .anyMatch(terms -> terms != null && terms.least() > 0 && running >= terms.least());
  }

  /** After a restart, an overdue notice on a short gang shows that its eviction was cut off. */
  private void findBroken(List<Workload> gangs) {
    for (Workload workload : gangs) {
      Unit gang = workload.gang();
      if (gang != null && workload.isGangShort() && hasLostAMember(gang)) {
        broken.add(workload);
      }
    }
  }

  private boolean hasLostAMember(Unit gang) {
    return gang.pods().stream()
        .map(marks::of)
        .filter(Objects::nonNull)
        .map(EvictionMark::deadline)
        .distinct()
        .filter(
            deadline ->
                !deadline.isAfter(timers.now())
                    && !gang.anyPod(pod -> ranUnmarkedAt(deadline, pod)))
        .anyMatch(deadline -> hasLostAMemberSince(deadline, gang));
  }

  /** A gang whose members are all there, and older than the deadline, was merely partly started. */
  private boolean hasLostAMemberSince(Instant deadline, Unit gang) {
    Integer size = gang.minPods();
    // Members that are kept out of the gang, as by their queue, are not lost.
    Collection<Pod> members = gang.workload().pods();
    return size == null
        || members.stream().filter(Pod::isLive).count() < size
        || members.stream()
            .anyMatch(
                pod ->
                    pod.isLive()
                        ? pod.isWaiting() && !pod.info().createdAt().isBefore(deadline)
                        : wasEvictedSince(deadline, pod));
  }

  /** One that is still terminating from an earlier eviction says nothing about this one. */
  private static boolean wasEvictedSince(Instant deadline, Pod pod) {
    EvictionMark mark = pod.status().mark();
    return pod.isTerminating() && mark != null && !mark.deadline().isBefore(deadline);
  }

  /** No eviction of a gang begins until all of it is marked. */
  private boolean ranUnmarkedAt(Instant deadline, Pod pod) {
    Instant since = pod.status().runningSince();
    return pod.isStaying() && marks.of(pod) == null && since != null && since.isBefore(deadline);
  }

  /** Evicts what is left of each gang that an eviction broke, as soon as its budgets allow. */
  @Override
  public void inReview() {
    for (Workload workload : List.copyOf(broken)) {
      Unit gang = workload.gang();
      boolean underWay =
          workload.pods().stream().anyMatch(pod -> pod.isVictim() && pod.isStaying());
      boolean remains =
          gang != null
              && workload.isGangShort()
              && gang.anyPod(pod -> pod.isBound() && marks.of(pod) != null);
      if (!state.policy().enforces() || (!remains && !underWay)) {
        broken.remove(workload);
        evictions.cancel(workload);
      } else if (remains && !underWay && !isStartingAgain(workload)) {
        evictWhole(workload, Reason.GANG_BROKEN);
      }
    }
  }

  /** After a refused eviction, replacements may be about to make it whole. */
  private static boolean isStartingAgain(Workload workload) {
    return requireNonNull(workload.gang()).anyPod(pod -> pod.hasReached(Hold.Stage.CLEARED));
  }

  /** Whether the pod's notice must stay, so that a new leader would finish its gang's eviction. */
  boolean keepsItsMark(Pod pod) {
    // An extra pod counts too: it joins the gang as soon as a member is terminating.
    return pod.hasUnit()
        && (pod.unit().isGang() || pod.unit().gangAbove() != null)
        && (broken.contains(pod.workload()) || evictor.hasOpenCallsFor(pod.workload()));
  }

  /**
   * Rolls back the gangs that have stalled, unless planning has found room for their other members.
   */
  @Override
  public boolean afterReview() {
    Set<Workload> before = Set.copyOf(evictions.gangs());
    partialSince.forEach(
        (workload, since) -> {
          Unit gang = requireNonNull(workload.gang());
          Instant waitingSince =
              Collections.max(List.of(since, gang.waitingPods().get(0).info().createdAt()));
          Instant deadline = waitingSince.plus(state.policy().gangTimeout());
          if (gang.anyPod(pod -> pod.hold() != null)) {
            // Its room is on its way, perhaps from victims, so it gets as long as they may take.
            deadline = deadline.plus(state.policy().times().maxGrace());
          }
          if (deadline.isAfter(timers.now())) {
            timers.reviewAt(deadline);
          } else if (state.policy().enforces() && !gang.anyPod(Pod::isVictim)) {
            evictWhole(workload, Reason.GANG_TIMEOUT);
          }
        });
    return !before.containsAll(evictions.gangs());
  }

  /** Calls off each rollback that has lost its cause during its notice. */
  @Override
  public void beforeReview() {
    for (Workload workload : evictions.gangs()) {
      boolean needed =
          (broken.contains(workload) && workload.isGangShort())
              || (partialSince.containsKey(workload) && !couldBeWhole(workload));
      // A member that was bound during the notice must go too, so the set is chosen again.
      Unit gang = workload.gang();
      boolean outdated = gang != null && gang.anyPod(pod -> pod.isBound() && !pod.isVictim());
      boolean refused =
          workload.pods().stream().anyMatch(pod -> pod.isVictim() && pod.isEvictionRefused());
      if (!state.policy().enforces() || !needed || outdated || refused) {
        evictions.cancel(workload);
      }
    }
  }

  private boolean couldBeWhole(Workload workload) {
    Unit gang = requireNonNull(workload.gang());
    List<Pod> pods = gang.unplacedPods();
    if (pods.isEmpty() || gang.leftOut() != null || workload.startBackOff() != null) {
      return false;
    }
    try (Trial trial = state.ledger().trial()) {
      workload.pods().stream()
          .filter(pod -> pod.isStaying() && pod.isVictim())
          .forEach(trial::spare);
      return couldStartNow.test(gang);
    }
  }

  private void evictWhole(Workload workload, Reason reason) {
    List<Pod> pods =
        workload.pods().stream()
            .filter(pod -> pod.isStaying() && !pod.isVictim())
            .filter(pod -> pod.options().minPods() != null || pod.unit().isGang())
            .toList();
    if (!pods.isEmpty() && !evictions.isAnnounced(workload) && budgetsAllow(pods)) {
      // What is left of an evicted gang keeps the notice that it was given.
      EvictionMark mark = reason == Reason.GANG_BROKEN ? marks.of(pods.get(0)) : null;
      evictions.announce(
          workload, pods, reason, mark != null ? mark.asker() : "the rollback of gang " + workload);
      BackOff backOff = workload.startBackOff();
      if (reason == Reason.GANG_TIMEOUT && backOff != null) {
        // Its replacements would most likely start, be turned down and be rolled back the same way.
        Duration first =
            state
                .policy()
                .gangTimeout()
                .plus(queues.timesFor(pods.get(0), state.policy()).notice());
        timers.reviewAt(backOff.begin(timers.now(), first));
        workload.noteEvicted(timers.now());
      }
      // Its waiting members must not start beside ones that are about to go.
      state.changes().touch(requireNonNull(workload.gang()));
    }
  }

  private boolean budgetsAllow(List<Pod> pods) {
    try (Trial trial = state.ledger().trial()) {
      for (Pod pod : pods) {
        if (pod.isEvictionRefused() || !state.budgets().allows(pod)) {
          return false;
        }
        trial.condemn(pod, null);
      }
      return true;
    }
  }
}
