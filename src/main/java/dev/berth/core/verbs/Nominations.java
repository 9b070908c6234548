package dev.berth.core.verbs;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.decision.Reason;
import dev.berth.core.devices.PodDevices;
import dev.berth.core.gates.Gates;
import dev.berth.core.model.PodStatus;
import dev.berth.core.pacing.Pace;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Points kube-scheduler at each pod's held node, wakes the pod until it is passed, and notices when
 * kube-scheduler will not have that node.
 */
public final class Nominations implements PodObserver {
  /** kube-scheduler's cache may lag, so a refusal counts only once it has lasted this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Silence may be a long queue in kube-scheduler, so it takes much longer to count. */
  private static final Duration PATIENCE_WITH_SILENCE = Duration.ofMinutes(2);

  /**
   * Neither a detach nor a write wakes a pod that lacked an attachment for an ephemeral volume.
   * kube-scheduler tries it again only after five minutes.
   */
  private static final Duration PATIENCE_WITH_EPHEMERAL_VOLUME = Duration.ofMinutes(6);

  private static final Pace AFTER_REFUSAL = new Pace(Duration.ofMillis(50), Duration.ofSeconds(2));
  private static final Pace AFTER_SILENCE = new Pace(Duration.ofSeconds(1), Duration.ofSeconds(30));

  // kube-scheduler has the nomination, and most likely a backlog that more writes would lengthen.
  private static final Pace ONCE_SHOWN = new Pace(Duration.ofSeconds(10), Duration.ofSeconds(30));

  /** The dealings with kube-scheduler over one node, or over none. */
  private static final class Attempt {
    private final @Nullable String node;
    private final Instant startedAt;
    private Instant timerAt = Instant.MIN;
    private boolean refusedSinceWrite;
    private @Nullable Instant firstTurnedDown;
    private Set<String> offered = Set.of();
    // How many pods of its workload were unbound when it was last turned down.
    private int unbound;

    Attempt(@Nullable String node, Instant now) {
      this.node = node;
      startedAt = now;
    }
  }

  /**
   * On fewer nodes it also saves the call of prioritize, and on more a search costs more than it.
   */
  private static final int FEWEST_NODES_TO_SEARCH = 100;

  private static final int MOST_NODES_TO_SEARCH = 2_000;

  private final ClusterState state;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final Holds holds;
  private final Gates gates;
  private final RejectedNodes rejectedNodes;
  private final Map<Pod, Attempt> attempts = new HashMap<>();
  private final PendingWrites<Pod, Action> writes;
  private final UnschedulablePods refusedPods = new UnschedulablePods();
  private final Set<Pod> toSync = new LinkedHashSet<>();
  private boolean offeredAllNodes;

  public Nominations(
      ClusterState state,
      Timers timers,
      Outbox outbox,
      Book book,
      Holds holds,
      Gates gates,
      RejectedNodes rejectedNodes) {
    this.state = state;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.holds = holds;
    this.gates = gates;
    this.rejectedNodes = rejectedNodes;
    writes = new PendingWrites<>(timers, AFTER_SILENCE, outbox::act, this::syncAt);
  }

  public void expectAllNodes() {
    offeredAllNodes = true;
  }

  boolean expectsAllNodes() {
    return offeredAllNodes;
  }

  /** Nominees skew a hard spread, so its pods go without where every node is offered anyway. */
  boolean isNeverNominated(Pod pod) {
    return SpreadTurns.applyTo(pod)
        && (offeredAllNodes || state.topology().nodes().size() < FEWEST_NODES_TO_SEARCH);
  }

  @Override
  public void seenWaiting(Pod pod, PodStatus before) {
    PodStatus after = pod.status();
    refusedPods.seen(pod, before);

    Attempt attempt = attempts.get(pod);
    if (attempt != null && attempt.node != null) {
      if (attempt.node.equals(before.nominatedNode()) && after.nominatedNode() == null) {
        turnedDown(pod, null);
      }
      attempt.refusedSinceWrite |= after.unschedulable() && !before.unschedulable();
    }
    toSync.add(pod);
  }

  /** Filter has refused the pod, so it sleeps until it is woken. */
  void refused(Pod pod, Reason reason) {
    refusedPods.add(pod, reason);
    Attempt attempt = attempts.get(pod);
    if (attempt != null) {
      attempt.refusedSinceWrite = true;
    }
    toSync.add(pod);
  }

  /** The unit waits for another reason than before. */
  public void reasonChanged(Unit unit) {
    unit.unplacedPods().stream().filter(refusedPods::contains).forEach(toSync::add);
  }

  /** kube-scheduler looked at the pod's held node and would not have it. */
  void turnedDown(Pod pod, @Nullable List<String> offered) {
    Attempt attempt = attempts.get(pod);
    if (attempt == null || attempt.node == null || !isStarting(pod)) {
      return;
    }
    attempt.refusedSinceWrite = true;
    attempt.offered = offered == null ? attempt.offered : Set.copyOf(offered);
    // Under a hard spread, a node may have to wait until pods are bound in other domains.
    boolean awaitsItsTurn =
        SpreadTurns.applyTo(pod) && pod.workload().waitingPods() < attempt.unbound;
    attempt.unbound = pod.workload().waitingPods();
    attempt.firstTurnedDown =
        awaitsItsTurn || isBesideAnEarlyNomination(pod) || awaitsASharedClaim(pod)
            ? null
            : Objects.requireNonNullElse(attempt.firstTurnedDown, timers.now());
    toSync.add(pod);
  }

  /**
   * kube-scheduler counts a pod that it has nominated beside the victims that are still leaving.
   */
  private static boolean isBesideAnEarlyNomination(Pod pod) {
    Node node = requireNonNull(pod.node());
    return node.heldPods().stream()
        .anyMatch(
            other ->
                !other.hasReached(Hold.Stage.ROOM_FREE)
                    && node.name().equals(other.status().nominatedNode()));
  }

  /** kube-scheduler offers nodes for a pod that has no hold. */
  void offered(Pod pod, List<String> nodes) {
    Set<String> only = pod.onlyNodes();
    if (only != null && !only.containsAll(nodes)) {
      pod.limitTo(Set.copyOf(nodes));
      state.changes().touch(pod.unit());
    }
  }

  /** kube-scheduler took the pod's node, so nothing so far counts as turning it down. */
  void startAfresh(Pod pod) {
    attempts.remove(pod);
    writes.forget(pod);
  }

  @Override
  public void stoppedWaiting(Pod pod) {
    startAfresh(pod);
    rejectedNodes.forget(pod);

    refusedPods.remove(pod);
    toSync.remove(pod);
  }

  public boolean hasWork() {
    return !toSync.isEmpty();
  }

  public void sync() {
    toSync.addAll(holds.takeChanged());
    for (Pod pod : List.copyOf(toSync)) {
      toSync.remove(pod);
      if (pod.isWaiting()
          && pod.isConfirmed()
          && !pod.ref().isStandIn()
          && !pod.hasReached(Hold.Stage.PASSED)) {
        sync(pod);
        gates.liftIfStarting(pod);
        if (pod.hold() == null && refusedPods.correct(pod, book.refusalOf(pod.unit()).reason())) {
          outbox.act(new Action.Nominate(pod.ref(), null, true));
        }
      }
    }
  }

  private void sync(Pod pod) {
    Node held = pod.node();
    String node = held != null && isStarting(pod) ? held.name() : null;
    Attempt attempt = attempts.get(pod);
    if (attempt == null && comesByItself(pod)) {
      return;
    }
    boolean moved = attempt != null && !Objects.equals(attempt.node, node);
    if (attempt == null || moved) {
      attempt = new Attempt(node, timers.now());
      attempts.put(pod, attempt);
      writes.forget(pod);
    }
    if (node != null && hasRunOutOfPatience(pod, attempt)) {
      giveUp(pod, attempt);
    } else if (node != null) {
      write(
          pod,
          attempt,
          mayBeNominated(pod) ? node : null,
          refusedPods.contains(pod) || pod.status().unschedulable(),
          moved);
    } else if (held == null
        || !held.name().equals(pod.status().nominatedNode())
        || !mayHavePreempted(pod)
        // It was to be cleared, and that write may have been lost.
        || writes.last(pod) != null) {
      write(pod, attempt, null, false, moved);
    }
  }

  /** Any other early nomination is left over, and would take the room of pods that may start. */
  private boolean mayHavePreempted(Pod pod) {
    return !state.policy().enforces() || pod.unit().eviction() == Eviction.Stage.BEGUN;
  }

  private boolean mayBeNominated(Pod pod) {
    // A nomination would hide the other nodes from the scores that the pod's wishes need.
    if (pod.constraints().hasWishes() && !pod.unit().isBoundToPlan()) {
      return false;
    }
    return !SpreadTurns.applyTo(pod)
        || (!isNeverNominated(pod) && SpreadTurns.isFirstOnItsNode(pod));
  }

  /**
   * Whether kube-scheduler will offer the held node with no nomination. That saves a write, and the
   * walk over all its waiting pods that it makes when a nominated pod is bound.
   */
  private boolean comesByItself(Pod pod) {
    int nodes = state.topology().nodes().size();
    return offeredAllNodes
        && nodes >= FEWEST_NODES_TO_SEARCH
        && nodes <= MOST_NODES_TO_SEARCH
        && pod.status().nominatedNode() == null
        && !pod.status().unschedulable()
        && !refusedPods.contains(pod);
  }

  private static boolean isStarting(Pod pod) {
    return pod.hasReached(Hold.Stage.CLEARED) && !pod.hasReached(Hold.Stage.PASSED);
  }

  private boolean awaitsASharedClaim(Pod pod) {
    PodDevices devices = state.devices().of(pod);
    return devices != null && devices.awaitsAnotherPod();
  }

  private boolean hasRunOutOfPatience(Pod pod, Attempt attempt) {
    PendingWrites.Sent<Action> last = writes.last(pod);
    if (last == null) {
      return false;
    }
    boolean refusalLasts =
        attempt.firstTurnedDown != null
            && attempt.refusedSinceWrite
            && !last.at().isBefore(attempt.firstTurnedDown.plus(PATIENCE));
    return refusalLasts
        || (pod.status().unschedulable()
            && !awaitsASharedClaim(pod)
            && last.count() > 1
            && timers.now().isAfter(attempt.startedAt.plus(patienceWithSilence(pod))));
  }

  private Duration patienceWithSilence(Pod pod) {
    return !pod.constraints().mounts().ephemeral().isEmpty() && state.volumes().isLimited(pod)
        ? PATIENCE_WITH_EPHEMERAL_VOLUME
        : PATIENCE_WITH_SILENCE;
  }

  /** {@code force} is for when an earlier write may still be on its way. */
  private void write(Pod pod, Attempt attempt, @Nullable String node, boolean wake, boolean force) {
    if (!wake && !force && Objects.equals(node, pod.status().nominatedNode())) {
      return;
    }
    Pace unanswered =
        node != null && node.equals(pod.status().nominatedNode()) ? ONCE_SHOWN : AFTER_SILENCE;
    if (writes.sendAtPace(
        pod,
        new Action.Nominate(pod.ref(), node, wake),
        attempt.refusedSinceWrite ? AFTER_REFUSAL : unanswered)) {
      attempt.refusedSinceWrite = false;
    }
  }

  private void syncAt(Pod pod, Instant time) {
    Attempt attempt = requireNonNull(attempts.get(pod));
    if (!attempt.timerAt.isAfter(timers.now()) || time.isBefore(attempt.timerAt)) {
      attempt.timerAt = time;
      timers.at(time, () -> toSync.add(pod));
    }
  }

  private void giveUp(Pod pod, Attempt attempt) {
    Unit unit = pod.unit();
    unit.workload().noteTurnedDown();
    outbox.holdLost(HoldLoss.TURNED_DOWN);
    book.replan(unit);
    book.forgetEviction(unit);
    rejectedNodes.begin(pod, requireNonNull(attempt.node), attempt.offered);
  }
}
