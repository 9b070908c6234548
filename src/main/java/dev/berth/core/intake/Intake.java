package dev.berth.core.intake;

import dev.berth.core.action.Outbox;
import dev.berth.core.allocate.HoldKeeper;
import dev.berth.core.book.Book;
import dev.berth.core.book.Unconfirmed;
import dev.berth.core.limits.StoppedQueues;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Terms;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes pods in, from the watch and from verbs, and tells the observers. */
public final class Intake {
  /** A pod that only a verb has shown is dropped if the watch has not shown it by then. */
  private static final Duration UNCONFIRMED = Duration.ofSeconds(30);

  private static final int REMOVED_KEPT = 10_000;

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final Unconfirmed unconfirmed;
  private final Reporter reporter;
  private final StoppedQueues stops;
  private final HoldKeeper keeper;
  private final Moves moves;
  private final LatePins pins;
  private final List<PodObserver> observers;
  // kube-scheduler's cache can be behind ours, and a late verb must not bring a pod back.
  private final Set<String> removed = new LinkedHashSet<>();

  public Intake(
      ClusterState state,
      QueueTree queues,
      Ranking ranking,
      Timers timers,
      Outbox outbox,
      Book book,
      Unconfirmed unconfirmed,
      Reporter reporter,
      StoppedQueues stops,
      HoldKeeper keeper,
      List<PodObserver> observers) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.unconfirmed = unconfirmed;
    this.reporter = reporter;
    this.stops = stops;
    this.keeper = keeper;
    this.observers = observers;
    moves = new Moves(state, queues, timers, outbox, reporter);
    pins = new LatePins(state, queues, ranking, outbox, reporter);
  }

  public void put(PodInfo seen) {
    Pod known = state.pod(seen.ref().uid());
    PodInfo pinned = pins.checked(EitherPlaceNotes.checked(seen, known, outbox), known);
    PodInfo landed = moves.asLanded(pinned, known);
    if (landed != null) {
      take(landed, known);
    }
    take(moves.checked(pinned, known), known);
    moves.noteIfHeldBack(pinned);
  }

  /** A new queue name on an owner or a PodGroup is a move for the pods that run. */
  public void put(ControllerInfo controller) {
    WorkloadKey key =
        new WorkloadKey(controller.namespace(), controller.kind(), controller.name(), "");
    Terms before = state.workloads().termsOf(key);
    List<Pod> moving =
        before == null || Objects.equals(before.queue(), controller.terms().queue())
            ? List.of()
            : state.index().inNamespace(key.namespace()).stream()
                .filter(
                    pod ->
                        pod.hasUnit() && pod.isBound() && pod.membership().sources().contains(key))
                .filter(moves::followsOwner)
                .toList();
    moving.forEach(pod -> state.putPod(moves.anchored(pod.info()), true));
    state.putController(controller);
    moving.forEach(pod -> take(moves.checkedAfterOwner(pod), pod));
  }

  /** kube-scheduler is trying the pod again, so its last bind has failed. */
  public void retried(Pod pod) {
    moves.forget(pod);
  }

  private void take(PodInfo info, @Nullable Pod known) {
    Workload draining =
        known != null && (!known.isBound() || !info.status().isLive())
            ? drainingOf(known, info)
            : null;
    PodStatus before = known == null ? PodStatus.NEW : known.status();
    PodOptions optionsBefore = known == null || !known.isConfirmed() ? null : known.options();
    Unit waitedIn = known != null && known.isWaiting() ? known.unit() : null;
    Pod pod = state.putPod(info, true);
    judgeAgain(draining);
    unconfirmed.remove(pod);
    observers.forEach(observer -> observer.seen(pod, before));
    if (before.node() == null && pod.isBound()) {
      pod.noteBound(timers.now());
    }
    // A running pod that is new to Berth was warned when it started.
    if (info.managed() && pod.isLive() && (optionsBefore != null || !pod.isBound())) {
      reporter.warnOfAnnotations(pod, optionsBefore);
    }

    if (info.managed() && info.status().node() == null && pod.isLive()) {
      observers.forEach(observer -> observer.seenWaiting(pod, before));
    } else if (waitedIn != null) {
      stoppedWaiting(pod, waitedIn);
    } else if (!info.managed() && before.node() == null) {
      noteIntruder(pod);
    }
  }

  private void stoppedWaiting(Pod pod, Unit unit) {
    if (pod.isBound()) {
      reporter.placed(pod, unit);
    }
    forget(pod);
    if (!unit.anyPod(Pod::isWaiting)) {
      book.retire(unit);
      reporter.forget(unit);
    }
  }

  /** Evicting again and again for room that another scheduler keeps taking helps nobody. */
  private void noteIntruder(Pod intruder) {
    Node node = intruder.node();
    if (node == null || node.heldPods().isEmpty()) {
      return;
    }
    keeper.noteIntruderOn(node);
    for (Pod pod : node.heldPods()) {
      if (pod.hasUnit()
          && pod.unit().eviction() == Eviction.Stage.BEGUN
          && !pod.footprint().fitsIn(node.roomSoon().plus(pod.footprint()))) {
        book.backOff(pod.workload());
      }
    }
  }

  public void remove(PodRef ref) {
    removed.add(ref.uid());
    if (removed.size() > REMOVED_KEPT) {
      removed.remove(removed.iterator().next());
    }
    Pod pod = state.pod(ref.uid());
    if (pod != null) {
      drop(pod);
    }
  }

  /** The pod's workload, if the pod has or had a node and its queue is stopped. */
  private @Nullable Workload drainingOf(Pod pod, PodInfo info) {
    return info.managed()
            && info.status().node() != null
            && (pod.hasUnit() || pod.isBound())
            && StoppedQueues.stoppedAt(pod.account(), queues) != null
        ? pod.workload()
        : null;
  }

  /** In a stopped queue, whether a pod may start depends on the rest of its workload. */
  private void judgeAgain(@Nullable Workload draining) {
    if (draining != null) {
      stops.recall(draining);
      state.changes().changeSupply();
    }
  }

  private void drop(Pod pod) {
    Workload draining = drainingOf(pod, pod.info());
    forget(pod);
    moves.forgetGone(pod);
    observers.forEach(observer -> observer.gone(pod));
    unconfirmed.remove(pod);
    state.removePod(pod);
    judgeAgain(draining);
  }

  private void forget(Pod pod) {
    moves.forget(pod);
    observers.forEach(observer -> observer.stoppedWaiting(pod));
  }

  /**
   * Takes in a pod that a verb has shown before the watch did, unless it must wait for the watch.
   */
  public @Nullable Pod putUnconfirmed(PodInfo info) {
    // A gang is ranked as one, so a member that may not exist must not complete it.
    if (removed.contains(info.ref().uid())
        || !unconfirmed.takesMore()
        || state.membershipOf(info).size() != null) {
      return null;
    }
    Pod pod = state.putPod(info.withStatus(PodStatus.NEW), false);
    unconfirmed.add(pod);
    timers.after(UNCONFIRMED, () -> disown(pod));
    return pod;
  }

  /** Drops a pod that is taken not to exist, unless the watch has shown it meanwhile. */
  public void disown(Pod pod) {
    if (unconfirmed.contains(pod)) {
      unconfirmed.distrust();
      drop(pod);
    }
  }
}
