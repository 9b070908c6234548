package dev.berth.core.maintenance;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.explain.Phrases;
import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns down room that would come free too late for its unit to end before a node's maintenance. A
 * search takes its unit to start at once, since only its result tells how long the wait will be.
 */
public final class LateRoom {
  /** For dry runs and marks before the wait, and for the bind after it. */
  private static final Duration LEEWAY = Duration.ofSeconds(10);

  private static final int MOST_SEARCHES = 4;

  /**
   * These say only that there is no room. Any other reason names what keeps it from other nodes.
   */
  private static final Set<Reason> PLAIN =
      EnumSet.of(Reason.NO_ROOM, Reason.POD_CONSTRAINTS, Reason.NEVER_EVICTS, Reason.EVICTION_OFF);

  private final ClusterState state;
  private final Timers timers;
  private final Exits exits;

  public LateRoom(ClusterState state, QueueTree queues, Timers timers) {
    this.state = state;
    this.timers = timers;
    exits = new Exits(state, queues);
  }

  /** What the search finds. It is repeated without the nodes for which that comes too late. */
  public @Nullable Clearance find(Ask ask, Function<Ask, @Nullable Clearance> search) {
    Clearance found = search.apply(ask);
    for (int searches = 1; found != null; searches++) {
      Instant start = startIfTooLate(found);
      if (start == null) {
        return found;
      }
      if (searches > MOST_SEARCHES) {
        return null;
      }
      Instant notBefore = searches == MOST_SEARCHES ? lastMaintenance() : start;
      found = search.apply(ask.in(ask.context().startingAt(notBefore)));
    }
    return null;
  }

  public boolean isTooLate(Clearance clearance) {
    return startIfTooLate(clearance) != null;
  }

  /** The verdict, with its true reason if the search would find room but for maintenance. */
  public Verdict explained(Verdict verdict, Ask ask, Function<Ask, @Nullable Clearance> search) {
    if (state.topology().maintainedNodes().isEmpty()
        || !(verdict instanceof Verdict.Refused refused)
        || !PLAIN.contains(refused.refusal().reason())) {
      return verdict;
    }
    Clearance otherwise = search.apply(ask.in(ask.context().ignoringMaintenance()));
    if (otherwise == null) {
      return verdict;
    }
    List<String> nodes =
        otherwise.nodes().values().stream()
            .distinct()
            .filter(node -> node.maintenanceAt() != null)
            .map(node -> node.name() + " at " + node.maintenanceAt())
            .toList();
    return nodes.isEmpty()
        ? verdict
        : new Verdict.Refused(
            new Refusal(Reason.NODE_MAINTENANCE, Phrases.listed(nodes)),
            Set.of(),
            otherwise.highestRank());
  }

  private @Nullable Instant startIfTooLate(Clearance clearance) {
    if (state.topology().maintainedNodes().isEmpty()
        || clearance.nodes().values().stream().allMatch(node -> node.maintenanceAt() == null)) {
      return null;
    }
    Instant free = freeAt(clearance);
    if (free == null) {
      return null;
    }
    Instant start = free.plus(LEEWAY);
    return clearance.nodes().entrySet().stream()
            .filter(seat -> seat.getValue().maintenanceAt() != null)
            .allMatch(seat -> state.maintenance().admits(seat.getKey(), seat.getValue(), start))
        ? null
        : start;
  }

  /** When its victims will be gone, and the leaving pods that it waits for. Null if it has none. */
  private @Nullable Instant freeAt(Clearance clearance) {
    Map<Node, Resources> needs = new LinkedHashMap<>();
    clearance.nodes().forEach((pod, node) -> needs.merge(node, pod.footprint(), Resources::plus));
    List<Pod> toEvict = new ArrayList<>(clearance.victimPods());
    Instant free = null;
    for (Map.Entry<Node, Resources> need : needs.entrySet()) {
      if (need.getValue().fitsIn(need.getKey().roomNow())) {
        continue;
      }
      for (Pod pod : need.getKey().boundPods()) {
        Instant deadline = pod.status().deletionDeadline();
        if (pod.isLeaving() && deadline == null) {
          toEvict.add(pod);
        } else if (pod.isLeaving() && deadline != null) {
          free = Exits.later(deadline, free == null ? timers.now() : free);
        }
      }
    }
    if (toEvict.isEmpty()) {
      return free;
    }
    Instant evicted = exits.ifEvicted(toEvict, timers.now());
    return free == null ? evicted : Exits.later(free, evicted);
  }

  private Instant lastMaintenance() {
    Instant last = timers.now();
    for (Node node : state.topology().maintainedNodes()) {
      Instant time = node.maintenanceAt();
      last = time == null ? last : Exits.later(last, time);
    }
    return last;
  }
}
