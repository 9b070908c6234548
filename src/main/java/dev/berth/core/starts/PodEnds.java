package dev.berth.core.starts;

import dev.berth.core.decision.Party;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.plan.Lookup;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.whatif.Rehearsal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Ends a rehearsal's pods when they declare, and creates those that their controllers then would.
 */
final class PodEnds {
  // For each namespace, so that one tenant's endless Job does not use up everybody's forecast.
  static final int MOST_SUCCESSORS_IN_A_NAMESPACE = 1_000;
  private static final int MOST_SUCCESSORS = 20_000;
  private static final Set<String> REPLICATING = Set.of("ReplicaSet", "DaemonSet");

  private final Rehearsal rehearsal;
  private final ClusterState state;
  private final Set<PodRef> later = new HashSet<>();
  private final Set<PodRef> leftRunning = new HashSet<>();
  private final Map<String, Integer> successorsIn = new HashMap<>();
  private int successors;

  PodEnds(Rehearsal rehearsal, ClusterState state) {
    this.rehearsal = rehearsal;
    this.state = state;
  }

  void created(PodInfo pod) {
    later.add(pod.ref());
    follow(pod);
  }

  /** Call it for each pod, and again when it starts. One that is past its end runs on. */
  void follow(PodInfo info) {
    Pod pod = livePod(info.ref());
    if (pod == null) {
      return;
    }
    if (pod.isBound()) {
      Instant end = state.lifetimes().endOf(pod, rehearsal.timestamp());
      if (end != null && end.isAfter(rehearsal.timestamp())) {
        rehearsal.at(end, () -> end(info.ref()));
      }
    } else {
      ControllerInfo controller = controllerOf(info);
      if (controller != null && controller.deadline() != null) {
        rehearsal.at(controller.deadline(), () -> deleteIfWaiting(info.ref()));
      }
    }
  }

  private void deleteIfWaiting(PodRef ref) {
    Pod pod = livePod(ref);
    if (pod != null && !pod.isBound()) {
      rehearsal.delete(pod.info(), Duration.ZERO);
    }
  }

  private void end(PodRef ref) {
    Pod pod = livePod(ref);
    if (pod == null) {
      return;
    }
    PodInfo info = pod.info();
    ControllerInfo controller = controllerOf(info);
    WorkloadKey key = WorkloadKey.ofController(info);
    boolean replica = key != null && (key.isService() || REPLICATING.contains(key.kind()));
    boolean followed = controller == null ? replica : createsMore(controller, replica);
    if (followed && !takeSuccessor(ref.namespace())) {
      // It stands for those that would follow it.
      leftRunning.add(ref);
      rehearsal.edit(ref, its -> its.withStatus(its.status().offTheClock()));
      return;
    }
    PodInfo template = new Lookup(rehearsal.planner()).unedited(info);
    if (replica) {
      rehearsal.remove(ref);
    } else {
      rehearsal.succeed(info);
      if (controller != null && controller.expectedPods() > 0) {
        rehearsal.planner().putController(controller.afterASuccess());
      }
    }
    if (followed) {
      PodRef next = new PodRef(ref.namespace(), ref.name(), "(successor)" + successors);
      rehearsal.create(template.recreated(next, rehearsal.timestamp(), info.owner()));
    }
  }

  private boolean createsMore(ControllerInfo controller, boolean replica) {
    Instant deadline = controller.deadline();
    return (replica || controller.podsToCome() > 0)
        && controller.replacement() != Replacement.NEVER
        && (deadline == null || deadline.isAfter(rehearsal.timestamp()));
  }

  private boolean takeSuccessor(String namespace) {
    return successorsIn.merge(namespace, 1, Integer::sum) <= MOST_SUCCESSORS_IN_A_NAMESPACE
        && ++successors <= MOST_SUCCESSORS;
  }

  /** Whether it has not ended only because no more successors are played. */
  boolean isLeftRunning(PodRef pod) {
    return leftRunning.contains(pod);
  }

  /** A pod that does not exist yet goes by its workload's name. An unmanaged one has no queue. */
  Party partyOf(PodInfo info) {
    PodRef ref = info.ref();
    Pod pod = state.pod(ref.uid());
    if (pod == null || !pod.isCharged()) {
      return new Party("pod", ref.namespace(), ref.name(), "");
    }
    String queue = pod.account().name();
    return later.contains(ref)
        ? new Party(Expectation.WORKLOAD, ref.namespace(), pod.workload().key().name(), queue)
        : new Party("pod", ref.namespace(), ref.name(), queue);
  }

  private @Nullable Pod livePod(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    return pod != null && pod.info().managed() && pod.isLive() ? pod : null;
  }

  private @Nullable ControllerInfo controllerOf(PodInfo pod) {
    WorkloadKey key = WorkloadKey.ofController(pod);
    return key == null ? null : state.workloads().controller(key);
  }
}
