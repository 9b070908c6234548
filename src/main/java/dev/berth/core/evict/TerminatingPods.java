package dev.berth.core.evict;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.PodStatus;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Decides whether a terminating pod's room is worth waiting for, and whether its queue pays. */
public final class TerminatingPods implements Feature, PodObserver {
  /** A pod that is still there this long after its grace period is stuck. */
  private static final Duration OVERDUE = Duration.ofSeconds(30);

  private static final String UNREACHABLE = "node.kubernetes.io/unreachable";

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;

  // The terminating pods, each with the time of its timer.
  private final Map<Pod, Instant> nextLook = new LinkedHashMap<>();
  // The watch has yet to show their shorter grace periods.
  private final Set<Pod> hurried = new HashSet<>();
  // To count on these again would call off the evictions that were begun in their place.
  private final Set<Pod> refusedBefore = new HashSet<>();

  public TerminatingPods(ClusterState state, QueueTree queues, Timers timers, Outbox outbox) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.outbox = outbox;
  }

  /** Nodes change, and so does a pod's {@code maxGrace}, with the policy and its Queue. */
  public void reconsider() {
    List.copyOf(nextLook.keySet()).forEach(this::follow);
  }

  @Override
  public void beforeReview() {
    reconsider();
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    if (!Objects.equals(before.deletionDeadline(), pod.status().deletionDeadline())) {
      hurried.remove(pod);
      follow(pod);
    }
  }

  /** The managed pods that would take longer to stop than a victim may. */
  public List<Pod> slowPods() {
    return nextLook.keySet().stream()
        .filter(pod -> pod.info().managed() && pod.isBound() && isSlow(pod))
        .toList();
  }

  /** Caps the pod's grace period at {@code maxGrace}, counted from its deletion. */
  public void hurry(Pod pod) {
    if (hurried.add(pod)) {
      outbox.act(
          new Action.ShortenGrace(pod.ref(), queues.timesFor(pod, state.policy()).maxGrace()));
      follow(pod);
    }
  }

  public void unhurry(Pod pod) {
    if (hurried.remove(pod)) {
      if (pod.isEvictionRefused()) {
        refusedBefore.add(pod);
      }
      follow(pod);
    }
  }

  /** No kubelet will remove a pod from such a node. */
  public static boolean isOutOfReach(Node node) {
    return !node.isKnown()
        || !node.info().ready()
        || node.info().taints().stream().anyMatch(taint -> taint.key().equals(UNREACHABLE));
  }

  /**
   * Nobody should wait longer for a pod than an eviction of it would take. Outside Enforce mode the
   * victims are kube-scheduler's, with their own grace periods, for as long as their asker waits.
   */
  private Instant worthWaitingFrom(Pod pod) {
    return (!state.policy().enforces() && isAwaitedByItsAsker(pod))
            || (hurried.contains(pod) && !refusedBefore.contains(pod))
        ? Instant.MIN
        : requireNonNull(pod.status().deletionDeadline())
            .minus(queues.timesFor(pod, state.policy()).maxGrace())
            .minus(OVERDUE);
  }

  private static boolean isAwaitedByItsAsker(Pod pod) {
    Unit asker = pod.asker();
    return asker != null && asker.anyPod(each -> each.hold() != null);
  }

  private boolean isSlow(Pod pod) {
    return timers.now().isBefore(worthWaitingFrom(pod));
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
    Instant now = timers.now();
    Instant stuckAt = deadline.plus(OVERDUE);
    boolean lingering = isSlow(pod) || !now.isBefore(stuckAt);
    boolean outOfReach = isOutOfReach(node);
    boolean abandoned = outOfReach && !now.isBefore(deadline);
    if (lingering == pod.isLeaving() || abandoned != pod.isAbandoned()) {
      state.ledger().setLingering(pod, lingering);
      state.ledger().setAbandoned(pod, abandoned);
      state.changes().touch(node);
      state.changes().freeRoom();
    }
    Instant next =
        Stream.of(worthWaitingFrom(pod), outOfReach ? deadline : stuckAt, stuckAt)
            .filter(now::isBefore)
            .findFirst()
            .orElse(Instant.MAX);
    if (!next.equals(nextLook.put(pod, next)) && !next.equals(Instant.MAX)) {
      timers.at(next, () -> follow(pod));
    }
  }
}
