package dev.berth.core.book;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.devices.PodDevices;
import dev.berth.core.explain.Phrases;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.Arrivals;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.rules.TimeRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Invariant;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.view.HoldHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives and takes back holds, and knows which nodes a passed pod may yet land on. */
public final class Holds implements PodObserver {
  /** After this long a pod that filter passed is taken to have failed. */
  private static final Duration FLIGHT = Duration.ofSeconds(60);

  /** kube-scheduler waits up to ten minutes for a volume or a device before it binds. */
  private static final Duration SLOW_FLIGHT = Duration.ofMinutes(11);

  private record Flight(List<Node> nodes, Timers.Timer end) {}

  private final ClusterState state;
  private final TimeRule timeRule;
  private final Arrivals arrivals;
  private final Timers timers;
  private final Set<Unit> unpassed = new LinkedHashSet<>();
  private final Set<Unit> uncleared = new LinkedHashSet<>();
  private final Map<Pod, Flight> flights = new HashMap<>();
  private final Map<Node, Integer> mayLandOn = new HashMap<>();
  private final Map<Pod, Node> released = new HashMap<>();
  // Pods in flight whose unit was to be planned again. That is done if their bind fails.
  private final Set<Pod> recalled = new HashSet<>();
  private final Set<Pod> changed = new LinkedHashSet<>();
  private HoldHistory history = HoldHistory.EMPTY;

  public Holds(ClusterState state, TimeRule timeRule, Arrivals arrivals, Timers timers) {
    this.state = state;
    this.timeRule = timeRule;
    this.arrivals = arrivals;
    this.timers = timers;
  }

  void grant(Unit unit, Map<Pod, Node> nodes) {
    nodes.forEach(
        (pod, node) -> {
          set(pod, state.ledger().newHold(node));
          arrivals.noteHeld(pod, node);
          // A review takes holds back only to give most of them out again, which is no change.
          if (!released.remove(pod, node)) {
            state.changes().wantReview();
            history =
                history.and(
                    new HoldHistory.Given(
                        timers.now(), pod.ref(), pod.account().name(), node.name()));
          }
        });
    unpassed.add(unit);
    uncleared.add(unit);
  }

  public HoldHistory history() {
    return history;
  }

  /** Takes back the unit's holds, except those of pods that may be bound at any moment. */
  void release(Unit unit) {
    for (Pod pod : unit.pods()) {
      Hold hold = pod.hold();
      if (hold != null && hold.stage() != Hold.Stage.PASSED) {
        set(pod, null);
        released.putIfAbsent(pod, hold.node());
        state.changes().noteOpening();
      } else if (hold != null) {
        recalled.add(pod);
      }
    }
    unpassed.remove(unit);
    uncleared.remove(unit);
  }

  /** Whether a hold was taken back since the last pass ended, and not given again. */
  public boolean anyReleased() {
    return !released.isEmpty();
  }

  /** Returns what forgets the holds that are given and taken back from now on. */
  Runnable mark() {
    Map<Pod, Node> wasReleased = new HashMap<>(released);
    HoldHistory past = history;
    return () -> {
      released.clear();
      released.putAll(wasReleased);
      history = past;
    };
  }

  /** Ends a pass: room that was taken back and not given to the same pod is free. */
  public void settleReleases() {
    if (!released.isEmpty()) {
      released.clear();
      state.changes().freeRoom();
    }
  }

  public void advance(Pod pod, Hold.Stage stage) {
    Hold hold = requireNonNull(pod.hold());
    if (hold.stage() != stage) {
      state.ledger().setHold(pod, hold.at(stage));
      changed.add(pod);
    }
  }

  public void markCleared(Unit unit) {
    unit.podsWhere(pod -> pod.hold() != null && !pod.hasReached(Hold.Stage.CLEARED))
        .forEach(pod -> advance(pod, Hold.Stage.CLEARED));
    uncleared.remove(unit);
  }

  /** The unit must wait again, since pods are in room that was free. */
  public void markUncleared(Unit unit) {
    unit.podsWhere(pod -> pod.hasReached(Hold.Stage.CLEARED) && !pod.hasReached(Hold.Stage.PASSED))
        .forEach(pod -> advance(pod, Hold.Stage.ROOM_FREE));
    uncleared.add(unit);
  }

  /** For two pods that are alike, and may both start. */
  public void trade(Pod pod, Pod other) {
    Hold own = pod.hold();
    set(pod, other.hold());
    set(other, own);
  }

  /** Locks the pod's hold on the first of the nodes that filter passes. */
  public void pass(Pod pod, List<Node> nodes) {
    endFlight(pod);
    Invariant.require(
        pod.hasReached(Hold.Stage.CLEARED), "filter passes only a pod that may start", pod);
    Hold hold = requireNonNull(pod.hold());
    if (!hold.node().equals(nodes.get(0))) {
      set(pod, state.ledger().newHold(nodes.get(0)));
      state.changes().freeRoom();
    }
    advance(pod, Hold.Stage.PASSED);
    if (!pod.demand().needs().isEmpty()) {
      // Another hold may have waited for this pod to take its devices first.
      state.changes().touch(nodes.get(0));
    }
    if (!pod.unit()
        .anyPod(member -> member.hold() != null && !member.hasReached(Hold.Stage.PASSED))) {
      unpassed.remove(pod.unit());
    }
    Instant until = timers.now().plus(bindsSlowly(pod) ? SLOW_FLIGHT : FLIGHT);
    Flight flight = new Flight(nodes.subList(1, nodes.size()), timers.at(until, () -> unpass(pod)));
    flights.put(pod, flight);
    flight.nodes().forEach(node -> mayLandOn.merge(node, 1, Integer::sum));
  }

  public boolean bindsSlowly(Pod pod) {
    PodDevices devices = state.devices().of(pod);
    return (devices != null && devices.maySlowItsBind())
        || pod.constraints().claims().stream()
            .map(name -> state.claim(pod.ref().namespace(), name))
            .anyMatch(claim -> claim == null || claim.state() != ClaimInfo.State.BOUND);
  }

  /** The pod's bind has failed, so its hold is an ordinary one again. */
  public void unpass(Pod pod) {
    boolean wasRecalled = recalled.contains(pod);
    stoppedWaiting(pod);
    Hold hold = pod.hold();
    if (hold != null && hold.stage() == Hold.Stage.PASSED) {
      advance(pod, Hold.Stage.CLEARED);
      unpassed.add(pod.unit());
      state.changes().touch(hold.node());
      // It was not judged while it was in flight, and the cluster may have shrunk meanwhile.
      state.changes().changeSupply();
      state.changes().noteFailedBind(pod.unit());
      if (wasRecalled) {
        state.changes().touch(pod.unit());
      }
    }
  }

  /** The pod is no longer in flight. */
  @Override
  public void stoppedWaiting(Pod pod) {
    recalled.remove(pod);
    endFlight(pod);
  }

  private void endFlight(Pod pod) {
    Flight flight = flights.remove(pod);
    if (flight != null) {
      timers.cancel(flight.end());
      flight
          .nodes()
          .forEach(
              node ->
                  mayLandOn.computeIfPresent(node, (unused, pods) -> pods == 1 ? null : pods - 1));
    }
  }

  /** Whether a pod in flight, held elsewhere, could take room that the unit holds. */
  public boolean isUnderFlight(Unit unit) {
    return unit.anyPod(pod -> pod.hold() != null && mayLandOn.containsKey(pod.node()));
  }

  /** The same for the room that is kept for a moved pod's replacement. */
  public boolean isDestinationUnderFlight(Pod moved) {
    return moved.destination() != null && mayLandOn.containsKey(moved.destination());
  }

  public boolean isEarly(Unit unit) {
    return timeRule.tooEarly(unit) != null;
  }

  /** Why a unit that has its holds cannot start yet. */
  public Refusal refusalOf(Unit unit) {
    Refusal early = timeRule.tooEarly(unit);
    if (early != null) {
      return early;
    }
    List<Node> nodes =
        unit.waitingPods().stream().map(Pod::node).filter(Objects::nonNull).distinct().toList();
    return new Refusal(Reason.ROOM_ON_ITS_WAY, "on " + Phrases.listed(nodes));
  }

  /** The units with holds that a higher-ranked unit could take over. */
  public Collection<Unit> unpassed() {
    return unpassed;
  }

  /** The units with a pod that filter has let by, in no order. */
  public List<Unit> inFlight() {
    return flights.keySet().stream()
        .filter(pod -> pod.hasUnit() && pod.hasReached(Hold.Stage.PASSED))
        .map(Pod::unit)
        .distinct()
        .toList();
  }

  /** The units that have their holds and may not start yet. */
  public List<Unit> uncleared() {
    return List.copyOf(uncleared);
  }

  /** The pods whose hold has changed since the last call. */
  public List<Pod> takeChanged() {
    List<Pod> pods = List.copyOf(changed);
    pods.forEach(changed::remove);
    return pods;
  }

  private void set(Pod pod, @Nullable Hold hold) {
    Node before = pod.node();
    state.ledger().setHold(pod, hold);
    changed.add(pod);
    if (before != null) {
      state.changes().touch(before);
      state.topology().forgetIfUnused(before);
    }
    if (hold != null) {
      state.changes().touch(hold.node());
    }
  }
}
