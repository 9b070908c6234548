package dev.berth.simulator.promises;

import dev.berth.core.action.Action;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Watcher;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows edits to running pods that the planner may refuse. It leaves each pod in the facts as it
 * is to be planned, and judges each move that the planner accepts.
 */
final class Edits implements Watcher {
  private final Facts facts;
  private final Set<String> abandoned;
  private final Charges charges;
  private @Nullable PodInfo before;
  private @Nullable PodInfo seen;
  private String chargedBefore = "";

  Edits(Facts facts, Set<String> abandoned, Charges charges) {
    this.charges = charges;
    this.abandoned = abandoned;
    this.facts = facts;
  }

  /** To be called before the facts have the pod. */
  @Override
  public void putPod(PodInfo pod) {
    before = facts.pod(pod.ref().uid());
    seen = pod.managed() ? pod : null;
    chargedBefore =
        before == null || before.labels().equals(pod.labels())
            ? ""
            : new Shares(facts, abandoned, charges).queueOf(before);
  }

  /** {@code answer} is what the planner did on hearing of the edit. */
  void settle(List<Action> answer) {
    if (seen == null) {
      return;
    }
    PodInfo pod = charges.asCharged(seen);
    seen = null;
    for (Action action : answer) {
      if (action instanceof Action.Note note && note.pod().equals(pod.ref())) {
        pod = pod.withAnnotation(note.key(), note.note());
      }
    }
    if (pod.annotations().containsKey(Keys.STAYS_EVICTABLE)) {
      pod = pod.withAnnotation(Keys.EVICTABLE, "true");
    }
    if (pod.status().node() != null) {
      pod = pod.withLabel(Keys.QUEUE, labelInForce(pod));
    }
    facts.putPod(pod.withAnnotation(Keys.REFUSED_MOVE, null));
    if (before != null && Pods.isOnNode(before) && Pods.isLive(pod)) {
      checkMove(pod);
    }
  }

  private @Nullable String labelInForce(PodInfo pod) {
    if (before != null && Pods.isOnNode(before) && !Pods.isLive(pod)) {
      return before.labels().get(Keys.QUEUE);
    }
    return labelByItsNote(pod);
  }

  static @Nullable String labelByItsNote(PodInfo pod) {
    String[] refused = pod.annotations().getOrDefault(Keys.REFUSED_MOVE, "").split(">", -1);
    if (refused.length == 2 && refused[1].equals(pod.labels().getOrDefault(Keys.QUEUE, ""))) {
      return refused[0].isEmpty() ? null : refused[0];
    }
    return pod.labels().get(Keys.QUEUE);
  }

  private void checkMove(PodInfo to) {
    if (chargedBefore.isEmpty()) {
      return;
    }
    Shares shares = new Shares(facts, abandoned, charges);
    List<String> left = shares.lineage().of(chargedBefore);
    List<Seat> seats =
        facts.pods().stream().filter(Pods::isOnNode).filter(Pods::isLive).map(Seat::of).toList();
    for (String entered : shares.lineage().of(shares.queueOf(to))) {
      QueueSpec spec = facts.queue(entered);
      Promise.MAXIMUM_HOLDS.require(
          left.contains(entered)
              || !shares.isAboveOwnMaximum(entered, seats, Charges.keptBy(facts, List.of(to))),
          () -> "%s moves, and takes queue %s past its maximum".formatted(to.ref(), entered));
      Promise.WHERE_TO_PLACE.require(
          left.contains(entered) || spec == null || spec.state() != QueueState.STOPPED,
          () -> "%s moves into the stopped queue %s".formatted(to.ref(), entered));
    }
  }
}
