package dev.berth.core.verbs;

import static java.util.Objects.requireNonNull;

import dev.berth.core.allocate.UnitPlanner;
import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.evict.Evictor;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The preempt verb: kube-scheduler proposes victims by priority, and the plan has the last word.
 */
public final class Preemption {
  /** How long victims that kube-scheduler was left to delete count as leaving before they do. */
  private static final Duration TAKEN_ON_TRUST = Duration.ofSeconds(10);

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final Timers timers;
  private final Book book;
  private final Evictions evictions;
  private final UnitPlanner planner;
  private final Evictor evictor;
  private final Nominations nominations;

  // kube-scheduler tries one pod at a time, so its preempt call follows that pod's filter call.
  private @Nullable Pod lastFiltered;

  public Preemption(
      ClusterState state,
      QueueTree queues,
      Ranking ranking,
      Timers timers,
      Book book,
      Evictions evictions,
      UnitPlanner planner,
      Evictor evictor,
      Nominations nominations) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.timers = timers;
    this.book = book;
    this.evictions = evictions;
    this.planner = planner;
    this.evictor = evictor;
    this.nominations = nominations;
  }

  public void noteFiltered(Pod pod) {
    lastFiltered = pod;
  }

  /** For an asker that Berth does not manage: the node with the lowest-ranked victims. */
  public List<NodeVictims> steer(List<NodeVictims> proposed, boolean inPass) {
    return byHarm(proposed, inPass).limit(1).toList();
  }

  public List<NodeVictims> answer(
      Pod pod, @Nullable String nominated, List<NodeVictims> proposed, boolean inPass) {
    boolean hadNodes = pod.equals(lastFiltered);
    lastFiltered = null;
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      // kube-scheduler may not have seen yet that its first victims have gone.
      boolean roomWasMade = pod.unit().eviction() == Eviction.Stage.BEGUN;
      if (requireNonNull(pod.node()).name().equals(nominated)) {
        nominations.turnedDown(pod, null);
      }
      // With nodes to offer, kube-scheduler alone would have preempted nobody.
      return state.policy().enforces() || roomWasMade || hadNodes
          ? List.of()
          : steer(proposed, inPass);
    }
    return state.policy().enforces()
        ? plannedVictims(pod)
        : allowIfOnlyRoomIsLacking(pod, proposed, inPass);
  }

  /** kube-scheduler deletes without asking a budget and with the pod's own grace period. */
  private List<NodeVictims> plannedVictims(Pod asker) {
    Node node = asker.node();
    List<Pod> victims = evictions.begunVictimsOf(asker.unit());
    boolean swappable =
        node != null
            && !victims.isEmpty()
            && victims.stream()
                .allMatch(
                    victim ->
                        node.equals(victim.node())
                            && !victim.isTerminating()
                            && !evictor.mayBeRefused(victim)
                            && victim
                                    .info()
                                    .spec()
                                    .gracePeriod()
                                    .compareTo(queues.timesFor(victim, state.policy()).maxGrace())
                                <= 0);
    if (node == null || !swappable) {
      return List.of();
    }
    List<String> uids =
        victims.stream()
            .sorted(Comparator.comparingInt((Pod pod) -> pod.info().spec().priority()).reversed())
            .map(pod -> pod.ref().uid())
            .toList();
    return List.of(new NodeVictims(node.name(), uids, 0));
  }

  /**
   * Outside Enforce mode stock preemption goes on. The asker is given the hold, since otherwise a
   * higher-ranked pod would take the room and kube-scheduler would preempt again.
   */
  private List<NodeVictims> allowIfOnlyRoomIsLacking(
      Pod pod, List<NodeVictims> proposed, boolean inPass) {
    Unit unit = pod.unit();

    if (inPass
        || pod.hold() != null
        || pod.failsToBind()
        || unit.leftOut() != null
        || unit.unplacedPods().size() > 1
        || planner.barred(unit) != null) {
      return List.of();
    }
    Optional<NodeVictims> chosen =
        byHarm(proposed, inPass).filter(option -> wouldPass(pod, option)).findFirst();
    chosen.ifPresent(
        option -> {
          List<Pod> victims = stayingVictims(option);
          book.holdAfterPreemption(
              pod, requireNonNull(state.topology().node(option.node())), victims);
          timers.after(
              TAKEN_ON_TRUST,
              () ->
                  victims.forEach(
                      victim -> {
                        if (victim.isStaying()) {
                          evictor.spare(victim);
                        } else {
                          state.budgets().refund(victim);
                        }
                      }));
        });
    return chosen.stream().toList();
  }

  private boolean wouldPass(Pod pod, NodeVictims option) {
    Node node = state.topology().node(option.node());
    List<Pod> stayingVictims = stayingVictims(option);
    try (Trial trial = state.ledger().trial()) {
      stayingVictims.forEach(victim -> trial.condemn(victim, pod.unit()));
      return node != null
          && couldStartAfter(stayingVictims, pod, node)
          && Within.scopesFor(pod, state.topology()).stream()
              .anyMatch(scope -> scope.nodes().contains(node))
          && new Fit(pod, state, FitContext.SOON).test(node)
          && queues.blocking(pod.account(), Account::planned, pod.requests()) == null;
    }
  }

  /** kube-scheduler gives its victims no notice, and their own grace periods. */
  private boolean couldStartAfter(List<Pod> victims, Pod pod, Node node) {
    return node.maintenanceAt() == null
        || victims.stream()
            .map(victim -> timers.now().plus(victim.info().spec().gracePeriod()))
            .allMatch(gone -> state.maintenance().admits(pod, node, gone));
  }

  private List<Pod> stayingVictims(NodeVictims option) {
    return option.podUids().stream()
        .distinct()
        .map(state::pod)
        .filter(pod -> pod != null && pod.isStaying() && !pod.isVictim())
        .toList();
  }

  private Stream<NodeVictims> byHarm(List<NodeVictims> proposed, boolean inPass) {
    if (!inPass && !ranking.isCostly()) {
      ranking.refresh(() -> {});
    }
    List<NodeVictims> withVictims =
        proposed.stream().filter(option -> !option.podUids().isEmpty()).toList();
    return (withVictims.isEmpty() ? proposed : withVictims)
        .stream()
            .sorted(
                Comparator.comparingLong(NodeVictims::budgetViolations)
                    .thenComparing(Comparator.comparingInt(this::highestRank).reversed())
                    .thenComparingInt(this::highestPriority)
                    .thenComparingInt(option -> option.podUids().size())
                    .thenComparing(NodeVictims::node));
  }

  private int highestRank(NodeVictims option) {
    return stayingVictims(option).stream()
        .filter(Pod::hasUnit)
        .mapToInt(pod -> pod.unit().rank())
        .min()
        .orElse(Unit.UNRANKED);
  }

  private int highestPriority(NodeVictims option) {
    return stayingVictims(option).stream()
        .mapToInt(pod -> pod.info().spec().priority())
        .max()
        .orElse(Integer.MIN_VALUE);
  }
}
