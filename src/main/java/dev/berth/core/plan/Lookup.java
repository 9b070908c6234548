package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.lookup.Finder;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.UnitState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Quick questions about one pod or node, for the thread that owns the planner. */
public final class Lookup {
  private final ClusterState state;
  private final QueueTree queues;
  private final Book book;
  private final DecisionLog decisions;

  public Lookup(Planner planner) {
    state = planner.parts().state;
    queues = planner.parts().queues;
    book = planner.parts().book;
    decisions = planner.decisions();
  }

  /** To read, or to try a change on. */
  public ClusterState state() {
    return state;
  }

  public QueueTree queues() {
    return queues;
  }

  /** Null unless the pod waits and may not start yet. */
  public @Nullable Reason reasonOf(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    Refusal refusal = pod != null && pod.isWaiting() ? book.refusalOf(pod) : null;
    return refusal == null ? null : refusal.reason();
  }

  /** Not for use inside a pass. */
  public Finder finder() {
    return new Finder(state, decisions);
  }

  /** The node on which a waiting pod may start now. */
  public @Nullable String clearedNodeOf(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    return pod != null && pod.hasReached(Hold.Stage.CLEARED)
        ? requireNonNull(pod.node()).name()
        : null;
  }

  /** Whether the pod is bound, or has a hold that the next review will not plan afresh. */
  public boolean hasFirmRoom(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    return pod != null
        && pod.node() != null
        && !(pod.hasUnit() && pod.unit().eviction() == Eviction.Stage.ANNOUNCED);
  }

  /**
   * Whether more pods of its workload may be created once it runs, as by a driver or a StatefulSet.
   */
  public boolean bringsMorePods(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    return pod != null
        && pod.hasUnit()
        && (pod.isDriver() || pod.workload().expectedPods() > pod.workload().pods().size());
  }

  /** Whether kube-scheduler may delete the other for this pod, as it does outside Enforce mode. */
  public boolean mayPreempt(PodRef ref, PodRef other) {
    Pod asker = state.pod(ref.uid());
    Pod victim = state.pod(other.uid());
    return !state.policy().enforces()
        && asker != null
        && victim != null
        && asker.hasUnit()
        && asker.unit().state() instanceof UnitState.Refused
        && victim.info().spec().priority() < asker.info().spec().priority();
  }

  /** The nearest that is known to the template from which the pod was made. */
  public PodInfo unedited(PodInfo info) {
    Pod pod = state.pod(info.ref().uid());
    return pod == null ? info : info.withTermsOf(pod.unedited());
  }

  public @Nullable String queueOf(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    return pod != null && pod.hasUnit() ? pod.account().name() : null;
  }

  /**
   * The claims that have the names of the pod's ephemeral volumes, and belong to an earlier pod.
   */
  public List<ClaimInfo> claimsInTheWayOf(PodInfo pod) {
    return pod.spec().constraints().mounts().ephemeral().stream()
        .sorted()
        .map(name -> state.claim(pod.ref().namespace(), name))
        .filter(claim -> claim != null && !claim.isOwnedBy(pod.ref().uid()))
        .toList();
  }

  /** The ResourceClaims of the pod that exist. */
  public List<ResourceClaim> deviceClaimsOf(PodInfo pod) {
    return state.devices().claimsOf(pod);
  }

  /** As kube-scheduler would leave them, were it to bind the pod there next. */
  public List<ResourceClaim> deviceClaimsOnceBound(PodRef ref, String name) {
    Pod pod = state.pod(ref.uid());
    Node node = state.topology().node(name);
    if (!state.devices().isSettled()) {
      state.regroup();
    }
    return pod == null || node == null ? List.of() : state.devices().claimsOnceBound(pod, node);
  }

  /** Without the devices of slices. */
  public Set<String> resourcesOfNodes() {
    Set<String> names = new HashSet<>();
    state.topology().nodes().forEach(node -> names.addAll(node.info().allocatable().names()));
    return names;
  }

  /** What each DeviceClass counts as, of those that select any device. */
  public SortedMap<String, String> stockedDeviceClasses() {
    return state.devices().stockedClasses();
  }

  /** The class from which kube-scheduler meets a plain request. */
  public @Nullable String deviceClassServing(String resource) {
    return state.devices().classServing(resource);
  }

  public @Nullable ClaimSpec claimTemplate(String namespace, String name) {
    return state.devices().template(namespace, name);
  }

  /** Empty for a namespace that is not known. */
  public Map<String, String> labelsOf(String namespace) {
    return state.index().labelsOf(namespace);
  }

  /** Null for a node without a rack label. */
  public @Nullable String rackOf(String name) {
    Node node = state.topology().node(name);
    return node == null || !node.isKnown() || node.rack().name().isEmpty()
        ? null
        : node.rack().name();
  }

  /** Null unless a Partition is declared. */
  public @Nullable String partitionOf(String name) {
    Node node = state.topology().node(name);
    return node == null || !node.isKnown() || state.topology().partitions().declared().isEmpty()
        ? null
        : node.partition().name();
  }
}
