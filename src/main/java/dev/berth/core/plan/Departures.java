package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Decides whether a terminating pod's room is worth waiting for, and whether its queue pays. */
final class Departures {
  /** A pod that is still there this long after its grace period is stuck. */
  private static final Duration OVERDUE = Duration.ofSeconds(30);

  private static final String UNREACHABLE = "node.kubernetes.io/unreachable";

  private final World world;
  // The terminating pods, each with the time of its timer.
  private final Map<Pod, Instant> nextLook = new LinkedHashMap<>();
  // The watch has yet to show their shorter grace periods.
  private final Set<Pod> hurried = new HashSet<>();
  // To count on these again would call off the evictions that were begun in their place.
  private final Set<Pod> refusedBefore = new HashSet<>();

  Departures(World world) {
    this.world = world;
  }

  /** Nodes change, and so does a pod's {@code maxGrace}, with the policy and its Queue. */
  void reconsider() {
    List.copyOf(nextLook.keySet()).forEach(this::follow);
  }

  /** Call it when the pod's deadline is first seen, or changes. */
  void seen(Pod pod) {
    hurried.remove(pod);
    follow(pod);
  }

  /** The managed pods that would take longer to stop than a victim may. */
  List<Pod> slowPods() {
    return nextLook.keySet().stream()
        .filter(pod -> pod.info().managed() && pod.isBound() && isSlow(pod))
        .toList();
  }

  /** Caps the pod's grace period at {@code maxGrace}, counted from its deletion. */
  void hurry(Pod pod) {
    if (hurried.add(pod)) {
      world.outbox().act(new Action.ShortenGrace(pod.ref(), world.timesFor(pod).maxGrace()));
      follow(pod);
    }
  }

  void unhurry(Pod pod) {
    if (hurried.remove(pod)) {
      if (pod.isEvictionRefused()) {
        refusedBefore.add(pod);
      }
      follow(pod);
    }
  }

  /** No kubelet will remove a pod from such a node. */
  static boolean isOutOfReach(Node node) {
    return !node.isKnown()
        || !node.info().ready()
        || node.info().taints().stream().anyMatch(taint -> taint.key().equals(UNREACHABLE));
  }

  /**
   * Nobody should wait longer for a pod than an eviction of it would take. Outside Enforce mode the
   * victims are kube-scheduler's, with their own grace periods, for as long as their asker waits.
   */
  private Instant worthWaitingFrom(Pod pod) {
    return (!world.enforces() && isAwaitedByItsAsker(pod))
            || (hurried.contains(pod) && !refusedBefore.contains(pod))
        ? Instant.MIN
        : requireNonNull(pod.status().deletionDeadline())
            .minus(world.timesFor(pod).maxGrace())
            .minus(OVERDUE);
  }

  private static boolean isAwaitedByItsAsker(Pod pod) {
    Unit asker = pod.asker();
    return asker != null && asker.anyPod(each -> each.hold() != null);
  }

  private boolean isSlow(Pod pod) {
    return world.now().isBefore(worthWaitingFrom(pod));
  }

  private void follow(Pod pod) {
    Instant deadline = pod.status().deletionDeadline();
    Node node = pod.node();
    if (deadline == null || node == null) {
      nextLook.remove(pod);
      hurried.remove(pod);
      refusedBefore.remove(pod);
      return;
    }
    Instant now = world.now();
    Instant stuckAt = deadline.plus(OVERDUE);
    boolean lingering = isSlow(pod) || !now.isBefore(stuckAt);
    boolean outOfReach = isOutOfReach(node);
    boolean abandoned = outOfReach && !now.isBefore(deadline);
    if (lingering == pod.isLeaving() || abandoned != pod.isAbandoned()) {
      world.ledger().setLingering(pod, lingering);
      world.ledger().setAbandoned(pod, abandoned);
      world.changes().touch(node);
      world.changes().freeRoom();
    }
    Instant next =
        Stream.of(worthWaitingFrom(pod), outOfReach ? deadline : stuckAt, stuckAt)
            .filter(now::isBefore)
            .findFirst()
            .orElse(Instant.MAX);
    if (!next.equals(nextLook.put(pod, next)) && !next.equals(Instant.MAX)) {
      world.timers().at(next, () -> follow(pod));
    }
  }
}
