package dev.berth.core.verbs;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Book;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.devices.PodDevices;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.FlakyNodes;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The filter and prioritize verbs. Every promise about who starts rests on filter. */
public final class Filter {
  /** kube-scheduler stops looking for nodes only once it has found this many. */
  private static final int SMALLEST_SAMPLE = 100;

  private static final int TOP_SCORE = 10;

  private final ClusterState state;
  private final QueueTree queues;
  private final Book book;
  private final Holds holds;
  private final Nominations nominations;
  private final BindFailures bindFailures;
  private int sampleStart;

  public Filter(
      ClusterState state,
      QueueTree queues,
      Book book,
      Holds holds,
      Nominations nominations,
      BindFailures bindFailures) {
    this.state = state;
    this.queues = queues;
    this.book = book;
    this.holds = holds;
    this.nominations = nominations;
    this.bindFailures = bindFailures;
  }

  /** {@code status} is the pod's as kube-scheduler knows it. */
  public FilterResult filter(Pod pod, PodStatus status, List<String> offered, boolean inPass) {
    FilterResult result = answer(pod, status, offered, inPass);
    if (result.passed().isEmpty()) {
      nominations.refused(pod, result.reason());
    }
    return result;
  }

  private FilterResult answer(Pod pod, PodStatus status, List<String> offered, boolean inPass) {
    String nominated = status.nominatedNode();
    Refusal refusal = book.refusalOf(pod);
    if (refusal != null) {
      if (pod.hold() == null && (nominated == null || !offered.equals(List.of(nominated)))) {
        nominations.offered(pod, offered);
      }
      return FilterResult.refuse(refusal.reason());
    }
    if (isAboveMaximum(pod.unit())) {
      state.changes().touch(pod.unit());
      return FilterResult.refuse(Reason.AT_MAXIMUM);
    }
    Pod partner = SpreadTurns.partnerOf(pod, offered, state.index());
    if (partner != null) {
      holds.trade(pod, partner);
    }
    Node held = requireNonNull(pod.node());
    PodDevices devices = state.devices().of(pod);
    if (devices != null && devices.wouldSpoilAHoldOn(held)) {
      return FilterResult.refuse(Reason.ROOM_ON_ITS_WAY);
    }
    List<Node> nodes = nodesToPass(pod, held, nominated, offered, inPass);
    if (!nodes.isEmpty()) {
      if (status.bindFailure() != PodStatus.BindFailure.NONE
          && !pod.hasReached(Hold.Stage.PASSED)) {
        // This changes the pod's condition, so that the watch will show the next failure as new.
        return FilterResult.refuse(Reason.BIND_FAILED);
      }
      bindFailures.passed(pod);
      holds.pass(pod, nodes);
      return new FilterResult(nodes.stream().map(Node::name).toList(), Reason.HELD_ELSEWHERE);
    }
    if (held.name().equals(nominated)
        || (!mayBeASample(pod, offered) && !offered.equals(Collections.singletonList(nominated)))) {
      nominations.turnedDown(pod, offered);
    }
    return FilterResult.refuse(Reason.HELD_ELSEWHERE);
  }

  /** Whether a nomination could yet bring a node that is not among these. */
  private boolean mayBeASample(Pod pod, List<String> offered) {
    return offered.size() >= SMALLEST_SAMPLE && !nominations.isNeverNominated(pod);
  }

  /** A maximum may have been lowered, or a running pod grown, since the unit was cleared. */
  private boolean isAboveMaximum(Unit unit) {
    List<Pod> pods = unit.waitingPods();
    return !unit.anyPod(pod -> pod.hasReached(Hold.Stage.PASSED))
        && (queues.blocking(unit.account(), Account::presentOrPassed, Unit.requestsOf(pods)) != null
            || queues.blocksGuests(pods, Account::presentOrPassed));
  }

  /** The best comes first. */
  private List<Node> nodesToPass(
      Pod pod, Node held, @Nullable String nominated, List<String> offered, boolean inPass) {
    boolean heldIsOffered = offered.contains(held.name());
    // kube-scheduler tries a nominated node alone, and then, if that is refused, all the others.
    boolean staleNomination =
        !heldIsOffered && offered.equals(Collections.singletonList(nominated));
    // Given one node, kube-scheduler scores none and skips prioritize, whose best would have won.
    boolean bestAlone = offered.size() >= SMALLEST_SAMPLE && !pod.constraints().hasWishes();
    if (pod.unit().isBoundToPlan()
        || pod.failsToBind()
        || staleNomination
        || (inPass && !pod.constraints().hasWishes())
        || (heldIsOffered && (bestAlone || offered.size() == 1))) {
      return heldIsOffered ? List.of(held) : List.of();
    }
    if (inPass) {
      return List.of();
    }
    Fit fit = new Fit(pod, state, FitContext.NOW);
    PodDevices devices = state.devices().of(pod);
    List<Node> usable =
        known(heldIsOffered ? sampleOf(offered) : offered).stream()
            .filter(
                node ->
                    node.equals(held)
                        || (fit.test(node)
                            && !holdsAPlan(node)
                            && (devices == null || !devices.wouldSpoilAHoldOn(node))))
            .toList();
    Node best =
        heldIsOffered ? held : NodeOrders.of(pod, state).first(Scope.of(usable), node -> true);
    boolean maybeOutsideSample =
        !heldIsOffered && mayBeASample(pod, offered) && !held.name().equals(nominated);
    if (best == null || (maybeOutsideSample && isWorthWaitingFor(pod, held, best))) {
      return List.of();
    }
    // Its bind may take minutes, and no gang could be planned on the other nodes meanwhile.
    // And where devices are shared, the next pod is planned by where this one goes.
    if (bestAlone || holds.bindsSlowly(pod) || (devices != null && devices.reachesBeyondNode())) {
      return List.of(best);
    }
    // kube-scheduler's own scores know nothing of flaky nodes, nor of closed ones.
    FlakyNodes flaky = state.flakyNodes();
    return Stream.concat(
            Stream.of(best),
            usable.stream()
                .filter(node -> node.info().schedulable())
                .filter(node -> !node.equals(best) && !flaky.contains(node)))
        .toList();
  }

  /**
   * kube-scheduler scores all nodes that pass, so they are no more than its own rotating sample.
   */
  private List<String> sampleOf(List<String> offered) {
    int nodes = state.topology().nodes().size();
    int size = Math.max(SMALLEST_SAMPLE, nodes * Math.max(5, 50 - nodes / 125) / 100);
    if (!nominations.expectsAllNodes() || offered.size() <= size) {
      return offered;
    }
    sampleStart = (sampleStart + size) % offered.size();
    return IntStream.range(sampleStart, sampleStart + size)
        .mapToObj(i -> offered.get(i % offered.size()))
        .toList();
  }

  /**
   * Two pods in flight could each fit beside such a hold, and together take its room. Who gets a
   * held node, or one that is due for maintenance, is for the planner alone to say.
   */
  private static boolean holdsAPlan(Node node) {
    return node.nodeHold() != null
        || node.maintenanceAt() != null
        || !node.keptForMoves().isEmpty()
        || node.heldPods().stream()
            .anyMatch(pod -> pod.unit().isBoundToPlan() || !pod.hasReached(Hold.Stage.CLEARED));
  }

  /** Whether to refuse the sample, so that kube-scheduler comes back with the nomination. */
  private boolean isWorthWaitingFor(Pod pod, Node held, Node bestOffered) {
    if (pod.constraints().hasWishes()) {
      return false;
    }
    Workload workload = pod.workload();
    boolean alone =
        workload.pods().size() == 1
            && workload.expectedPods() <= 1
            && !workload.key().isFromLabel();
    return NodeOrders.placementOf(pod, state.policy()) == Placement.PACK
        || state.flakyNodes().contains(bestOffered)
        || !pod.options().favored().isEmpty()
        || (!alone && !bestOffered.rack().equals(held.rack()));
  }

  public int[] prioritize(Pod pod, List<String> offered) {
    int[] scores = new int[offered.size()];
    if (pod.constraints().hasWishes() && !pod.unit().isBoundToPlan()) {
      return scores;
    }
    List<Node> order = new ArrayList<>(NodeOrders.of(pod, state).sort(Scope.of(known(offered))));
    Node held = pod.node();
    if (held != null && order.remove(held)) {
      order.add(0, held);
    }
    Map<String, Integer> byName = new HashMap<>(2 * order.size());
    for (int place = 0; place < order.size(); place++) {
      byName.put(
          order.get(place).name(),
          place == 0 ? TOP_SCORE : (TOP_SCORE - 1) - (place - 1) * TOP_SCORE / (order.size() - 1));
    }
    Arrays.setAll(scores, index -> byName.getOrDefault(offered.get(index), 0));
    return scores;
  }

  private Set<Node> known(List<String> names) {
    Set<Node> nodes = new LinkedHashSet<>(2 * names.size());
    for (String name : names) {
      Node node = state.topology().node(name);
      if (node != null && node.isKnown()) {
        nodes.add(node);
      }
    }
    return nodes;
  }
}
