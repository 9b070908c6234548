package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.Account;
import dev.berth.core.state.Assignment;
import dev.berth.core.state.Pod;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows running pods from one queue to another. A pod whose move is refused is planned with the
 * label that it had before, which {@link Keys#REFUSED_MOVE} keeps for the next leader. That label
 * is checked for access like any other, so forging the annotation opens no queue.
 */
final class Moves {
  private static final String TO = ">";

  private final World world;
  private final Reporter reporter;

  Moves(World world, Reporter reporter) {
    this.world = world;
    this.reporter = reporter;
  }

  /** The pod as it is to be planned. */
  PodInfo checked(PodInfo seen, @Nullable Pod known) {
    String note = seen.annotations().get(Keys.REFUSED_MOVE);
    PodInfo info = note == null ? seen : withoutNote(seen);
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
    if (move.equals(note) || !info.status().isLive()) {
      return labelled(info, current);
    }
    world.state().regroup();
    String obstacle = obstacleTo(world.state().assignmentOf(info), known);
    if (obstacle == null) {
      clear(known, note);
      return info;
    }
    reporter.warn(
        known,
        Reason.MOVE_REFUSED,
        "It stays in queue %s: %s".formatted(known.account().name(), obstacle));
    world.outbox().act(new Action.NoteRefusedMove(info.ref(), move));
    return labelled(info, current);
  }

  /** Another scheduler's queue name moves a pod too, and only our label can hold it back. */
  private boolean leadsElsewhere(PodInfo info, Pod known) {
    PodInfo before = known.info();
    return before.managed()
        && !(info.labels().equals(before.labels())
            && info.annotations().equals(before.annotations()))
        && !world
            .state()
            .assignmentOf(info)
            .account()
            .equals(world.state().assignmentOf(before).account());
  }

  private void clear(Pod pod, @Nullable String note) {
    if (note != null) {
      world.outbox().act(new Action.NoteRefusedMove(pod.ref(), null));
    }
  }

  /** Pods are relabelled one by one, so each is judged with the rest of its workload. */
  private @Nullable String obstacleTo(Assignment target, Pod pod) {
    if (target.problem() != null) {
      return target.problem().reason().summary() + " (" + target.problem().detail() + ")";
    }
    Account from = pod.account();
    if (target.account().equals(from)) {
      return null;
    }
    Account stopped = Stops.stoppedAt(target.account(), world.queues());
    if (stopped != null) {
      return "queue %s is stopped".formatted(stopped.name());
    }
    Resources moving =
        pod.workload().pods().stream()
            .filter(other -> other.isStaying() && other.account().equals(from))
            .map(Pod::requests)
            .reduce(Resources.NONE, Resources::plus);
    for (Account at = target.account(); at != null && !at.contains(from); at = at.parent()) {
      Queue queue = world.queues().of(at);
      Resources used = at.planned().max(at.presentOrCleared());
      if (!queue.aboveMaximum(used.plus(moving), moving).isEmpty()) {
        return queue.describeMaximum(used, moving);
      }
    }
    Refusal limit =
        pod.hasUnit()
            ? new QueueGates(world, pod.unit(), target.account()).refusalOfMove(moving)
            : null;
    return limit == null ? null : limit.detail();
  }

  private static String labelOf(PodInfo pod) {
    return pod.labels().getOrDefault(Keys.QUEUE, "");
  }

  private static PodInfo labelled(PodInfo pod, String queue) {
    Map<String, String> labels = new HashMap<>(pod.labels());
    labels.compute(Keys.QUEUE, (key, asked) -> queue.isEmpty() ? null : queue);
    return with(pod, labels, pod.annotations());
  }

  private static PodInfo withoutNote(PodInfo pod) {
    Map<String, String> annotations = new HashMap<>(pod.annotations());
    annotations.remove(Keys.REFUSED_MOVE);
    return with(pod, pod.labels(), annotations);
  }

  private static PodInfo with(
      PodInfo pod, Map<String, String> labels, Map<String, String> annotations) {
    return new PodInfo(
        pod.ref(),
        pod.managed(),
        pod.createdAt(),
        labels,
        annotations,
        pod.owner(),
        pod.spec(),
        pod.status());
  }
}
