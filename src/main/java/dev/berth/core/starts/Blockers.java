package dev.berth.core.starts;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Shortage;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.plan.Lookup;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what keeps a pod that still waits when the play is over: mostly a pod that never ends. */
final class Blockers {
  private static final int MOST_PEERS_TRIED = 200;

  private static final Set<Reason> OF_A_LIMIT =
      Set.of(
          Reason.AT_MAXIMUM,
          Reason.LIMIT_HELD,
          Reason.RUNNING_LIMIT,
          Reason.TOO_MANY_WORKLOADS,
          Reason.USER_LIMIT,
          Reason.NOT_ENTITLED,
          Reason.DRIVER_SHARE);

  /** Like units get one answer. */
  private record Question(Map<Shape, Integer> shapes, Account account, Reason reason) {}

  /** {@code share} is how much of what is lacking the pod has, from 0 to 1. */
  private record Suspect(Pod pod, double share) {
    static final Comparator<Suspect> LIKELIEST_FIRST =
        Comparator.comparing((Suspect it) -> !it.pod().info().managed())
            .thenComparingDouble(it -> -it.share())
            .thenComparing(Suspect::pod, Pod.BY_AGE);

    static Suspect of(Pod pod, Resources lacking) {
      return new Suspect(
          pod,
          lacking.names().stream()
              .mapToDouble(
                  name -> Math.min(1, pod.footprint().get(name) / (double) lacking.get(name)))
              .average()
              .orElse(0));
    }
  }

  private final Lookup lookup;
  private final ClusterState state;
  private final PodEnds ends;
  private final Instant now;
  private final Map<Unit, Expectation> byUnit = new HashMap<>();
  private final Map<Question, Expectation> byQuestion = new HashMap<>();

  Blockers(Lookup lookup, PodEnds ends, Instant now) {
    this.lookup = lookup;
    this.ends = ends;
    this.now = now;
    state = lookup.state();
    state.regroup();
  }

  /** Null for a pod that does not wait. */
  @Nullable Expectation of(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    if (pod == null || !pod.isWaiting()) {
      return null;
    }
    Unit gang = pod.unit().gangAbove();
    return byUnit.computeIfAbsent(
        gang != null && gang.anyPod(Pod::isWaiting) ? gang : pod.unit(), this::of);
  }

  private Expectation of(Unit unit) {
    Reason reason = reasonOf(unit);
    return byQuestion.computeIfAbsent(
        new Question(Shape.count(unit.waitingPods(), state.index()), unit.account(), reason),
        unused ->
            inTheWayOf(unit, reason)
                .map(pod -> new Expectation(null, ends.partyOf(pod.info()), wordsFor(pod)))
                .orElseGet(
                    () ->
                        Expectation.unknown(
                            "It would still wait in %d days, because %s."
                                .formatted(StartForecast.HORIZON.toDays(), reason.summary()))));
  }

  private Reason reasonOf(Unit unit) {
    Reason reason = lookup.reasonOf(unit.waitingPods().get(0).ref());
    return reason == null ? Reason.PLANNING : reason;
  }

  private Optional<Pod> inTheWayOf(Unit unit, Reason reason) {
    if (OF_A_LIMIT.contains(reason)) {
      return likeliest(underTheLimitOf(unit, reason));
    }
    if (reason == Reason.POD_CONSTRAINTS) {
      return peerOf(unit.waitingPods().get(0));
    }
    if (reason == Reason.ROOM_ON_ITS_WAY) {
      return unit.waitingPods().stream()
          .flatMap(pod -> Stream.ofNullable(pod.node()))
          .flatMap(node -> node.boundPods().stream())
          .filter(Pod::isTerminating)
          .min(Pod.BY_AGE);
    }
    Shortage shortage = Shortage.of(reason);
    if (shortage != Shortage.ROOM && shortage != Shortage.KEPT_ROOM) {
      return Optional.empty();
    }
    // Nodes that are held for another come free when that one starts.
    Stream<Unit> holders = state.nodeHolds().against(unit).stream().map(NodeHold::holder);
    return likeliest(
        (reason == Reason.NODES_HELD ? holders : Stream.of(unit)).flatMap(this::onTheNodesOf));
  }

  private Optional<Pod> likeliest(Stream<Suspect> suspects) {
    return suspects
        .filter(suspect -> suspect.share() > 0 && neverEnds(suspect.pod()))
        .min(Suspect.LIKELIEST_FIRST)
        .map(Suspect::pod);
  }

  private Stream<Suspect> onTheNodesOf(Unit unit) {
    return Shape.group(unit.waitingPods(), state.index()).values().stream()
        .flatMap(like -> suitableNodes(like.get(0)).flatMap(node -> on(node, like)));
  }

  private static Stream<Suspect> on(Node node, List<Pod> like) {
    Resources each = like.get(0).footprint();
    int copies = Math.max(1, each.copiesIn(node.roomWhenEmpty(), like.size()));
    Resources lacking = each.times(copies).shortfallIn(node.roomNow());
    return node.boundPods().stream().map(other -> Suspect.of(other, lacking));
  }

  private Stream<Node> suitableNodes(Pod pod) {
    return state.topology().nodes().stream().filter(new Fit(pod, state, FitContext.NOW)::suits);
  }

  /** A limit on a count is eased by any of the queue's pods, and so by their slots. */
  private Stream<Suspect> underTheLimitOf(Unit unit, Reason reason) {
    Resources request = Unit.requestsOf(unit.waitingPods());
    Queue full = lookup.queues().blocking(unit.account(), Account::planned, request);
    Account scope = full == null ? unit.account() : full.account();
    Resources lacking =
        full != null
            ? full.aboveMaximum(scope.planned().plus(request), request)
            : reason == Reason.RUNNING_LIMIT || reason == Reason.TOO_MANY_WORKLOADS
                ? Resources.of(Resources.PODS, 1)
                : request;
    // A user is a namespace, or a service account in one.
    String user = reason == Reason.USER_LIMIT ? unit.workloadKey().namespace() : null;
    return state.pods().stream()
        .filter(pod -> pod.isBound() && pod.countsIn(scope))
        .filter(pod -> user == null || user.equals(pod.ref().namespace()))
        .filter(pod -> reason != Reason.DRIVER_SHARE || pod.isDriver())
        .map(pod -> Suspect.of(pod, lacking));
  }

  /** Room is not what it lacks, so a pod is named only if it would fit once that one had gone. */
  private Optional<Pod> peerOf(Pod pod) {
    List<Pod> peers =
        suitableNodes(pod)
            .filter(node -> pod.footprint().fitsIn(node.roomNow()))
            .flatMap(node -> node.boundPods().stream())
            .filter(other -> other.hasUnit() && !other.isVictim() && neverEnds(other))
            .sorted(Pod.BY_AGE)
            .limit(MOST_PEERS_TRIED)
            .toList();
    return peers.stream().filter(peer -> fitsInPlaceOf(pod, peer)).findFirst();
  }

  private boolean fitsInPlaceOf(Pod pod, Pod peer) {
    Node node = peer.node();
    try (Trial trial = state.ledger().trial()) {
      trial.condemn(peer, null);
      return node != null && new Fit(pod, state, FitContext.SOON).test(node);
    }
  }

  /** False for one whose end lies beyond the horizon. */
  private boolean neverEnds(Pod pod) {
    if (pod.isPlaceholder() || pod.ref().isStandIn()) {
      return false;
    }
    Instant end = pod.isTerminating() ? pod.status().deletionDeadline() : declaredEndOf(pod);
    return end == null || !end.isAfter(now) || ends.isLeftRunning(pod.ref());
  }

  private @Nullable Instant declaredEndOf(Pod pod) {
    return pod.hasUnit() ? state.lifetimes().endOf(pod, now) : null;
  }

  private String wordsFor(Pod pod) {
    String which;
    if (pod.isTerminating()) {
      which = "is still terminating after its grace period";
    } else if (!pod.info().managed()) {
      which = "Berth does not manage";
    } else if (ends.isLeftRunning(pod.ref())) {
      which = "is followed by more pods than Berth looks at";
    } else {
      which = declaredEndOf(pod) == null ? "declares no end" : "is past its declared end";
    }
    return "It waits for %s, which " + which + ".";
  }
}
