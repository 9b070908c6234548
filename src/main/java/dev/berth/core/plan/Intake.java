package dev.berth.core.plan;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Terms;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.PodOptions;
import dev.berth.core.state.Unit;
import dev.berth.core.state.Workload;
import dev.berth.core.state.WorkloadKey;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes pods in, from the watch and from verbs, and tells each bookkeeper what concerns it. */
final class Intake {
  /** A pod that only a verb has shown is dropped if the watch has not shown it by then. */
  private static final Duration UNCONFIRMED = Duration.ofSeconds(30);

  private static final int REMOVED_KEPT = 10_000;

  private final World world;
  private final Parts parts;
  private final Unconfirmed unconfirmed;
  private final Moves moves;
  private final LatePins pins;
  // kube-scheduler's cache can be behind ours, and a late verb must not bring a pod back.
  private final Set<String> removed = new LinkedHashSet<>();

  Intake(World world, Parts parts) {
    moves = new Moves(world, parts.reporter());
    pins = new LatePins(world, parts.reporter());
    this.world = world;
    this.parts = parts;
    unconfirmed = parts.unconfirmed();
  }

  void put(PodInfo seen) {
    Pod known = world.state().pod(seen.ref().uid());
    PodInfo pinned = pins.checked(EitherPlaceNotes.checked(seen, known, world.outbox()), known);
    PodInfo landed = moves.asLanded(pinned, known);
    if (landed != null) {
      take(landed, known);
    }
    take(moves.checked(pinned, known), known);
  }

  /** A new queue name on an owner or a PodGroup is a move for the pods that run. */
  void put(ControllerInfo controller) {
    WorkloadKey key =
        new WorkloadKey(controller.namespace(), controller.kind(), controller.name(), "");
    Terms before = world.state().workloads().termsOf(key);
    List<Pod> moving =
        before == null || Objects.equals(before.queue(), controller.terms().queue())
            ? List.of()
            : world.state().index().inNamespace(key.namespace()).stream()
                .filter(
                    pod ->
                        pod.hasUnit() && pod.isBound() && pod.membership().sources().contains(key))
                .filter(moves::followsOwner)
                .toList();
    moving.forEach(pod -> world.state().putPod(moves.anchored(pod.info()), true));
    world.state().putController(controller);
    moving.forEach(pod -> take(moves.checkedAfterOwner(pod), pod));
  }

  /** kube-scheduler is trying the pod again, so its last bind has failed. */
  void retried(Pod pod) {
    moves.forget(pod);
    parts.bindFailures().failed(pod);
  }

  private void take(PodInfo info, @Nullable Pod known) {
    Workload draining =
        known != null && (!known.isBound() || !info.status().isLive())
            ? drainingOf(known, info)
            : null;
    PodStatus before = known == null ? PodStatus.NEW : known.status();
    PodOptions optionsBefore = known == null || !known.isConfirmed() ? null : known.options();
    Unit waitedIn = known != null && known.isWaiting() ? known.unit() : null;
    Pod pod = world.state().putPod(info, true);
    judgeAgain(draining);
    unconfirmed.remove(pod);
    parts.marks().seen(pod);
    parts.tracking().seen(pod);
    if (before.node() == null && pod.isBound()) {
      pod.noteBound(world.now());
    }
    // A running pod that is new to Berth was warned when it started.
    if (info.managed() && pod.isLive() && (optionsBefore != null || !pod.isBound())) {
      parts.reporter().warnOfAnnotations(pod, optionsBefore);
    }
    if (!Objects.equals(before.deletionDeadline(), info.status().deletionDeadline())) {
      parts.departures().seen(pod);
    }
    if (info.managed() && info.status().node() == null && pod.isLive()) {
      parts.nominations().seen(pod, before);
      parts.bindFailures().seen(pod, before);
    } else if (waitedIn != null) {
      stoppedWaiting(pod, waitedIn);
    } else if (!info.managed() && before.node() == null) {
      noteIntruder(pod);
    }
  }

  private void stoppedWaiting(Pod pod, Unit unit) {
    if (pod.isBound()) {
      parts.reporter().placed(pod, unit);
    }
    forget(pod);
    if (!unit.anyPod(Pod::isWaiting)) {
      parts.retire(unit);
    }
  }

  /** Evicting again and again for room that another scheduler keeps taking helps nobody. */
  private void noteIntruder(Pod intruder) {
    Node node = intruder.node();
    if (node == null || node.heldPods().isEmpty()) {
      return;
    }
    parts.keeper().noteIntruderOn(node);
    for (Pod pod : node.heldPods()) {
      if (pod.hasUnit()
          && pod.unit().eviction() == Unit.Eviction.BEGUN
          && !pod.footprint().fitsIn(node.roomSoon().plus(pod.footprint()))) {
        world.backOff(pod.workload());
      }
    }
  }

  void remove(PodRef ref) {
    removed.add(ref.uid());
    if (removed.size() > REMOVED_KEPT) {
      removed.remove(removed.iterator().next());
    }
    Pod pod = world.state().pod(ref.uid());
    if (pod != null) {
      drop(pod);
    }
  }

  /** The pod's workload, if the pod has or had a node and its queue is stopped. */
  private @Nullable Workload drainingOf(Pod pod, PodInfo info) {
    return info.managed()
            && info.status().node() != null
            && (pod.hasUnit() || pod.isBound())
            && Stops.stoppedAt(pod.account(), world.queues()) != null
        ? pod.workload()
        : null;
  }

  /** In a stopped queue, whether a pod may start depends on the rest of its workload. */
  private void judgeAgain(@Nullable Workload draining) {
    if (draining != null) {
      new Stops(world.queues()).recall(draining, world.changes());
      world.changes().changeSupply();
    }
  }

  private void drop(Pod pod) {
    Workload draining = drainingOf(pod, pod.info());
    forget(pod);
    moves.forgetGone(pod);
    parts.tracking().forget(pod);
    parts.refusals().forget(pod);
    parts.evictor().forget(pod);
    unconfirmed.remove(pod);
    world.state().removePod(pod);
    judgeAgain(draining);
  }

  private void forget(Pod pod) {
    moves.forget(pod);
    parts.holds().land(pod);
    parts.bindFailures().forget(pod);
    parts.nominations().forget(pod);
    parts.reporter().forget(pod);
  }

  /**
   * Takes in a pod that a verb has shown before the watch did, unless it must wait for the watch.
   */
  @Nullable Pod putUnconfirmed(PodInfo info) {
    // A gang is ranked as one, so a member that may not exist must not complete it.
    if (removed.contains(info.ref().uid())
        || !unconfirmed.takesMore()
        || parts.evictions().anyRipe()
        || world.state().membershipOf(info).size() != null) {
      return null;
    }
    Pod pod = world.state().putPod(info.withStatus(PodStatus.NEW), false);
    unconfirmed.add(pod);
    world.after(UNCONFIRMED, () -> disown(pod));
    return pod;
  }

  /** Drops a pod that is taken not to exist, unless the watch has shown it meanwhile. */
  void disown(Pod pod) {
    if (unconfirmed.contains(pod)) {
      unconfirmed.distrust();
      drop(pod);
    }
  }
}
