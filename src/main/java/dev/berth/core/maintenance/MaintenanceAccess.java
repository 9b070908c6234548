package dev.berth.core.maintenance;

import static dev.berth.core.maintenance.Exits.MARGIN;
import static java.util.Objects.requireNonNull;

import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.reservations.Bookings;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.MaintenanceRule;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Lets onto a node only the pods that will have left it by its maintenance time. Each answer that
 * time will overturn sets a timer, so no hold and no place in the rank outlasts its grounds.
 */
public final class MaintenanceAccess implements MaintenanceRule, Feature {
  /** A gang's members are bound within this time of one another. */
  private static final Duration STARTING = Duration.ofMinutes(1);

  private final ClusterState state;
  private final Timers timers;
  private final Bookings bookings;
  private final Exits exits;
  private final NavigableSet<Instant> times = new TreeSet<>();
  // A search must get the same answers from its start to its end.
  private Instant now = Instant.EPOCH;
  private Duration longestWaitForRoom = Duration.ZERO;
  private Timers.@Nullable Timer nextClosing;
  private boolean hasClosed;

  public MaintenanceAccess(ClusterState state, QueueTree queues, Timers timers, Bookings bookings) {
    this.state = state;
    this.timers = timers;
    this.bookings = bookings;
    exits = new Exits(state, queues);
  }

  @Override
  public void absorb(News news) {
    if (news.nodes()) {
      times.clear();
      state.topology().maintainedNodes().stream()
          .map(Node::maintenanceAt)
          .filter(Objects::nonNull)
          .forEach(times::add);
    }
    if (times.isEmpty()) {
      return;
    }
    now = timers.now();
    if (hasClosed || news.nodes() || news.queues() || news.reviewDue()) {
      hasClosed = false;
      longestWaitForRoom = exits.longestEviction().plus(MARGIN.multipliedBy(2));
      state.topology().maintainedNodes().stream()
          .filter(node -> node.maintenanceAt() != null && hasALateHold(node))
          .forEach(state.changes()::touch);
    }
  }

  private boolean hasALateHold(Node node) {
    return node.heldPods().stream().anyMatch(pod -> !admits(pod, node, now));
  }

  @Override
  public boolean admits(Pod pod, Node node, Instant notBefore) {
    Instant time = requireNonNull(node.maintenanceAt());
    Instant needed = neededUntil(pod, notBefore);
    if (needed != null && !needed.isAfter(time)) {
      noteClosing(pod, time);
      return true;
    }
    return NodeAgents.isDaemonOn(pod, node) || completesAGang(pod, node);
  }

  /** A gang that has begun to start is completed, or it would be left in part. */
  private boolean completesAGang(Pod pod, Node node) {
    return node.equals(pod.node())
        && pod.hasReached(Hold.Stage.CLEARED)
        && pod.unit()
            .anyPod(
                member ->
                    member.hasReached(Hold.Stage.PASSED)
                        || (member.isBound() && now.isBefore(member.boundAt().plus(STARTING))));
  }

  /** Pods are alike if they end before the same nodes close, however long they wait for room. */
  @Override
  public @Nullable Object likenessOf(Pod pod) {
    Instant needed = times.isEmpty() ? null : neededUntil(pod, now);
    Instant first = needed == null ? null : times.ceiling(needed);
    if (needed == null || first == null) {
      return null;
    }
    noteClosing(pod, first);
    return needed.plus(longestWaitForRoom).isAfter(first) ? List.of(first, needed) : first;
  }

  /** The earliest maintenance time that would do for the pod. Null if none would. */
  private @Nullable Instant neededUntil(Pod pod, Instant notBefore) {
    Instant start = startOf(pod, notBefore);
    if (pod.ref().isStandIn()) {
      // A window may end just as the maintenance begins.
      return exits.byItself(pod, Objects.requireNonNullElse(bookings.openingFor(pod), start));
    }
    Instant exit = exits.byItself(pod, start);
    return exit == null ? null : Exits.later(exit, start).plus(MARGIN);
  }

  private Instant startOf(Pod pod, Instant notBefore) {
    Instant opening = bookings.openingFor(pod);
    Instant start = Exits.later(now, notBefore);
    return opening == null ? start : Exits.later(start, opening);
  }

  /** Sets the timer for the last moment at which a pod that fits now could start. */
  private void noteClosing(Pod pod, Instant time) {
    Instant needed = neededUntil(pod, now);
    if (needed == null || pod.isBound() || pod.ref().isStandIn()) {
      return;
    }
    Instant last = time.minus(MARGIN);
    // A Job's deadline stays where it is, however late the pod starts.
    if (requireNonNull(neededUntil(pod, last)).isAfter(time)) {
      last = startOf(pod, now).plus(Duration.between(needed, time));
    }
    Instant closing = last.plusMillis(1);
    if (nextClosing == null || closing.isBefore(nextClosing.at())) {
      if (nextClosing != null) {
        timers.cancel(nextClosing);
      }
      nextClosing = timers.at(closing, this::close);
    }
  }

  private void close() {
    nextClosing = null;
    hasClosed = true;
    state.changes().changeSupply();
  }
}
