package dev.berth.core.allocate;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.evict.TerminatingPods;
import dev.berth.core.explain.Obstructions;
import dev.berth.core.explain.Phrases;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Caps the grace period of a pod that its own user deleted, as it would be capped for a victim,
 * when a unit that could have evicted such a pod needs its room.
 */
public final class SlowExits {

  private final ClusterState state;
  private final QueueTree queues;
  private final FreeRoom freeRoom;
  private final UnitPlanner planner;
  private final TerminatingPods departures;

  public SlowExits(
      ClusterState state,
      QueueTree queues,
      FreeRoom freeRoom,
      UnitPlanner planner,
      TerminatingPods departures) {
    this.state = state;
    this.queues = queues;
    this.freeRoom = freeRoom;
    this.planner = planner;
    this.departures = departures;
  }

  /** Returns whether it hurried any pod, which it does to end a wait or to spare running pods. */
  boolean shortenFor(Unit unit, List<Pod> pods, Verdict verdict) {
    if (!state.policy().enforces()
        || (verdict instanceof Verdict.Placed placed && placed.clearance().victims().isEmpty())) {
      return false;
    }
    List<Pod> slow =
        departures.slowPods().stream()
            .filter(pod -> !pod.isEvictionRefused() && mayHurry(unit, pod))
            .toList();
    if (slow.isEmpty() || !planner.mayEvict(unit)) {
      return false;
    }
    Supplier<@Nullable Map<Pod, Node>> search =
        verdict instanceof Verdict.Placed
            ? () -> freeRoom.find(unit, pods)
            : () -> placement(unit, pods);
    Map<Pod, Node> nodes = without(slow, search);
    if (nodes == null) {
      return false;
    }
    List<Pod> onItsNodes = slow.stream().filter(pod -> nodes.containsValue(pod.node())).toList();
    List<Pod> needed = new ArrayList<>(without(onItsNodes, search) != null ? onItsNodes : slow);
    for (Pod pod : List.copyOf(needed)) {
      needed.remove(pod);
      if (without(needed, search) == null) {
        needed.add(pod);
      }
    }
    needed.forEach(departures::hurry);
    return !needed.isEmpty();
  }

  /**
   * The verdict, with its true reason if a pod that could not be hurried is all that is in the way.
   */
  Verdict explained(Unit unit, List<Pod> pods, Verdict verdict) {
    if (!(verdict instanceof Verdict.Refused)
        || departures.slowPods().stream().noneMatch(Pod::isEvictionRefused)) {
      return verdict;
    }
    List<Pod> slow = departures.slowPods().stream().filter(pod -> mayHurry(unit, pod)).toList();
    Map<Pod, Node> nodes =
        planner.mayEvict(unit) ? without(slow, () -> placement(unit, pods)) : null;
    List<Pod> refused =
        slow.stream()
            .filter(
                pod -> pod.isEvictionRefused() && nodes != null && nodes.containsValue(pod.node()))
            .toList();
    return refused.isEmpty()
        ? verdict
        : new Verdict.Refused(
            new Refusal(
                Reason.EVICTION_REFUSED,
                Phrases.byQueue(refused),
                Obstructions.refusedPods(refused)),
            Set.of(),
            unit.rank());
  }

  private @Nullable Map<Pod, Node> placement(Unit unit, List<Pod> pods) {
    return planner.planAtHome(unit, pods, Set.of()) instanceof Verdict.Placed placed
        ? placed.clearance().nodes()
        : null;
  }

  private @Nullable Map<Pod, Node> without(
      List<Pod> pods, Supplier<@Nullable Map<Pod, Node>> search) {
    try (Trial trial = state.ledger().trial()) {
      pods.forEach(trial::hurry);
      return search.get();
    }
  }

  /** A terminating pod has no rank, so its queue's use decides, and inside a queue its priority. */
  private boolean mayHurry(Unit asker, Pod pod) {
    Account own = asker.account();
    Account other = pod.account();

    if (TerminatingPods.isOutOfReach(requireNonNull(pod.node()))) {
      return true;
    }
    if (!own.partition().equals(other.partition())) {
      return pod.isIn(own.partition()) && pod.isGuest();
    }
    if (own.equals(other)) {
      return pod.priority() < asker.priority();
    }
    Resources request = Unit.requestsOf(asker.unplacedPods());
    double least =
        asker.isEntitled()
            ? 0
            : Math.max(0, queues.of(own).excess(own.usage().plus(request), request));
    for (Account level = other; level != null && !level.contains(own); level = level.parent()) {
      if (queues.of(level).excess(level.staying(), pod.requests())
          <= (level.equals(other) ? least : 0)) {
        return false;
      }
    }
    return true;
  }
}
