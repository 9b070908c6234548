package dev.berth.core.plan;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.decision.Why;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.history.PastUsage;
import dev.berth.core.intake.Strikes;
import dev.berth.core.memory.Memory;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.keys.UnreadableKind;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.partitions.PartitionReport;
import dev.berth.core.partitions.PartitionSurvey;
import dev.berth.core.queue.AccessSurvey;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueAccess;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.DeadMappings;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.usage.meter.Observation;
import dev.berth.core.usage.meter.Observer;
import dev.berth.core.verbs.FilterResult;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.core.view.PlacementFigures;
import dev.berth.core.view.PlanView;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides who starts where, and who is evicted. Facts go in through the {@code put} and {@code
 * remove} methods, in any order, and only note what changed. {@link #plan} does the work, and sends
 * its actions and decisions to the outbox. One thread owns a planner.
 */
public final class Planner {
  private record Labels(Map<String, String> labels) {}

  private record Stored(StorageFact fact) {}

  record OfDevices(DeviceFact fact) {}

  private final KeptFacts facts = new KeptFacts();
  private final Assembly parts;
  private final ClusterState state;
  private @Nullable Observer usage;

  public Planner(InstantSource clock, Outbox outbox) {
    parts = new Assembly(clock, outbox, this::keep);
    state = parts.state;
  }

  private void keep(String node, Strikes.@Nullable Tally tally) {
    if (tally == null) {
      facts.drop(Strikes.Tally.class, node);
    } else {
      facts.keep(tally, (to, its) -> to.parts.strikes.recall(its), node);
    }
  }

  KeptFacts facts() {
    return facts;
  }

  Assembly parts() {
    return parts;
  }

  void factsLoaded() {
    parts.queueChanges.factsLoaded();
  }

  /**
   * Takes over another planner's node holds. Call it after the facts, and before the first pass.
   */
  public void recallNodeHolds(Map<String, PlanSnapshot.HeldNode> heldNodes) {
    heldNodes.forEach((name, held) -> PlannerCopy.holdAgain(state, name, held));
  }

  /** What the next planner needs besides the facts. Not for use inside a pass. */
  public List<Memory> memories() {
    return parts.memories.all();
  }

  /** Takes an earlier planner's {@link #memories}. They are in force from the next pass. */
  public void recall(List<Memory> memories) {
    parts.memories.give(memories);
  }

  public void putNode(NodeInfo node) {
    facts.keep(node, Planner::putNode, node.name());
    parts.strikes.nodeChanges(node.name(), node);
    parts.scaleDown.seen(node.name(), node.marks());
    // A change of marks alone must not disturb the plan.
    parts.queueChanges.put(node.withMarks(ScaleDownMarks.NONE));
  }

  public void removeNode(String name) {
    facts.drop(NodeInfo.class, name);
    parts.strikes.nodeChanges(name, null);
    parts.scaleDown.seen(name, ScaleDownMarks.NONE);
    state.removeNode(name);
  }

  /** Takes every pod: unmanaged ones use room, and succeeded ones count towards their gang. */
  public void putPod(PodInfo pod) {
    facts.podChanged(pod.ref());
    parts.intake.put(pod);
  }

  public void removePod(PodRef pod) {
    facts.podChanged(pod);
    parts.intake.remove(pod);
  }

  /** The pods that a verb has shown, and the watch has not. */
  public List<PodRef> unconfirmedPods() {
    return parts.unconfirmed.refs();
  }

  /** Says that the API server does not have one of those. */
  public void disown(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    if (pod != null) {
      parts.intake.disown(pod);
    }
  }

  public void putController(ControllerInfo controller) {
    facts.keep(
        controller,
        Planner::putController,
        controller.namespace(),
        controller.kind(),
        controller.name());
    parts.intake.put(controller);
  }

  public void removeController(String namespace, String kind, String name) {
    facts.drop(ControllerInfo.class, namespace, kind, name);
    state.removeController(namespace, kind, name);
  }

  /**
   * Until it is removed, the pods that take their gang's size from the kind are left as they are.
   */
  public void putUnreadableKind(UnreadableKind kind) {
    facts.keep(kind, Planner::putUnreadableKind, kind.resource());
    state.putUnreadableKind(kind);
  }

  public void removeUnreadableKind(String resource) {
    facts.drop(UnreadableKind.class, resource);
    state.removeUnreadableKind(resource);
  }

  public void putBudget(BudgetInfo budget) {
    facts.keep(budget, Planner::putBudget, budget.namespace(), budget.name());
    state.budgets().put(budget);
    state.changes().wantReview();
  }

  public void removeBudget(String namespace, String name) {
    facts.drop(BudgetInfo.class, namespace, name);
    state.budgets().remove(namespace, name);
    state.changes().wantReview();
  }

  public void putClaim(ClaimInfo claim) {
    facts.keep(claim, Planner::putClaim, claim.namespace(), claim.name());
    state.putClaim(claim);
  }

  public void removeClaim(String namespace, String name) {
    facts.drop(ClaimInfo.class, namespace, name);
    state.removeClaim(namespace, name);
  }

  /** Attachments are not kept: a copy takes the stuck ones from the state, and needs no others. */
  public void putStorage(StorageFact fact) {
    if (!(fact instanceof StorageFact.Attached)) {
      facts.keep(
          new Stored(fact), (to, its) -> to.putStorage(its.fact()), fact.kind(), fact.name());
    }
    state.putStorage(fact);
  }

  public void removeStorage(StorageFact fact) {
    facts.drop(Stored.class, fact.kind(), fact.name());
    state.removeStorage(fact);
  }

  public void putDevices(DeviceFact fact) {
    facts.keep(
        new OfDevices(fact),
        (to, its) -> to.putDevices(its.fact()),
        fact.kind(),
        fact.namespace(),
        fact.name());
    state.devices().set(fact, true, state);
  }

  public void removeDevices(DeviceFact fact) {
    facts.drop(OfDevices.class, fact.kind(), fact.namespace(), fact.name());
    state.devices().set(fact, false, state);
  }

  public void putNamespace(String name, Map<String, String> labels) {
    facts.keep(new Labels(labels), (to, its) -> to.putNamespace(name, its.labels()), name);
    state.labelNamespace(name, labels);
    parts.queueChanges.label(name, labels);
  }

  public void removeNamespace(String name) {
    facts.drop(Labels.class, name);
    state.labelNamespace(name, Map.of());
    parts.queueChanges.label(name, null);
  }

  public void putQueue(QueueSpec queue) {
    facts.keep(queue, Planner::putQueue, queue.name());
    parts.queueChanges.put(queue);
  }

  public void removeQueue(String name) {
    facts.drop(QueueSpec.class, name);
    parts.queueChanges.remove(name);
  }

  public void setInvalidQueues(InvalidQueues invalid) {
    facts.keep(invalid, Planner::setInvalidQueues);
    parts.queueChanges.setInvalid(invalid);
  }

  public void putPartition(PartitionSpec partition) {
    facts.keep(partition, Planner::putPartition, partition.name());
    parts.queueChanges.put(partition);
  }

  public void removePartition(String name) {
    facts.drop(PartitionSpec.class, name);
    parts.queueChanges.removePartition(name);
  }

  /** The partition of each waiting pod that is ranked outside the one it asks for, by UID. */
  public Map<String, String> rankedElsewhere() {
    return parts.reports.rankedElsewhere();
  }

  /** The default partition, then the others by name. */
  public List<PartitionReport> partitionReports() {
    return PartitionSurvey.of(state.topology());
  }

  public void putReservation(ReservationSpec reservation) {
    facts.keep(reservation, Planner::putReservation, reservation.name());
    parts.reservations.put(reservation);
  }

  public void removeReservation(String name) {
    facts.drop(ReservationSpec.class, name);
    parts.reservations.remove(name);
  }

  /** In name order, as of the last pass. */
  public List<ReservationReport> reservationReports() {
    return parts.reservations.reports();
  }

  /** What {@link #snapshot()} leaves out. */
  public List<PlanSnapshot.StandIn> standIns() {
    return parts.reservations.standIns();
  }

  /** What the order History goes by. It stays as it is until the next call. */
  public void setPastUsage(PastUsage past) {
    facts.keep(past, Planner::setPastUsage);
    parts.turns.setPast(past);
  }

  public void setPolicy(Policy policy) {
    facts.keep(policy, Planner::setPolicy);
    boolean sameRule = policy.flakyNodes().equals(state.policy().flakyNodes());
    state.setPolicy(policy);
    parts.queueChanges.setMappings(policy.mappings());
    if (!sameRule) {
      parts.strikes.ruleChanged();
    }
  }

  /**
   * Says whether the facts of one kind are keeping up with the cluster. No eviction begins while
   * any are not: its asker may be gone by now, or its victim's queue no longer borrowing.
   */
  public void setCurrent(String kind, boolean current) {
    parts.progress.setCurrent(kind, current);
  }

  /** {@code cause} is what the API server said, if it did not accept the request. */
  public void answered(Action.Request request, EvictionAnswer answer, String cause) {
    parts.answers.add(request, answer, cause);
  }

  /**
   * Runs one pass. Call it first once every fact is loaded, then after each batch of facts or
   * verbs, and at {@link #nextPlanAt}.
   *
   * @param serveVerbs called at safe points of a long pass; it may call the three verbs alone
   */
  public void plan(Runnable serveVerbs) {
    parts.queueChanges.beforePass();
    parts.memories.beforePass();
    parts.cycle.run(serveVerbs);
    if (usage != null) {
      usage.passEnded(parts.timers.now());
    }
  }

  /** From now on each pass tells what it changed in who uses what. A copy tells nobody. */
  public void meter(Consumer<Observation> meter) {
    usage = new Observer(state, parts.queues, meter);
  }

  /** Has the next change reviewed at once, as it is by a planner that has been at rest. */
  public void skipPauseBetweenReviews() {
    parts.reviews.skipPause();
  }

  public void askForReview() {
    parts.state.changes().wantReview();
  }

  /** When {@link #plan} next has something to do, if no more facts come. */
  public Optional<Instant> nextPlanAt() {
    return parts.cycle.next();
  }

  /** The offered nodes that the pod may be bound to. Its hold is locked if there are any. */
  public FilterResult filter(PodInfo info, List<String> offeredNodes) {
    return parts.verbs.filter(info, offeredNodes);
  }

  /** Whether a managed pod that is being created is worth a gate. Not for use inside a pass. */
  public boolean wouldWait(PodInfo info, boolean dryRun) {
    return parts.forecast.wouldWait(info, dryRun);
  }

  /** Says that kube-scheduler offers every node that fits a pod, and not a sample. */
  public void expectAllNodes() {
    parts.nominations.expectAllNodes();
  }

  /** From now on no pod is left behind the gate. */
  public void liftEveryGate() {
    parts.gates.liftAll();
  }

  /** A score from 0 to 10 for each offered node. */
  public int[] prioritize(PodInfo info, List<String> offeredNodes) {
    return parts.verbs.prioritize(info, offeredNodes);
  }

  /**
   * Whether {@link #preempt} can give its true answer now. Inside a pass it can only veto, and
   * outside Enforce mode that is final: no write to a pod makes kube-scheduler preempt for it
   * again.
   */
  public boolean canAnswerPreempt() {
    return state.policy().enforces() || !parts.cycle.isRunning();
  }

  /** The preemptions that kube-scheduler may choose from. None is a veto. */
  public List<NodeVictims> preempt(PodInfo info, List<NodeVictims> proposed) {
    return parts.verbs.preempt(info, proposed);
  }

  /** Each queue's figures, {@code default} too, in name order. */
  public List<QueueReport> queueReports() {
    return queueReports(PartitionSpec.DEFAULT);
  }

  /** The same for the queues that may use a partition, or have pods in it. */
  public List<QueueReport> queueReports(String partition) {
    return parts.reports.queueReports(partition);
  }

  /** Those of each declared partition, in name order. */
  public SortedMap<String, List<QueueReport>> queueReportsByPartition() {
    return parts.reports.queueReportsByPartition();
  }

  /** The queues that a namespace's pods may use, in name order. */
  public List<QueueAccess> accessOf(String namespace) {
    return AccessSurvey.of(parts.queues, namespace);
  }

  /** A sentence for each of the policy's mappings that is passed over. */
  public List<String> deadMappings() {
    return DeadMappings.among(
        state.policy().mappings(), parts.queues.queues().stream().map(Queue::spec).toList());
  }

  public DecisionLog decisions() {
    return parts.decisions;
  }

  /** How a pod stands now, with fresh figures. It changes nothing. Not for use inside a pass. */
  public Why why(String namespace, String name) {
    state.regroup();
    return parts.inquiry(namespace, name).answer();
  }

  /** Why each of these pods waits. One that is bound or gone is left out. */
  public Map<PodRef, WaitNotice> waitNotices(List<PodRef> refs) {
    return parts.notices.of(refs);
  }

  public PlacementFigures placementFigures() {
    return parts.reports.placementFigures();
  }

  public PlanView view() {
    return new PlanView(
        state, parts.queues, parts.book::refusalOf, parts.holds::history, parts.drain.views());
  }

  /** The steps of all searches so far. */
  public long work() {
    return state.work().done();
  }

  public Resources capacity() {
    return state.topology().capacity();
  }

  /** What {@link #snapshot()} leaves out: the figures of each pod that has devices, by UID. */
  public Map<String, Demand> demands() {
    return state.pods().stream()
        .filter(pod -> !pod.demand().equals(Demand.NONE))
        .collect(Collectors.toMap(pod -> pod.ref().uid(), Pod::demand));
  }

  /** The plan as of the last pass. */
  public PlanSnapshot snapshot() {
    return parts.reports.snapshot();
  }
}
