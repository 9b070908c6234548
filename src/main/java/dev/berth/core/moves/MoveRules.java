package dev.berth.core.moves;

import static java.util.Objects.requireNonNull;

import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Protection;
import dev.berth.core.limits.UnitLimits;
import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may have others moved, and who may be moved. A move costs a pod its unfinished work, so by
 * default it only delivers a guarantee, and only borrowers pay for that.
 */
public final class MoveRules implements Feature, PodObserver, Remembering {
  /** A pod that may be a moved pod's replacement stays where it is until it is this old. */
  static final Duration REST = Duration.ofMinutes(10);

  /** The controllers that are known to replace an evicted pod with one like it. */
  private static final Set<String> REPLACING = Set.of("Deployment", "StatefulSet", "Job");

  /** Whose pods an asker may have moved. */
  enum Reach {
    NOBODY,
    MOVABLE,
    MOVABLE_AND_BORROWERS
  }

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Set<Pod> annotated = new HashSet<>();
  // The controllers whose new pods may be replacements, each with when that ends.
  private final Map<Owner, Instant> replacing = new HashMap<>();
  // Ordered sets whose pods could be moved if the others were ready.
  private final Set<Owner> awaited = new HashSet<>();
  // Null until it is asked for in this pass.
  private @Nullable Boolean anyQueueIsMovable;
  private boolean started;

  public MoveRules(ClusterState state, QueueTree queues, Timers timers) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
  }

  @Override
  public void absorb(News news) {
    started = true;
    anyQueueIsMovable = null;
    replacing.values().removeIf(end -> end.isBefore(timers.now()));
  }

  void expectReplacementOf(PodInfo moved) {
    if (moved.owner() != null) {
      replacing.put(moved.owner(), timers.now().plus(REST));
    }
  }

  @Override
  public Stream<Memory.Moved> memories() {
    return replacing.entrySet().stream().map(it -> new Memory.Moved(it.getKey(), it.getValue()));
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.Moved old) {
      replacing.putIfAbsent(old.controller(), old.until());
    }
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    // An earlier leader may have moved the one that it replaced, and crashed before it stored that.
    if (!started || (before.node() == null && replacing.containsKey(pod.info().owner()))) {
      pod.noteMayHaveBeenMoved();
    }
    if (pod.status().ready() && !before.ready()) {
      reviewIfAwaited(pod);
    }
    if (Boolean.TRUE.equals(pod.options().movable())) {
      annotated.add(pod);
    } else if (!annotated.isEmpty()) {
      annotated.remove(pod);
    }
  }

  @Override
  public void gone(Pod pod) {
    annotated.remove(pod);
    reviewIfAwaited(pod);
  }

  private void reviewIfAwaited(Pod pod) {
    if (awaited.remove(pod.info().owner())) {
      state.changes().wantReview();
    }
  }

  /** A reservation has its own way of getting its room. */
  static boolean mayAsk(Unit asker) {
    return asker.reservation() == null && asker.rank() != Unit.UNRANKED;
  }

  Reach reachOf(Unit asker) {
    if (!mayAsk(asker)) {
      return Reach.NOBODY;
    }
    if (asker.isEntitled()) {
      return Reach.MOVABLE_AND_BORROWERS;
    }
    if (anyQueueIsMovable == null) {
      anyQueueIsMovable = queues.queues().stream().anyMatch(queue -> queue.options().moves(null));
    }
    return anyQueueIsMovable || !annotated.isEmpty() ? Reach.MOVABLE : Reach.NOBODY;
  }

  /** Whether the bound pod could be the first to be moved. If it is too young, a review follows. */
  boolean allow(Pod pod, Ask ask) {
    if (!pod.hasUnit() || pod.isVictim() || protectionOf(pod, ask) != null) {
      return false;
    }
    Instant from = Collections.max(List.of(ask.maturityOf(pod.unit()), endOfRest(pod)));
    if (from.isAfter(ask.now())) {
      timers.reviewAt(from);
    }
    return !from.isAfter(ask.now());
  }

  Protection whyStays(Pod pod, Ask ask) {
    Protection protection = protectionOf(pod, ask);
    if (protection != null) {
      return protection;
    }
    if (ask.maturityOf(pod.unit()).isAfter(ask.now())) {
      return Stays.TOO_YOUNG;
    }
    return endOfRest(pod).isAfter(ask.now()) ? Stays.RESTING : Stays.NOTHING;
  }

  /** All but what time alone will lift. */
  private @Nullable Protection protectionOf(Pod pod, Ask ask) {
    Protection outOfReach = outOfReach(pod, ask.unit());
    if (outOfReach != null) {
      return outOfReach;
    }
    ask.state().work().spend(8);
    if (!standsAlone(pod)) {
      return Stays.TIED;
    }
    if (!isReplacedByItsLike(pod) || !isReplacedAtOnce(pod)) {
      return Stays.NOT_REPLACED;
    }
    if (!couldStartAgain(pod)) {
      return Stays.LIMITED;
    }
    return pod.isEvictionRefused() || !state.budgets().allows(pod)
        ? Stays.BUDGET
        : ask.protectionByRule(pod.unit());
  }

  private @Nullable Protection outOfReach(Pod pod, Unit asker) {
    QueueOptions options = queues.of(pod.account()).options();
    if (!options.moves(pod.options().movable())
        && !(reachOf(asker) == Reach.MOVABLE_AND_BORROWERS && borrows(pod.unit(), asker))) {
      return Stays.NOT_MOVABLE;
    }
    if (options.pins(pod.options().evictable())) {
      return Stays.NOT_EVICTABLE;
    }
    return !pod.account().partition().equals(asker.account().partition()) || pod.isGuest()
        ? Stays.OTHER_PARTITION
        : null;
  }

  /** A queue that is not borrowing loses no pod to another, whatever the rank says of the pod. */
  private boolean borrows(Unit unit, Unit asker) {
    if (unit.isEntitled() || unit.rank() == Unit.UNRANKED) {
      return false;
    }
    for (Account level = unit.account();
        level != null && !level.contains(asker.account());
        level = level.parent()) {
      if (queues.of(level).excess(level.running(), unit.request()) <= 0) {
        return false;
      }
    }
    return true;
  }

  /** Whether no other pod would have to move with it, or starts only on terms that it sets. */
  static boolean standsAlone(Pod pod) {
    Workload workload = pod.workload();
    return workload.gang() == null
        && pod.options().minPods() == null
        && !pod.membership().isDriver()
        && workload.driver() == null
        && !workload.hasCardinality()
        && !workload.hasIsolatedPods()
        // A waiting pod could take its segment to another domain before the replacement comes.
        && (pod.segment() == null || workload.waitingPods() == 0)
        && pod.unit().reservation() == null;
  }

  /** No room can be kept for a device or a volume whose claim is made for the new pod. */
  private boolean isReplacedByItsLike(Pod pod) {
    ControllerInfo controller = controllerOf(pod.info());
    PodInfo original = pod.unedited();
    return controller != null
        && !(controller.kind().equals("Job") && couldFail(controller))
        && original.spec().requests().equals(pod.info().spec().requests())
        && Objects.equals(
            PodKeys.valueOf(original, Keys.QUEUE), PodKeys.valueOf(pod.info(), Keys.QUEUE))
        && !pod.isHeldBack()
        && wouldBeAssignedAlike(pod)
        && pod.demand().equals(Demand.NONE)
        && pod.constraints().deviceClaims().isEmpty()
        && pod.constraints().mounts().ephemeral().isEmpty()
        && state.volumes().problemOf(pod) == null;
  }

  /** The replacement of one that fell back, or whose node was relabelled, would wait elsewhere. */
  private boolean wouldBeAssignedAlike(Pod pod) {
    Assignment next = state.assignmentOf(pod.info().withStatus(PodStatus.NEW));
    return next.problem() == null && next.account().equals(pod.account());
  }

  /** Asked again for each pod of a move, since one victim holds up the next of an ordered set. */
  boolean isReplacedAtOnce(Pod pod) {
    ControllerInfo controller = controllerOf(pod.info());
    if (controller == null || controller.replacement() != Replacement.IN_ORDER) {
      return controller != null && controller.replacement() == Replacement.ALWAYS;
    }
    Owner owner = requireNonNull(pod.info().owner());
    state.work().spend(pod.workload().pods().size() / 4);
    List<Pod> set =
        pod.workload().pods().stream().filter(each -> owner.equals(each.info().owner())).toList();
    boolean isWhole =
        set.size() == controller.expectedPods()
            && set.stream()
                .allMatch(
                    each ->
                        each.equals(pod)
                            || (each.isStaying() && !each.isVictim() && each.status().ready()));
    if (!isWhole) {
      awaited.add(owner);
    }
    return isWhole;
  }

  private static boolean couldFail(ControllerInfo job) {
    return job.onEviction() == JobEviction.COUNT || job.deadline() != null;
  }

  /** Null unless the watch shows a controller that replaces the pod. */
  @Nullable ControllerInfo controllerOf(PodInfo pod) {
    WorkloadKey key = WorkloadKey.ofController(pod);
    return key == null || !REPLACING.contains(key.kind())
        ? null
        : state.workloads().controller(key);
  }

  /** No place can be kept among a queue's workloads, or in a user's share. */
  private boolean couldStartAgain(Pod pod) {
    Account account = pod.account();
    for (Account level = account; level != null; level = level.parent()) {
      Queue queue = queues.of(level);
      if (queue.isStopped() || queue.options().limitsWorkloadsOrUsers()) {
        return false;
      }
    }
    return pod.queueProblem() == null
        && pod.options().problem() == null
        && new UnitLimits(state, queues, pod.unit(), account).objectionTo(pod) == null
        && !pod.workload().isBackingOff(timers.now())
        && queues.blocking(account, level -> level.planned().minus(pod.requests()), pod.requests())
            == null;
  }

  /** A mark shows that an earlier leader, who knew more, has found the pod free to move. */
  private static Instant endOfRest(Pod pod) {
    EvictionMark mark = pod.status().mark();
    return pod.mayHaveBeenMoved() && (mark == null || mark.destination() == null)
        ? pod.info().createdAt().plus(REST)
        : Instant.MIN;
  }
}
