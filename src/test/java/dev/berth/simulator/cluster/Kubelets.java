package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Runs, finishes and terminates the bound pods, and collects those whose node is gone. */
public final class Kubelets implements Watcher {
  /** A node with this taint has no kubelet. */
  public static final String UNREACHABLE = "node.kubernetes.io/unreachable";

  private static final Duration ORPHAN_LIFE = Duration.ofSeconds(40);

  /** The cluster is quiet while a pod takes longer than this to stop. */
  private static final Duration LONGEST_AWAITED = Duration.ofHours(1);

  private final World world;
  private final ApiServer api;
  private final Controllers controllers;
  private final Set<String> started = new HashSet<>();
  private final Set<String> expired = new HashSet<>();
  private final Map<String, Instant> stopping = new HashMap<>();

  private Kubelets(World world, ApiServer api, Controllers controllers) {
    this.world = world;
    this.api = api;
    this.controllers = controllers;
  }

  public static void start(World world, ApiServer api, Controllers controllers) {
    api.tellAtOnce(new Kubelets(world, api, controllers));
  }

  @Override
  public void putPod(PodInfo pod) {
    Workload workload = controllers.workloadOf(pod.ref());
    if (workload == null || !Pods.isOnNode(pod)) {
      return;
    }
    if (started.add(pod.ref().uid())) {
      whileLive(pod.ref(), world.lag(200, 1_500), ref -> run(ref, workload));
      if (api.facts().node(Pods.nodeOf(pod)) == null) {
        collectLater(pod.ref());
      }
    }
    Instant deadline = pod.status().deletionDeadline();
    if (pod.status().isOutOfTime()) {
      expire(pod, workload);
    } else if (deadline != null && !deadline.equals(stopping.put(pod.ref().uid(), deadline))) {
      stop(pod.ref(), workload, deadline);
    }
  }

  /** A kubelet reads no condition. It goes by the deadline, and the pod's own grace period. */
  private void expire(PodInfo pod, Workload workload) {
    if (pod.spec().activeDeadline() != null && expired.add(pod.ref().uid())) {
      stop(pod.ref(), workload, world.timestamp().plus(pod.spec().gracePeriod()));
    }
  }

  @Override
  public void removePod(PodRef pod) {
    started.remove(pod.uid());
    stopping.remove(pod.uid());
    expired.remove(pod.uid());
  }

  @Override
  public void removeNode(String name) {
    for (PodInfo pod : api.facts().pods()) {
      if (Pods.isOnNode(pod) && Pods.nodeOf(pod).equals(name)) {
        collectLater(pod.ref());
      }
    }
  }

  private void collectLater(PodRef pod) {
    world.agenda().expect(ORPHAN_LIFE, () -> api.removePod(pod));
  }

  private void run(PodRef pod, Workload workload) {
    api.editStatus(
        pod,
        status -> {
          status.phase = Phase.RUNNING;
          status.runningSince = world.timestamp();
        });
    whileLive(pod, world.lag(1, 500), ref -> api.editStatus(ref, its -> its.ready = true));
    if (workload.runtime != null) {
      whileLive(
          pod,
          workload.runtime,
          ref -> {
            world.log(History.Kind.FINISHED, ref, "");
            end(ref, Phase.SUCCEEDED);
          });
    }
  }

  private void stop(PodRef pod, Workload workload, Instant deadline) {
    Duration left = Duration.between(world.timestamp(), deadline);
    Duration exitTime = workload.exitTime;
    if (left.compareTo(LONGEST_AWAITED) > 0) {
      return;
    }
    if (exitTime == null || isOnADeadNode(pod)) {
      world.agenda().expect(left, () -> world.log(History.Kind.FAULT, pod, "never exits"));
      return;
    }
    Duration delay = exitTime.compareTo(left) < 0 ? exitTime : left;
    if (world.dice().strikes(Fault.STUCK_POD)) {
      delay = left.plus(world.dice().millis(20_000, 600_000));
      world.log(History.Kind.FAULT, pod, "is stuck for " + delay);
    }
    world.agenda().expect(delay, () -> end(pod, Phase.FAILED));
    world.agenda().expect(delay.plus(world.lag(1, 50)), () -> api.removePod(pod));
  }

  private boolean isOnADeadNode(PodRef ref) {
    NodeInfo node = api.facts().node(Pods.nodeOf(requireNonNull(api.facts().pod(ref.uid()))));
    return node != null && isDead(node);
  }

  public static boolean isDead(NodeInfo node) {
    return node.taints().stream().anyMatch(taint -> taint.key().equals(UNREACHABLE));
  }

  private void end(PodRef pod, Phase phase) {
    api.editStatus(
        pod,
        status -> {
          status.phase = phase;
          status.finishedAt = status.runningSince == null ? null : world.now();
          status.ready = false;
        });
  }

  private void whileLive(PodRef ref, Duration delay, Consumer<PodRef> action) {
    world
        .agenda()
        .expect(
            delay,
            () -> {
              PodInfo pod = api.facts().pod(ref.uid());
              if (pod != null && Pods.isLive(pod)) {
                action.accept(ref);
              }
            });
  }
}
