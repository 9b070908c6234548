package dev.berth.core.nodeholds;

import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** When held room is needed, and which of the pods that use it until then have overrun. */
public final class Backfill {
  /** A pod that ends on time needs a moment to say so. */
  private static final Duration TOLERANCE = Duration.ofSeconds(5);

  private final ClusterState state;
  private final Timers timers;

  public Backfill(ClusterState state, Timers timers) {
    this.state = state;
    this.timers = timers;
  }

  /**
   * Whether a pod with a declared end started when the holder was already starving. This rests on
   * facts, so that a restart loses nothing.
   */
  public boolean isBackfill(Pod pod, Unit holder) {
    Instant from = Starvation.starvesAt(holder, state.policy());
    NodeHold hold = state.nodeHolds().of(holder);
    if (hold != null && hold.since().isBefore(from)) {
      from = hold.since();
    }
    // Kubernetes keeps whole seconds.
    return !Lifetimes.startOf(pod, timers.now()).isBefore(from.truncatedTo(ChronoUnit.SECONDS));
  }

  /** Whether each of them ranks low enough to be evicted is for the victims' rules to say. */
  void findOverruns(NodeHold hold) {
    Set<Unit> overruns = new HashSet<>();
    for (Node node : hold.nodes()) {
      for (Pod pod : node.boundPods()) {
        if (pod.hasUnit() && isBackfill(pod, hold.holder()) && hasOverrun(pod)) {
          overruns.add(pod.unit());
        }
      }
    }
    hold.setOverruns(overruns);
  }

  /** If the pod has yet to outlive its declared runtime, a review follows when it does. */
  public boolean hasOverrun(Pod pod) {
    Instant end = state.lifetimes().promisedEndOf(pod, timers.now());
    if (end != null && end.plus(TOLERANCE).isAfter(timers.now())) {
      timers.reviewAt(end.plus(TOLERANCE));
      return false;
    }
    return end != null;
  }

  /** Works out when the last pod in the way of the holder's placement is expected to end. */
  void updateNeed(NodeHold hold, Draining draining, Map<Pod, Node> placement) {
    Map<Node, Resources> needs = new LinkedHashMap<>();
    placement.forEach((pod, node) -> needs.merge(node, pod.footprint(), Resources::plus));
    Instant before = hold.neededAt();
    Instant latest = Instant.EPOCH;
    for (Map.Entry<Node, Resources> need : needs.entrySet()) {
      Instant free = freeAt(need.getKey(), need.getValue(), hold, draining);
      if (free == null) {
        latest = null;
        break;
      }
      latest = free.isAfter(latest) ? free : latest;
    }
    hold.setNeededAt(latest);
    if (latest != null
        && latest.isAfter(timers.now())
        && (before == null || before.isBefore(latest))) {
      state.changes().freeRoom();
    }
  }

  private @Nullable Instant freeAt(Node node, Resources need, NodeHold hold, Draining draining) {
    List<Pod> firstToEndFirst =
        draining.podsThatEndOn(node).stream()
            .sorted(
                Comparator.comparing(this::endOf, Comparator.nullsLast(Comparator.naturalOrder())))
            .toList();
    Resources room = node.roomSoon();
    Instant free = Instant.EPOCH;
    for (Pod pod : firstToEndFirst) {
      if (!pod.footprint().overlaps(need.shortfallIn(room))) {
        continue;
      }
      Instant end = expectedEndOf(pod, hold);
      if (end == null) {
        return null;
      }
      room = room.plus(pod.footprint());
      free = end.isAfter(free) ? end : free;
    }
    return free;
  }

  private @Nullable Instant expectedEndOf(Pod pod, NodeHold hold) {
    Instant end = endOf(pod);
    if (end == null) {
      return null;
    }
    if (pod.unit().rank() < hold.holder().rank()
        || pod.unit().isEntitled()
        || !isBackfill(pod, hold.holder())) {
      // Nothing makes it leave, so once it is late its end is anybody's guess.
      return end.isAfter(timers.now()) ? end : null;
    }
    // Backfill starts a little after it is let in. That must not put the need off, pod by pod.
    Instant promised = hold.neededAt();
    return promised != null && promised.isBefore(end) ? promised : end;
  }

  private @Nullable Instant endOf(Pod pod) {
    return state.lifetimes().endOf(pod, timers.now());
  }
}
