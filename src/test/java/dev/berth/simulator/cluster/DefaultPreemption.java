package dev.berth.simulator.cluster;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.verbs.NodeVictims;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** kube-scheduler's own preemption: lower priorities, on one node, with a plain delete. */
final class DefaultPreemption {
  private final World world;
  private final ApiServer api;
  private final SchedulerCache cache;
  private final Plugins plugins;
  private final Extender extender;
  private final Set<String> preempted = new HashSet<>();

  DefaultPreemption(
      World world, ApiServer api, SchedulerCache cache, Plugins plugins, Extender extender) {
    this.world = world;
    this.api = api;
    this.cache = cache;
    this.plugins = plugins;
    this.extender = extender;
  }

  /** Preempts if it can, and returns the pod's nomination from now on. */
  @Nullable String attempt(PodInfo pod, Predicate<NodeInfo> usable) {
    String nomination = cache.nominationOf(pod);
    if (!pod.spec().mayEvict() || (nomination != null && awaitsVictims(pod, nomination))) {
      return nomination;
    }
    List<NodeVictims> proposed = new ArrayList<>();
    for (NodeInfo node : cache.nodes().values()) {
      List<String> victims = usable.test(node) ? dryRun(pod, node) : List.of();
      if (!victims.isEmpty()) {
        proposed.add(new NodeVictims(node.name(), victims, 0));
      }
    }
    if (proposed.isEmpty()) {
      return null;
    }
    List<NodeVictims> reply = extender.isUp() ? extender.preempt(pod, proposed) : List.of();
    if (reply.isEmpty() || !reply.stream().allMatch(this::isValid)) {
      return nomination;
    }
    NodeVictims best =
        reply.stream()
            .min(
                Comparator.comparingLong(NodeVictims::budgetViolations)
                    .thenComparingInt(each -> each.podUids().size()))
            .orElseThrow();
    carryOut(pod, best);
    return best.node();
  }

  private boolean awaitsVictims(PodInfo pod, String node) {
    return cache.podsOn(node).stream()
        .anyMatch(
            other ->
                Pods.isTerminating(other)
                    && preempted.contains(other.ref().uid())
                    && other.spec().priority() < pod.spec().priority());
  }

  /** Removes every lower priority, then spares what it can, the most important first. */
  private List<String> dryRun(PodInfo pod, NodeInfo node) {
    List<PodInfo> lower = cache.podsOn(node.name());
    lower.removeIf(other -> other.spec().priority() >= pod.spec().priority());
    lower.sort(Comparator.comparingInt((PodInfo other) -> other.spec().priority()).reversed());
    Resources room = cache.roomFor(pod, node);
    for (PodInfo other : lower) {
      room = room.plus(Pods.footprint(other));
    }
    Resources footprint = plugins.footprint(pod, node);
    List<String> victims = new ArrayList<>(lower.stream().map(other -> other.ref().uid()).toList());
    if (!footprint.fitsIn(room) || !plugins.pass(pod, node, victims)) {
      return List.of();
    }
    for (PodInfo other : lower) {
      victims.remove(other.ref().uid());
      if (footprint.fitsIn(room.minus(Pods.footprint(other))) && plugins.pass(pod, node, victims)) {
        room = room.minus(Pods.footprint(other));
      } else {
        victims.add(other.ref().uid());
      }
    }
    return victims;
  }

  private boolean isValid(NodeVictims victims) {
    List<String> there = cache.podsOn(victims.node()).stream().map(p -> p.ref().uid()).toList();
    return cache.nodes().containsKey(victims.node())
        && !victims.podUids().isEmpty()
        && there.containsAll(victims.podUids());
  }

  private void carryOut(PodInfo pod, NodeVictims victims) {
    for (String uid : victims.podUids()) {
      PodInfo victim = api.facts().pod(uid);
      if (victim != null && Pods.isLive(victim)) {
        preempted.add(uid);
        world.log(History.Kind.PREEMPTED, victim.ref(), "for " + pod.ref());
        api.delete(victim.ref(), victim.spec().gracePeriod());
      }
    }
    for (PodInfo nominee : cache.nomineesOf(victims.node())) {
      if (nominee.spec().priority() < pod.spec().priority()) {
        api.nominate(nominee.ref(), null);
      }
    }
  }
}
