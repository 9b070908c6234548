package dev.berth.simulator.cluster;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What kube-scheduler believes is on each node, and its built-in filters. */
final class SchedulerCache {
  private final Map<String, NodeInfo> nodes = new LinkedHashMap<>();
  private final ByNode placed = new ByNode();
  private final ByNode nominated = new ByNode();
  private final Map<String, Resources> used = new HashMap<>();

  /** Pods, each under one node. */
  private static final class ByNode {
    final Map<String, String> nodeByUid = new HashMap<>();
    final Map<String, Map<String, PodInfo>> pods = new HashMap<>();

    void put(PodInfo pod, String node) {
      nodeByUid.put(pod.ref().uid(), node);
      pods.computeIfAbsent(node, unused -> new LinkedHashMap<>()).put(pod.ref().uid(), pod);
    }

    @Nullable PodInfo remove(String uid) {
      Map<String, PodInfo> there = pods.get(nodeByUid.remove(uid));
      return there == null ? null : there.remove(uid);
    }

    List<PodInfo> on(String node) {
      return new ArrayList<>(pods.getOrDefault(node, Map.of()).values());
    }
  }

  Map<String, NodeInfo> nodes() {
    return nodes;
  }

  /** Counts a pod that is bound, or assumed to be. Returns whether it has shrunk. */
  boolean place(PodInfo pod, String node) {
    PodInfo before = placed.pods.getOrDefault(node, Map.of()).get(pod.ref().uid());
    unplace(pod.ref().uid());
    placed.put(pod, node);
    used.merge(node, Pods.footprint(pod), Resources::plus);
    return before != null && !Pods.footprint(before).fitsIn(Pods.footprint(pod));
  }

  /** Returns whether room came free. */
  boolean unplace(String uid) {
    String node = placed.nodeByUid.get(uid);
    PodInfo pod = placed.remove(uid);
    if (node != null && pod != null) {
      used.merge(node, Pods.footprint(pod), Resources::minus);
    }
    return pod != null;
  }

  boolean isPlaced(String uid) {
    return placed.nodeByUid.containsKey(uid);
  }

  List<PodInfo> podsOn(String node) {
    return placed.on(node);
  }

  /** Returns whether an earlier nomination ended. */
  boolean nominate(PodInfo pod, @Nullable String node) {
    String before = placed.nodeByUid.containsKey(pod.ref().uid()) ? null : nominationOf(pod);
    nominated.remove(pod.ref().uid());
    if (node != null) {
      nominated.put(pod, node);
    }
    return before != null && !before.equals(node);
  }

  @Nullable String nominationOf(PodInfo pod) {
    return nominated.nodeByUid.get(pod.ref().uid());
  }

  List<PodInfo> nomineesOf(String node) {
    return nominated.on(node);
  }

  Resources free(NodeInfo node) {
    return node.allocatable().minus(used.getOrDefault(node.name(), Resources.NONE));
  }

  /** Nominated pods of equal or higher priority count as being on the node. */
  Resources roomFor(PodInfo pod, NodeInfo node) {
    Resources room = free(node);
    for (PodInfo nominee : nomineesAhead(pod, node)) {
      room = room.minus(Pods.footprint(nominee));
    }
    return room;
  }

  List<PodInfo> nomineesAhead(PodInfo pod, NodeInfo node) {
    List<PodInfo> nominees = nominated.on(node.name());
    nominees.removeIf(
        it -> it.ref().equals(pod.ref()) || it.spec().priority() < pod.spec().priority());
    return nominees;
  }
}
