package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.simulator.cluster.Pods;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A gang, or a single pod outside one. Units are equal only within one {@link Census}. */
final class Unit {
  final String queue;
  final String workload;
  final Instant workloadAge;
  final int priority;
  final List<PodInfo> pods;

  /** How many members it needs, less those that have succeeded; zero unless it is a gang. */
  final int needed;

  /** For a pod beyond {@code min-pods}, the gang that it depends on. */
  final @Nullable Unit gang;

  /** Set for a gang whose one pod only stands for it, since no role has a place for that pod. */
  boolean lacksItsRoles;

  Unit(
      String queue,
      String workload,
      Instant workloadAge,
      int priority,
      List<PodInfo> pods,
      int needed,
      @Nullable Unit gang) {
    this.queue = queue;
    this.workload = workload;
    this.workloadAge = workloadAge;
    this.priority = priority;
    this.pods = List.copyOf(pods);
    this.needed = needed;
    this.gang = gang;
  }

  boolean isGang() {
    return needed > 0;
  }

  boolean isStandIn() {
    return pods.get(0).ref().isStandIn();
  }

  @Nullable String reservation() {
    return pods.get(0).labels().get(Keys.RESERVATION);
  }

  /** Each reservation is a leaf of its own inside its queue. */
  String leaf() {
    return reservation() == null ? queue : queue + "/" + reservation();
  }

  boolean isIncomplete() {
    return pods.size() < needed || lacksItsRoles;
  }

  List<PodInfo> waiting() {
    return pods.stream().filter(Pods::isWaiting).toList();
  }

  List<PodInfo> bound() {
    return pods.stream().filter(Pods::isOnNode).toList();
  }

  static Resources requestsOf(List<PodInfo> pods) {
    return pods.stream().map(pod -> pod.spec().requests()).reduce(Resources.NONE, Resources::plus);
  }

  @Override
  public String toString() {
    if (isStandIn()) {
      return "reservation " + pods.get(0).ref().name();
    }
    return isGang() ? "gang " + workload : "pod " + pods.get(0).ref();
  }
}
