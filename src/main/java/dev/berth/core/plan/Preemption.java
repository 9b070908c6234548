package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.placement.Fit;
import dev.berth.core.placement.Horizon;
import dev.berth.core.placement.Within;
import dev.berth.core.state.Account;
import dev.berth.core.state.Hold;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Trial;
import dev.berth.core.state.Unit;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The preempt verb: kube-scheduler proposes victims by priority, and the plan has the last word.
 */
final class Preemption {
  /** How long victims that kube-scheduler was left to delete count as leaving before they do. */
  private static final Duration TAKEN_ON_TRUST = Duration.ofSeconds(10);

  private final World world;
  private final Parts parts;
  private final Pass pass;

  // kube-scheduler tries one pod at a time, so its preempt call follows that pod's filter call.
  private @Nullable Pod lastFiltered;

  Preemption(World world, Parts parts, Pass pass) {
    this.world = world;
    this.parts = parts;
    this.pass = pass;
  }

  void noteFiltered(Pod pod) {
    lastFiltered = pod;
  }

  /** For an asker that Berth does not manage: the node with the lowest-ranked victims. */
  List<NodeVictims> steer(List<NodeVictims> proposed) {
    return byHarm(proposed).limit(1).toList();
  }

  List<NodeVictims> answer(Pod pod, @Nullable String nominated, List<NodeVictims> proposed) {
    boolean hadNodes = pod.equals(lastFiltered);
    lastFiltered = null;
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      // kube-scheduler may not have seen yet that its first victims have gone.
      boolean roomWasMade = pod.unit().eviction() == Unit.Eviction.BEGUN;
      if (requireNonNull(pod.node()).name().equals(nominated)) {
        parts.nominations().turnedDown(pod, null);
      }
      // With nodes to offer, kube-scheduler alone would have preempted nobody.
      return world.enforces() || roomWasMade || hadNodes ? List.of() : steer(proposed);
    }
    return world.enforces() ? plannedVictims(pod) : allowIfOnlyRoomIsLacking(pod, proposed);
  }

  /** kube-scheduler deletes without asking a budget and with the pod's own grace period. */
  private List<NodeVictims> plannedVictims(Pod asker) {
    Node node = asker.node();
    List<Pod> victims = parts.evictions().begunVictimsOf(asker.unit());
    boolean swappable =
        node != null
            && !victims.isEmpty()
            && victims.stream()
                .allMatch(
                    victim ->
                        node.equals(victim.node())
                            && !victim.isTerminating()
                            && !parts.evictor().mayBeRefused(victim)
                            && victim
                                    .info()
                                    .spec()
                                    .gracePeriod()
                                    .compareTo(world.timesFor(victim).maxGrace())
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
  private List<NodeVictims> allowIfOnlyRoomIsLacking(Pod pod, List<NodeVictims> proposed) {
    Unit unit = pod.unit();
    UnitPlanner planner = new UnitPlanner(world, parts.holds(), parts.waitlist());
    if (pass.isRunning()
        || pod.hold() != null
        || pod.failsToBind()
        || unit.leftOut() != null
        || unit.unplacedPods().size() > 1
        || planner.barred(unit, List.of(pod)) != null) {
      return List.of();
    }
    Optional<NodeVictims> chosen =
        byHarm(proposed).filter(option -> wouldPass(pod, option)).findFirst();
    chosen.ifPresent(
        option -> {
          List<Pod> victims = stayingVictims(option);
          parts.evictions().adopt(unit, victims);
          parts
              .holds()
              .grant(
                  unit, Map.of(pod, requireNonNull(world.state().topology().node(option.node()))));
          parts.waitlist().remove(unit);
          world.after(
              TAKEN_ON_TRUST,
              () ->
                  victims.forEach(
                      victim -> {
                        if (victim.isStaying()) {
                          parts.evictor().spare(victim);
                        } else {
                          world.state().budgets().refund(victim);
                        }
                      }));
        });
    return chosen.stream().toList();
  }

  private boolean wouldPass(Pod pod, NodeVictims option) {
    Node node = world.state().topology().node(option.node());
    try (Trial trial = world.ledger().trial()) {
      stayingVictims(option).forEach(victim -> trial.condemn(victim, pod.unit()));
      return node != null
          && Within.scopesFor(pod, world.state().topology()).stream()
              .anyMatch(scope -> scope.nodes().contains(node))
          && new Fit(pod, world.state(), Horizon.SOON).test(node)
          && world.queues().blocking(pod.account(), Account::planned, pod.requests()) == null;
    }
  }

  private List<Pod> stayingVictims(NodeVictims option) {
    return option.podUids().stream()
        .distinct()
        .map(world.state()::pod)
        .filter(pod -> pod != null && pod.isStaying() && !pod.isVictim())
        .toList();
  }

  private Stream<NodeVictims> byHarm(List<NodeVictims> proposed) {
    if (!pass.isRunning() && !world.ranking().isCostly()) {
      world.ranking().refresh(() -> {});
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
