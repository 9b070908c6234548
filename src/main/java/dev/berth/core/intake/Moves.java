package dev.berth.core.intake;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.limits.StoppedQueues;
import dev.berth.core.limits.UnitLimits;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.timelimits.RuntimeRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows running pods from one queue to another. A pod whose move is refused is planned with the
 * label that it had before, which {@link Keys#REFUSED_MOVE} keeps for the next leader. That label
 * is checked for access like any other, so forging the annotation opens no queue.
 */
final class Moves {
  private static final String TO = ">";

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;
  private final Reporter reporter;

  /** The label with which filter passed each pod that has been relabelled since, by UID. */
  private final Map<String, String> passedWith = new HashMap<>();

  /** The pods that have no label, and are planned with one that holds them back, by UID. */
  private final Set<String> heldBack = new HashSet<>();

  Moves(ClusterState state, QueueTree queues, Timers timers, Outbox outbox, Reporter reporter) {
    this.timers = timers;
    this.state = state;
    this.queues = queues;
    this.outbox = outbox;
    this.reporter = reporter;
  }

  /**
   * If the pod was relabelled while it was being bound, the pod as it landed. Planned with that
   * first, its new label is a move like any other.
   */
  @Nullable PodInfo asLanded(PodInfo seen, @Nullable Pod known) {
    if (known == null || !known.isWaiting() || !seen.managed()) {
      return null;
    }
    String uid = seen.ref().uid();
    String before = passedWith.getOrDefault(uid, labelOf(known.info()));
    if (before.equals(labelOf(seen))) {
      return null;
    }
    if (seen.status().node() != null) {
      return labelled(seen, before);
    }
    if (known.hasReached(Hold.Stage.PASSED)) {
      passedWith.put(uid, before);
    }
    return null;
  }

  /** For a pod whose binding has ended, either way. */
  void forget(Pod pod) {
    passedWith.remove(pod.ref().uid());
  }

  void forgetGone(Pod pod) {
    heldBack.remove(pod.ref().uid());
  }

  /** Whether the pod has no label of its own, so that its owner's queue name counts. */
  boolean followsOwner(Pod pod) {
    return labelOf(pod.info()).isEmpty() || heldBack.contains(pod.ref().uid());
  }

  /** The pod with a label that keeps it in its queue, whatever its owner says. */
  PodInfo anchored(PodInfo pod) {
    return labelled(pod, state.assignmentOf(pod).account().name());
  }

  /** For a pod that was anchored while its owner's queue name changed. */
  PodInfo checkedAfterOwner(Pod anchored) {
    boolean noted = heldBack.contains(anchored.ref().uid());
    PodInfo planned = checked(labelled(anchored.info(), ""), anchored);
    if (noted && labelOf(planned).isEmpty()) {
      outbox.act(new Action.Note(anchored.ref(), Keys.REFUSED_MOVE, null));
    }
    return planned;
  }

  /** The pod as it is to be planned. */
  PodInfo checked(PodInfo seen, @Nullable Pod known) {
    PodInfo planned = judged(seen, known);
    if (labelOf(seen).isEmpty() && !labelOf(planned).isEmpty()) {
      heldBack.add(seen.ref().uid());
    } else {
      heldBack.remove(seen.ref().uid());
    }
    return planned;
  }

  /**
   * For a pod that has been taken in. Once it is not held back, it may be moved to another node.
   */
  void noteIfHeldBack(PodInfo seen) {
    Pod pod = state.pod(seen.ref().uid());
    if (pod != null) {
      boolean differs = !labelOf(seen).equals(labelOf(pod.info()));
      if (pod.isHeldBack() != differs) {
        pod.setHeldBack(differs);
        state.changes().wantReview();
      }
    }
  }

  private PodInfo judged(PodInfo seen, @Nullable Pod known) {
    String note = seen.annotations().get(Keys.REFUSED_MOVE);
    PodInfo info = note == null ? seen : seen.withAnnotation(Keys.REFUSED_MOVE, null);
    if (!info.managed() || info.status().node() == null) {
      return info;
    }
    String asked = labelOf(info);
    if (known == null) {
      return note != null && note.endsWith(TO + asked)
          ? labelled(info, note.substring(0, note.indexOf(TO)))
          : info;
    }
    String current = labelOf(known.info());
    if (known.isBound() && asked.isEmpty() && current.isEmpty() && leadsElsewhere(info, known)) {
      current = known.account().name();
    }
    if (!known.isBound() || asked.equals(current)) {
      clear(known, note);
      return info;
    }
    String move = current + TO + asked;
    // The note does not hold another scheduler's queue name, so any edit may be a new attempt.
    boolean retried = asked.isEmpty() && isEdited(labelled(info, current), known.info());
    if ((move.equals(note) && !retried) || !info.status().isLive()) {
      return labelled(info, current);
    }
    queues.refresh(state.topology(), state.changes().haveNodesChanged());
    state.regroup();
    String obstacle = obstacleToWorkload(info, known);
    if (obstacle == null) {
      clear(known, note);
      return info;
    }
    reporter.warn(
        known,
        Reason.MOVE_REFUSED,
        "It stays in queue %s: %s".formatted(known.account().name(), obstacle));
    outbox.act(new Action.Note(info.ref(), Keys.REFUSED_MOVE, move));
    return labelled(info, current);
  }

  /** Another scheduler's queue name moves a pod too, and only our label can hold it back. */
  private boolean leadsElsewhere(PodInfo info, Pod known) {
    PodInfo before = known.info();
    return before.managed()
        && isEdited(info, before)
        && !state
            .assignmentOf(info)
            .account()
            .name()
            .equals(state.assignmentOf(before).account().name());
  }

  private static boolean isEdited(PodInfo info, PodInfo before) {
    return !info.labels().equals(before.labels())
        || !info.annotations().equals(before.annotations());
  }

  private void clear(Pod pod, @Nullable String note) {
    if (note != null) {
      outbox.act(new Action.Note(pod.ref(), Keys.REFUSED_MOVE, null));
    }
  }

  /** What the verdict on a move depends on, of all that may differ within a workload. */
  private record Standing(Account account, String serviceAccount, @Nullable Boolean evictable) {
    static Standing of(Pod pod) {
      return new Standing(pod.account(), pod.info().serviceAccount(), pod.options().evictable());
    }
  }

  /**
   * Pods are relabelled one by one, so each moves only if the rest of its workload could follow.
   */
  private @Nullable String obstacleToWorkload(PodInfo relabelled, Pod pod) {
    Assignment target = state.assignmentOf(relabelled);
    String obstacle = obstacleTo(target, pod);
    String asked = labelOf(relabelled);
    if (obstacle != null || asked.isEmpty() || target.account().equals(pod.account())) {
      return obstacle;
    }
    Set<Standing> judged = new HashSet<>(Set.of(Standing.of(pod)));
    for (Pod other : pod.workload().pods()) {
      if (obstacle == null
          && other.isStaying()
          && other.account().name().equals(pod.account().name())
          && judged.add(Standing.of(other))) {
        obstacle = obstacleTo(state.assignmentOf(labelled(other.info(), asked)), other);
      }
    }
    return obstacle;
  }

  /** For the pod together with those of its workload that are charged where it is. */
  private @Nullable String obstacleTo(Assignment target, Pod pod) {
    if (target.problem() != null) {
      return target.problem().reason().summary() + " (" + target.problem().detail() + ")";
    }
    Account from = pod.account();
    if (target.account().equals(from)) {
      return null;
    }
    Account stopped = StoppedQueues.stoppedAt(target.account(), queues);
    if (stopped != null) {
      return StoppedQueues.describe(queues.of(stopped));
    }
    List<Pod> pods =
        pod.workload().pods().stream()
            .filter(other -> other.isStaying() && other.account().equals(from))
            .toList();
    Resources moving = state.devices().chargeOnMoving(pods, target.account());
    for (Account at = target.account(); at != null && !at.contains(from); at = at.parent()) {
      Queue queue = queues.of(at);
      Resources used = at.planned().max(at.presentOrCleared());
      if (!queue.aboveMaximum(used.plus(moving), moving).isEmpty()) {
        return queue.describeMaximum(used, moving);
      }
    }
    String asGuests = obstacleToGuests(pods, target.account());
    if (asGuests != null) {
      return asGuests;
    }
    String tooLong =
        RuntimeRules.obstacleToMove(
            pods, queues.timeLimitOf(target.account(), state.policy()), timers.now());
    if (tooLong != null) {
      return tooLong;
    }
    Queue entered = queues.of(target.account());
    if (entered.options().pins(pod.options().evictable())
        && !entered.entitles(moving, entered.guarantee().minus(target.account().planned()))) {
      return "it would not be evictable in queue %s, whose guarantee has less than %s left"
          .formatted(entered.name(), moving);
    }
    Refusal limit =
        pod.hasUnit()
            ? new UnitLimits(state, queues, pod.unit(), target.account()).refusalOfMove(pods)
            : null;
    return limit == null ? null : limit.detail();
  }

  /** Guests also come under the new queue's maximums in the partitions where they run. */
  private @Nullable String obstacleToGuests(List<Pod> pods, Account target) {
    for (Queue host : queues.everywhere(target.name())) {
      List<Pod> there =
          pods.stream()
              .filter(pod -> pod.isGuest() && pod.isIn(host.account().partition()))
              .toList();
      for (Queue at = host;
          at != null && !there.isEmpty() && !there.get(0).countsIn(at.account());
          at = at.parent()) {
        Resources moving = Unit.requestsOf(there);
        Resources used = at.account().planned().max(at.account().presentOrCleared());
        if (!at.aboveMaximum(used.plus(moving), moving).isEmpty()) {
          return at.describeMaximum(used, moving);
        }
      }
    }
    return null;
  }

  private static String labelOf(PodInfo pod) {
    return PodKeys.nameIn(pod, Keys.QUEUE);
  }

  private static PodInfo labelled(PodInfo pod, String queue) {
    return PodKeys.with(pod, Keys.QUEUE, queue.isEmpty() ? null : queue);
  }
}
