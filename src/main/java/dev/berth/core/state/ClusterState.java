package dev.berth.core.state;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.devices.Devices;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.ClusterGraph;
import dev.berth.core.state.graph.Partitions;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Volumes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the planner knows: the graph, and the indexes and notes that are kept beside it. */
public final class ClusterState extends ClusterGraph {
  private final Indexes indexes;
  private final NodeMatches nodeMatches;
  private final FlakyNodes flakyNodes = new FlakyNodes();
  private final Lifetimes lifetimes;
  private final NodeHolds nodeHolds;

  /** For a cluster of one partition, whose nodes nobody holds. */
  public ClusterState(Assignment.Rule queues) {
    this(queues, Partitions.Rule.NONE, NodeHolds.Rule.STRICT);
  }

  public ClusterState(
      Assignment.Rule queues, Partitions.Rule partitions, NodeHolds.Rule heldNodes) {
    this(queues, partitions, heldNodes, new Indexes());
  }

  private ClusterState(
      Assignment.Rule queues,
      Partitions.Rule partitions,
      NodeHolds.Rule heldNodes,
      Indexes indexes) {
    super(queues, partitions, indexes);
    lifetimes = new Lifetimes(this, queues);
    nodeHolds = new NodeHolds(changes(), lifetimes, heldNodes);
    this.indexes = indexes;
    indexes.podsByUid = this::pod;
    nodeMatches = new NodeMatches(indexes.work);
  }

  public Work work() {
    return indexes.work;
  }

  public PodIndex index() {
    return indexes.pods;
  }

  public Budgets budgets() {
    return indexes.budgets;
  }

  public Occupancy occupancy() {
    return indexes.occupancy(pods());
  }

  public Volumes volumes() {
    return indexes.volumes;
  }

  public Devices devices() {
    return indexes.devices;
  }

  /** It also brings the figures of devices up to date. */
  @Override
  public void regroup() {
    super.regroup();
    if (!devices().isSettled()) {
      devices().settle(this);
      super.regroup();
    }
  }

  @Override
  protected Demand demandAfterMoving(Pod pod) {
    return devices().demandAfterMoving(pod);
  }

  @Override
  public boolean hasUrgentChanges() {
    return super.hasUrgentChanges() || !devices().isSettled();
  }

  @Override
  public void setPolicy(Policy policy) {
    devices().countAs(policy.devices());
    super.setPolicy(policy);
  }

  @Override
  public void putNode(NodeInfo info) {
    devices().nodeChanges(info.name());
    volumes().setOwnLimits(info.name(), info.attachLimits());
    super.putNode(info);
  }

  @Override
  public void removeNode(String name) {
    devices().nodeChanges(name);
    volumes().setOwnLimits(name, Map.of());
    super.removeNode(name);
  }

  /** Why an eviction for these pods, which have no nodes, would rest on a guess. */
  public @Nullable Refusal doubtAbout(List<Pod> pods) {
    String doubt = volumes().doubtAbout(pods);
    if (doubt != null) {
      return new Refusal(Reason.VOLUME_UNKNOWN, doubt);
    }
    doubt = devices().doubtAbout(pods);
    return doubt == null ? null : new Refusal(Reason.DEVICE_UNKNOWN, doubt);
  }

  public NodeMatches nodeMatches() {
    return nodeMatches;
  }

  public FlakyNodes flakyNodes() {
    return flakyNodes;
  }

  public Lifetimes lifetimes() {
    return lifetimes;
  }

  public MaintenanceRule maintenance() {
    return index().maintenance;
  }

  /** The rule reads the state, and so comes after it. */
  public void setMaintenanceRule(MaintenanceRule rule) {
    index().maintenance = rule;
  }

  public NodeHolds nodeHolds() {
    return nodeHolds;
  }

  /** Asks again which queue each pod of the namespace belongs to. */
  public void reassign(String namespace) {
    reassign(index().inNamespace(namespace));
  }

  /** For a managed pod. It is not taken in. */
  public Newcomer readNew(PodInfo info) {
    Membership membership = membershipOf(info);
    PodOptions options = membership.optionsOf(info);
    return new Newcomer(
        info,
        info.spec().requests().plus(devices().expectedOf(info)),
        membership.workload(),
        options,
        assign(info, membership, options.priority()));
  }

  public @Nullable ClaimInfo claim(String namespace, String name) {
    return volumes().claim(new ClaimInfo.Id(namespace, name));
  }

  public void putClaim(ClaimInfo claim) {
    setClaim(claim.id(), claim);
  }

  public void removeClaim(String namespace, String name) {
    setClaim(new ClaimInfo.Id(namespace, name), null);
  }

  private void setClaim(ClaimInfo.Id id, @Nullable ClaimInfo claim) {
    if (!volumes().setClaim(id, claim) || !volumes().anyWaiting()) {
      return;
    }
    changes().changeSupply();
    for (Pod pod : volumes().usersOf(id)) {
      changes().touch(requireNonNull(pod.node()));
      if (pod.isWaiting() && volumes().problemOf(pod) != null) {
        changes().touch(pod.unit());
      }
    }
  }

  public void putStorage(StorageFact fact) {
    StorageFact before = volumes().set(fact, true);
    if (!fact.equals(before)) {
      Stream.of(before, fact).filter(Objects::nonNull).forEach(this::noteChangeOf);
    }
  }

  public void removeStorage(StorageFact fact) {
    Optional.ofNullable(volumes().set(fact, false)).ifPresent(this::noteChangeOf);
  }

  /** Attachments come and go with every pod, and mostly just say when a hold's room is free. */
  private void noteChangeOf(StorageFact fact) {
    if (!volumes().anyWaiting()) {
      return;
    }
    if (fact instanceof StorageFact.Attached attached) {
      Optional.ofNullable(topology().node(attached.node())).ifPresent(changes()::touch);
      if (attached.stuck()) {
        changes().changeSupply();
      }
    } else {
      volumes().heldPods().forEach(pod -> changes().touch(requireNonNull(pod.node())));
      changes().changeSupply();
    }
  }

  public void labelNamespace(String namespace, Map<String, String> labels) {
    if (index().labelNamespace(namespace, labels)) {
      changes().wantReview();
    }
  }
}
