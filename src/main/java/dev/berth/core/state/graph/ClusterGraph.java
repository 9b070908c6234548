package dev.berth.core.state.graph;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Terms;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.keys.UnreadableKind;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.Recognition;
import dev.berth.core.model.workload.WorkloadKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes facts in, links them up and notes what changed. An update costs only what it touches. */
public class ClusterGraph {
  private final Changes changes = new Changes();
  private final Topology topology = new Topology();

  private final Ledger ledger;
  private final Workloads workloads = new Workloads(changes);

  private final Units units;
  private final Ledger.Listener listener;
  private final Map<String, Pod> pods = new LinkedHashMap<>();

  private final Map<String, UnreadableKind> unreadableKinds = new TreeMap<>();
  private final Map<String, Resources> devicesByNode = new HashMap<>();
  private final Assignment.Rule queues;
  private final Partitions.Rule partitionRule;
  private Policy policy = Policy.DEFAULT;

  protected ClusterGraph(
      Assignment.Rule queues, Partitions.Rule partitionRule, Ledger.Listener listener) {
    this.partitionRule = partitionRule;
    this.queues = queues;
    this.listener = listener;
    ledger = new Ledger(topology, partitionRule, listener);
    units = new Units(ledger, partitionRule, changes);
  }

  public Changes changes() {
    return changes;
  }

  /** Tells the changes that trials have made at this moment from any others. */
  public long trialSignature() {
    return ledger.trialSignature;
  }

  public Topology topology() {
    return topology;
  }

  public Partitions.Rule partitionRule() {
    return partitionRule;
  }

  public Ledger ledger() {
    return ledger;
  }

  public Workloads workloads() {
    return workloads;
  }

  public Policy policy() {
    return policy;
  }

  public @Nullable Pod pod(String uid) {
    return pods.get(uid);
  }

  public Collection<Pod> pods() {
    return pods.values();
  }

  /** Brings the gangs up to date. Units are sound only after this. */
  public void regroup() {
    while (!workloads.statedSizes.isPublished()) {
      workloads.takeResized().forEach(workload -> recogniseAgain(workload.pods));
    }
    units.regroup();
  }

  public boolean hasUrgentChanges() {
    return changes.isUrgent() || !units.isSettled() || !workloads.statedSizes.isPublished();
  }

  public void setPolicy(Policy newPolicy) {
    if (newPolicy.equals(policy)) {
      return;
    }
    boolean rowsChanged = !newPolicy.frameworks().equals(policy.frameworks());
    boolean isolationChanged = !newPolicy.isolation().equals(policy.isolation());
    policy = newPolicy;
    if (isolationChanged) {
      pods.values().stream()
          .filter(pod -> pod.isolated != mayBeIsolated(pod))
          .toList()
          .forEach(pod -> replace(pod, pod.info, pod.confirmed));
    }
    if (rowsChanged) {
      recogniseAgain(pods.values());
    }
    if (topology.setKeys(newPolicy.topology())) {
      List.copyOf(topology.nodes()).forEach(node -> attach(node, node.info));
    }
    changes.freeRoom();
  }

  public void putNode(NodeInfo info) {
    Node node = topology.nodeOrPlaceholder(info.name());
    if (!node.isKnown() || !info.equals(node.info)) {
      attach(node, info);
    }
  }

  /** Says what a node's ResourceSlices offer, whether or not the node exists. */
  public void setDevices(String name, Resources devices) {
    devicesByNode.compute(name, (unused, old) -> devices.isEmpty() ? null : devices);
    Node node = topology.node(name);
    if (node != null && node.isKnown() && !node.devices.equals(devices)) {
      attach(node, node.info);
    }
  }

  public void setNetworkDevices(Resources devices) {
    if (!devices.equals(topology.networkDevices())) {
      topology.setNetworkDevices(devices);
      changes.changeNodes();
    }
  }

  /**
   * Gives the pod's devices new figures. Whether its unit's plan still stands is for the caller to
   * say.
   */
  public void setDemand(Pod pod, Demand demand) {
    Demand before = pod.demand;
    if (demand.equals(before)) {
      return;
    }
    ledger.change(pod, () -> pod.demand(demand));
    boolean recharged =
        !demand.charge().equals(before.charge()) || !demand.shared().equals(before.shared());
    if (pod.unit != null && recharged) {
      pod.unit.usesDevices = null;
      pod.unit.account.demandVersion++;
      changes.wantReview();
    }
    Node node = pod.node();
    if (node != null) {
      changes.touch(node);
      if (!before.charge().fitsIn(demand.charge()) || !before.room().fitsIn(demand.room())) {
        changes.freeRoom();
      }
      if (!pod.info.managed() && !demand.room().equals(before.room())) {
        changes.changeSupply();
      }
    }
  }

  /** The queues must have their accounts in it, and every pod be reassigned afterwards. */
  public boolean putPartition(PartitionSpec spec) {
    return sortNodesAgainIf(topology.partitions().put(spec));
  }

  public boolean removePartition(String name) {
    return sortNodesAgainIf(topology.partitions().remove(name));
  }

  private boolean sortNodesAgainIf(boolean changed) {
    for (Node node : changed ? List.copyOf(topology.nodes()) : List.<Node>of()) {
      attach(node, node.info);
    }
    return changed;
  }

  private void attach(Node node, NodeInfo info) {
    Partition before = node.isKnown() ? node.partition : null;
    ledger.regroup(
        node,
        () -> {
          topology.detach(node);
          topology.attach(
              node,
              info,
              devicesByNode.getOrDefault(info.name(), Resources.NONE),
              partitionRule.partitionOf(info, topology.partitions()));
        });
    if (!node.partition.equals(before)) {
      reassign(node.bound);
    }
    // New labels may put the node in another domain than the rest of a workload.
    node.held.stream()
        .filter(
            pod ->
                pod.hasUnit()
                    && (pod.options.within() != null
                        || pod.segment() != null
                        || pod.workload().hasCardinality()))
        .forEach(pod -> changes.touch(pod.unit()));
    changes.touch(node);
    changes.changeNodes();
    changes.freeRoom();
  }

  public void removeNode(String name) {
    Node node = topology.node(name);
    if (node != null) {
      ledger.regroup(node, () -> topology.detach(node));
      reassign(node.bound);
      topology.forgetIfUnused(node);
      changes.touch(node);
      changes.changeNodes();
    }
  }

  /**
   * Adds or updates a pod.
   *
   * @param confirmed whether the watch showed it, and not just a verb
   */
  public Pod putPod(PodInfo info, boolean confirmed) {
    Pod pod = pods.get(info.ref().uid());
    if (pod == null) {
      Pod added = new Pod(info, confirmed);
      pods.put(info.ref().uid(), added);
      alter(added, () -> enter(added, info));
      units.podChanged(added, null);
      noteCompanyChanged(added.workload);
      return added;
    }
    if (pod.confirmed == confirmed && asksForTheSame(pod.info, info)) {
      updateStatus(pod, info);
    } else {
      replace(pod, info, confirmed);
    }
    return pod;
  }

  public void removePod(Pod pod) {
    Workload former = pod.workload;
    pods.remove(pod.ref().uid());
    alter(
        pod,
        () -> {
          exit(pod);
          pod.boundTo = null;
          pod.hold = null;
        });
    leftWorkload(pod, former);
  }

  protected void reassign(Collection<Pod> some) {
    for (Pod pod : List.copyOf(some)) {
      if (pod.info.managed()
          && !assign(pod.info, pod.membership(), pod.options.priority()).equals(pod.assignment)) {
        replace(pod, pod.info, pod.confirmed);
      }
    }
  }

  /** Asks again which partition their selectors leave them, and their gangs. */
  public void reassignPodsWithSelectors() {
    List<Pod> some =
        pods.values().stream()
            .filter(pod -> pod.isCharged() && !pod.constraints().nodeSelectors().isEmpty())
            .toList();
    reassign(some);
    some.forEach(pod -> units.regroupLater(pod.workload()));
  }

  /**
   * Has a unit wait in another of its choices. That is part of planning, and so no news to the next
   * pass.
   */
  public void rankIn(Unit unit, Account account) {
    units.move(unit, account, this::demandAfterMoving);
  }

  protected Demand demandAfterMoving(Pod pod) {
    return pod.demand;
  }

  /** The queue that a managed pod asks for, whatever its gang is charged to. */
  public Assignment assignmentOf(PodInfo info) {
    return assign(info, membershipOf(info), null);
  }

  protected Assignment assign(PodInfo info, Membership membership, @Nullable Integer priority) {
    String name = info.status().node();
    Node node = name == null ? null : topology.node(name);
    return partitionRule.charge(
        queues.assign(info, membership.queues(), priority),
        info,
        node != null && node.isKnown() ? node.partition : null);
  }

  /** Where a managed pod belongs, by what is known now. */
  public Membership membershipOf(PodInfo info) {
    return new Recognition(info, policy.frameworks(), workloads::termsOf)
        .read(unreadableKinds.values());
  }

  private void recogniseAgain(Collection<Pod> some) {
    for (Pod pod : List.copyOf(some)) {
      if (pod.info.managed() && !membershipOf(pod.info).equals(pod.membership)) {
        replace(pod, pod.info, pod.confirmed);
      }
    }
  }

  private static boolean asksForTheSame(PodInfo before, PodInfo after) {
    return before.withStatus(after.status()).equals(after)
        && stageOfLife(before.status()) == stageOfLife(after.status());
  }

  private static int stageOfLife(PodStatus status) {
    int phase = Math.max(status.phase().compareTo(PodStatus.Phase.RUNNING), 0);
    return 2 * phase + (status.deletionDeadline() == null ? 0 : 1);
  }

  private void updateStatus(Pod pod, PodInfo info) {
    PodStatus before = pod.status();
    PodStatus after = info.status();
    if (Objects.equals(before.node(), after.node())) {
      pod.info = info;
      if (before.phase() != after.phase()
          || before.ready() != after.ready()
          || !Objects.equals(before.runningSince(), after.runningSince())) {
        changes.wantReview();
      }
      return;
    }
    alter(
        pod,
        () -> {
          pod.info = info;
          bind(pod);
        });
    units.podBound(pod);
    if (pod.hasUnit()
        && (!pod.isIn(pod.assignment().account().partition()) || pod.queueProblem() != null)) {
      // It has fallen back, or its node was relabelled or its queue removed while it was being
      // bound.
      reassign(List.of(pod));
    }
    if (pod.hasUnit()
        && !pod.unit().choices().isEmpty()
        && !pod.account().equals(pod.assignment().account())) {
      // It was ranked in a fallback, which its node has left since.
      units.podChanged(pod, null);
    }
  }

  private void replace(Pod pod, PodInfo info, boolean confirmed) {
    Workload former = pod.workload;
    Account formerQueue = pod.chargedTo;
    alter(
        pod,
        () -> {
          exit(pod);
          pod.confirmed = confirmed;
          enter(pod, info);
        });
    if (pod.isBound()) {
      // It may have shrunk, begun to terminate, changed queues or shed a label that repelled.
      changes.freeRoom();
      if (formerQueue != null && pod.chargedTo != null && !formerQueue.equals(pod.chargedTo)) {
        // A stopped queue takes only the workloads that run in it.
        changes.changeSupply();
      }
    }
    leftWorkload(pod, former);
  }

  private void leftWorkload(Pod pod, @Nullable Workload former) {
    noteCompanyChanged(former);
    noteCompanyChanged(pod.workload);
    units.podChanged(pod, former);
    if (former != null) {
      workloads.dropIfEmpty(former);
    }
  }

  /** Whether a gang could ever meet a lower bound depends on which other pods its workload has. */
  private void noteCompanyChanged(@Nullable Workload workload) {
    if (workload != null && workload.hasCardinality()) {
      changes.changeSupply();
    }
  }

  private void enter(Pod pod, PodInfo info) {
    pod.describe(info, info.managed() ? membershipOf(info) : null);
    bind(pod);
    if (!pod.isFinished()) {
      listener.added(pod);
    }
    if (info.managed() && (!pod.isFinished() || pod.hasSucceeded())) {
      workloads.join(pod);
    }
    if (info.managed() && !pod.isFinished()) {
      pod.assignment = assign(info, pod.membership(), pod.options.priority());
      pod.chargedTo = pod.assignment.account();
    }
    pod.isolated = mayBeIsolated(pod);
  }

  private boolean mayBeIsolated(Pod pod) {
    return pod.options.isolated()
        && pod.chargedTo != null
        && policy.isolation().queues().contains(pod.chargedTo.name());
  }

  private void bind(Pod pod) {
    String node = pod.status().node();
    pod.boundTo = node == null || pod.isFinished() ? null : topology.nodeOrPlaceholder(node);
    if (node != null || !pod.isLive()) {
      pod.hold = null;
    }
  }

  private void exit(Pod pod) {
    listener.removed(pod);
    if (pod.workload != null) {
      workloads.leave(pod);
    }
    pod.chargedTo = null;
  }

  private void alter(Pod pod, Runnable alteration) {
    Node before = pod.node();
    PodInfo former = pod.info;
    boolean cleared = pod.hasReached(Hold.Stage.CLEARED);
    ledger.change(pod, alteration);
    Node after = pod.node();
    if (before != null && !before.equals(after)) {
      changes.touch(before);
      changes.freeRoom();
      topology.forgetIfUnused(before);
    }
    if (after != null) {
      if (cleared && pod.isBound() && after.equals(before) && asksForTheSame(former, pod.info)) {
        changes.noteLanding(after);
      } else {
        changes.touch(after);
      }
      changes.wantReview();
    }
    if (!pod.info.managed() && (before != null || after != null)) {
      changes.changeSupply();
    }
  }

  public void putController(ControllerInfo controller) {
    Terms before =
        workloads.termsOf(
            new WorkloadKey(controller.namespace(), controller.kind(), controller.name(), ""));
    List<Workload> concerned = List.copyOf(workloads.putController(controller));
    concerned.forEach(units::regroupLater);
    if (!controller.terms().equals(before)) {
      concerned.forEach(workload -> recogniseAgain(workload.pods));
    }
  }

  public void removeController(String namespace, String kind, String name) {
    Terms before = workloads.termsOf(new WorkloadKey(namespace, kind, name, ""));
    List<Workload> concerned = List.copyOf(workloads.removeController(namespace, kind, name));
    if (before != null) {
      concerned.forEach(workload -> recogniseAgain(workload.pods));
    }
  }

  public void putUnreadableKind(UnreadableKind kind) {
    if (!kind.equals(unreadableKinds.put(kind.resource(), kind))) {
      recogniseAgainPodsOf(kind.kind());
    }
  }

  public void removeUnreadableKind(String resource) {
    UnreadableKind former = unreadableKinds.remove(resource);
    if (former != null) {
      recogniseAgainPodsOf(former.kind());
    }
  }

  private void recogniseAgainPodsOf(String kind) {
    recogniseAgain(
        pods.values().stream()
            .filter(pod -> pod.membership != null && pod.membership.hasSourceOf(kind))
            .toList());
  }

  /** What the bound pods request on each node that has any. */
  public Map<String, Resources> nodeUsage() {
    Map<String, Resources> usage = new TreeMap<>();
    topology.allNodes().stream()
        .filter(node -> !node.bound.isEmpty())
        .forEach(node -> usage.put(node.name(), node.present.minus(node.keptForMoves)));
    return usage;
  }
}
