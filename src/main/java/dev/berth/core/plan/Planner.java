package dev.berth.core.plan;

import dev.berth.core.decision.DecisionLog;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.decision.Why;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.ClaimInfo;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Policy;
import dev.berth.core.model.Resources;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.core.model.UnreadableKind;
import dev.berth.core.queue.AccessSurvey;
import dev.berth.core.queue.DeadMappings;
import dev.berth.core.queue.InvalidQueues;
import dev.berth.core.queue.PartitionReport;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueAccess;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.QueueReports;
import dev.berth.core.queue.QueueSpec;
import dev.berth.core.queue.ReservationReport;
import dev.berth.core.queue.ReservationSpec;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Hold;
import dev.berth.core.state.Pod;
import dev.berth.core.view.PartitionSurvey;
import dev.berth.core.view.PlacementFigures;
import dev.berth.core.view.PlanView;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who starts where, and who is evicted. Facts go in through the {@code put} and {@code
 * remove} methods, in any order, and only note what changed. {@link #plan} does the work, and sends
 * its actions and decisions to the outbox. One thread owns a planner.
 */
public final class Planner {
  private record Labels(Map<String, String> labels) {}

  private final KeptFacts facts = new KeptFacts();
  private final World world;
  private final ClusterState state;
  private final Parts parts;
  private final Intake intake;
  private final Pass pass;
  private final Filter filter;
  private final Preemption preemption;
  private final WaitNotices notices;
  private final Strikes strikes;
  private final QueueChanges queues;
  private final WaitForecast forecast;

  public Planner(InstantSource clock, Outbox outbox) {
    world = World.create(clock, outbox);
    state = world.state();
    parts = Parts.create(world);
    intake = new Intake(world, parts);
    pass = new Pass(world, parts);
    filter = new Filter(world, parts, pass);
    preemption = new Preemption(world, parts, pass);
    notices = new WaitNotices(world, parts);
    strikes = new Strikes(world, facts);
    queues = new QueueChanges(world, parts);
    forecast = new WaitForecast(world, parts.waitlist().backlogs());
  }

  KeptFacts facts() {
    return facts;
  }

  World world() {
    return world;
  }

  void factsLoaded() {
    queues.factsLoaded();
  }

  void recall(Strikes.Tally tally) {
    strikes.recall(tally);
  }

  /**
   * Takes over another planner's node holds. Call it after the facts, and before the first pass.
   */
  public void recallNodeHolds(Map<String, PlanSnapshot.HeldNode> heldNodes) {
    heldNodes.forEach((name, held) -> PlannerCopy.holdAgain(state, name, held));
  }

  public void putNode(NodeInfo node) {
    facts.keep(node, Planner::putNode, node.name());
    strikes.nodeChanges(node.name(), node);
    parts.scaleDown().seen(node.name(), node.marks());
    // A change of marks alone must not disturb the plan.
    queues.put(node.withMarks(ScaleDownMarks.NONE));
  }

  public void removeNode(String name) {
    facts.drop(NodeInfo.class, name);
    strikes.nodeChanges(name, null);
    parts.scaleDown().seen(name, ScaleDownMarks.NONE);
    state.removeNode(name);
  }

  /** Takes every pod: unmanaged ones use room, and succeeded ones count towards their gang. */
  public void putPod(PodInfo pod) {
    facts.podChanged(pod.ref());
    intake.put(pod);
  }

  public void removePod(PodRef pod) {
    facts.podChanged(pod);
    intake.remove(pod);
  }

  /** The pods that a verb has shown, and the watch has not. */
  public List<PodRef> unconfirmedPods() {
    return parts.unconfirmed().refs();
  }

  /** Says that the API server does not have one of those. */
  public void disown(PodRef ref) {
    Pod pod = state.pod(ref.uid());
    if (pod != null) {
      intake.disown(pod);
    }
  }

  public void putController(ControllerInfo controller) {
    facts.keep(
        controller,
        Planner::putController,
        controller.namespace(),
        controller.kind(),
        controller.name());
    intake.put(controller);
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
    world.changes().wantReview();
  }

  public void removeBudget(String namespace, String name) {
    facts.drop(BudgetInfo.class, namespace, name);
    state.budgets().remove(namespace, name);
    world.changes().wantReview();
  }

  public void putClaim(ClaimInfo claim) {
    facts.keep(claim, Planner::putClaim, claim.namespace(), claim.name());
    state.putClaim(claim);
  }

  public void removeClaim(String namespace, String name) {
    facts.drop(ClaimInfo.class, namespace, name);
    state.removeClaim(namespace, name);
  }

  public void putNamespace(String name, Map<String, String> labels) {
    facts.keep(new Labels(labels), (to, its) -> to.putNamespace(name, its.labels()), name);
    state.labelNamespace(name, labels);
    queues.label(name, labels);
  }

  public void removeNamespace(String name) {
    facts.drop(Labels.class, name);
    state.labelNamespace(name, Map.of());
    queues.label(name, null);
  }

  public void putQueue(QueueSpec queue) {
    facts.keep(queue, Planner::putQueue, queue.name());
    queues.put(queue);
  }

  public void removeQueue(String name) {
    facts.drop(QueueSpec.class, name);
    queues.remove(name);
  }

  public void setInvalidQueues(InvalidQueues invalid) {
    facts.keep(invalid, Planner::setInvalidQueues);
    queues.setInvalid(invalid);
  }

  public void putPartition(PartitionSpec partition) {
    facts.keep(partition, Planner::putPartition, partition.name());
    queues.put(partition);
  }

  public void removePartition(String name) {
    facts.drop(PartitionSpec.class, name);
    queues.removePartition(name);
  }

  /** The default partition, then the others by name. */
  public List<PartitionReport> partitionReports() {
    return PartitionSurvey.of(state.topology());
  }

  public void putReservation(ReservationSpec reservation) {
    facts.keep(reservation, Planner::putReservation, reservation.name());
    parts.reservations().put(reservation);
  }

  public void removeReservation(String name) {
    facts.drop(ReservationSpec.class, name);
    parts.reservations().remove(name);
  }

  /** In name order, as of the last pass. */
  public List<ReservationReport> reservationReports() {
    return parts.reservations().reports();
  }

  /** What {@link #snapshot()} leaves out. */
  public List<PlanSnapshot.StandIn> standIns() {
    return parts.reservations().standIns();
  }

  public void setPolicy(Policy policy) {
    facts.keep(policy, Planner::setPolicy);
    boolean sameRule = policy.flakyNodes().equals(state.policy().flakyNodes());
    state.setPolicy(policy);
    queues.setMappings(policy.mappings());
    if (!sameRule) {
      strikes.ruleChanged();
    }
  }

  /**
   * Says whether the facts of one kind are keeping up with the cluster. No eviction begins while
   * any are not: its asker may be gone by now, or its victim's queue no longer borrowing.
   */
  public void setCurrent(String kind, boolean current) {
    parts.evictions().setCurrent(kind, current);
  }

  /** {@code cause} is what the API server said, if it did not accept the request. */
  public void answered(Action.Request request, EvictionAnswer answer, String cause) {
    parts.answers().add(request, answer, cause);
  }

  /**
   * Runs one pass. Call it first once every fact is loaded, then after each batch of facts or
   * verbs, and at {@link #nextPlanAt}.
   *
   * @param serveVerbs called at safe points of a long pass; it may call the three verbs alone
   */
  public void plan(Runnable serveVerbs) {
    queues.beforePass();
    pass.run(serveVerbs);
  }

  /** Has the next change reviewed at once, as it is by a planner that has been at rest. */
  public void skipPauseBetweenReviews() {
    pass.skipPauseBetweenReviews();
  }

  /** When {@link #plan} next has something to do, if no more facts come. */
  public Optional<Instant> nextPlanAt() {
    return pass.next();
  }

  /** The offered nodes that the pod may be bound to. Its hold is locked if there are any. */
  public FilterResult filter(PodInfo info, List<String> offeredNodes) {
    if (!info.managed()) {
      return new FilterResult(offeredNodes, Reason.FREE_ROOM);
    }
    Pod pod = inNewCycle(info);
    if (pod == null) {
      return FilterResult.refuse(Reason.PLANNING);
    }
    preemption.noteFiltered(pod);
    return filter.filter(pod, info.status(), offeredNodes);
  }

  /** Whether a managed pod that is being created is worth a gate. Not for use inside a pass. */
  public boolean wouldWait(PodInfo info, boolean dryRun) {
    return forecast.wouldWait(info, dryRun);
  }

  /** Says that kube-scheduler offers every node that fits a pod, and not a sample. */
  public void expectAllNodes() {
    parts.nominations().expectAllNodes();
  }

  /** From now on no pod is left behind the gate. */
  public void liftEveryGate() {
    parts.gates().liftAll();
  }

  /** A score from 0 to 10 for each offered node. */
  public int[] prioritize(PodInfo info, List<String> offeredNodes) {
    Pod pod = info.managed() ? waiting(info) : null;
    return pod == null ? new int[offeredNodes.size()] : filter.prioritize(pod, offeredNodes);
  }

  /**
   * Whether {@link #preempt} can give its true answer now. Inside a pass it can only veto, and
   * outside Enforce mode that is final: no write to a pod makes kube-scheduler preempt for it
   * again.
   */
  public boolean canAnswerPreempt() {
    return world.enforces() || !pass.isRunning();
  }

  /** The preemptions that kube-scheduler may choose from. None is a veto. */
  public List<NodeVictims> preempt(PodInfo info, List<NodeVictims> proposed) {
    if (!info.managed()) {
      catchUp();
      return preemption.steer(proposed);
    }
    Pod pod = inNewCycle(info);
    return pod == null
        ? List.of()
        : preemption.answer(pod, info.status().nominatedNode(), proposed);
  }

  /** kube-scheduler tries a pod again only after its last bind has failed. */
  private @Nullable Pod inNewCycle(PodInfo info) {
    Pod known = state.pod(info.ref().uid());
    if (known != null && !pass.isRunning()) {
      state.regroup();
      intake.retried(known);
    }
    return waiting(info);
  }

  private @Nullable Pod waiting(PodInfo info) {
    Pod pod = state.pod(info.ref().uid());
    if (pod == null && !pass.isRunning()) {
      pod = intake.putUnconfirmed(info);
    }
    catchUp();
    return pod != null && pod.isWaiting() ? pod : null;
  }

  private void catchUp() {
    if (!pass.isRunning() && (state.hasUrgentChanges() || parts.waitlist().unplanned() > 0)) {
      pass.runQuickly();
    }
  }

  /** Each queue's figures, {@code default} too, in name order. */
  public List<QueueReport> queueReports() {
    return queueReports(PartitionSpec.DEFAULT);
  }

  /** The same for the queues that may use a partition, or have pods in it. */
  public List<QueueReport> queueReports(String partition) {
    return new QueueReports(
            world.queues(), parts.waitlist()::isBorrowingBlocked, parts.entitledWaitingPods())
        .in(partition);
  }

  /** Those of each declared partition, in name order. */
  public SortedMap<String, List<QueueReport>> queueReportsByPartition() {
    SortedMap<String, List<QueueReport>> reports = new TreeMap<>();
    world.queues().partitions().stream()
        .map(PartitionTree::partition)
        .filter(name -> !name.equals(PartitionSpec.DEFAULT))
        .forEach(name -> reports.put(name, queueReports(name)));
    return reports;
  }

  /** The queues that a namespace's pods may use, in name order. */
  public List<QueueAccess> accessOf(String namespace) {
    return AccessSurvey.of(world.queues(), namespace);
  }

  /** A sentence for each of the policy's mappings that is passed over. */
  public List<String> deadMappings() {
    return DeadMappings.among(
        state.policy().mappings(), world.queues().queues().stream().map(Queue::spec).toList());
  }

  public DecisionLog decisions() {
    return world.decisions();
  }

  /** How a pod stands now, with fresh figures. It changes nothing. Not for use inside a pass. */
  public Why why(String namespace, String name) {
    if (!pass.isRunning()) {
      state.regroup();
    }
    return new Inquiry(world, parts, namespace, name).answer();
  }

  /** Why each of these pods waits. One that is bound or gone is left out. */
  public Map<PodRef, WaitNotice> waitNotices(List<PodRef> refs) {
    return notices.of(refs);
  }

  public PlacementFigures placementFigures() {
    Waitlist waitlist = parts.waitlist();
    return PlacementFigures.of(
        state,
        Stream.concat(waitlist.refusedUnits().stream(), waitlist.leftOutUnits().stream())
            .filter(unit -> !unit.isStandIn()));
  }

  public PlanView view() {
    return new PlanView(state, world.queues(), parts::refusalOf, parts.holds()::history);
  }

  /** The steps of all searches so far. */
  public long work() {
    return state.work().done();
  }

  public Resources capacity() {
    return state.topology().capacity();
  }

  /** The plan as of the last pass. */
  public PlanSnapshot snapshot() {
    Map<String, PlanSnapshot.HoldView> holds = new TreeMap<>();
    Map<String, Refusal> waits = new TreeMap<>();
    Set<String> gangMembers = new TreeSet<>();
    Set<String> victims = new TreeSet<>();
    Map<String, String> askers = new TreeMap<>();
    for (Pod pod : state.pods()) {
      if (pod.ref().isStandIn()) {
        continue;
      }
      String uid = pod.ref().uid();
      Hold hold = pod.hold();
      if (hold != null) {
        holds.put(
            uid,
            new PlanSnapshot.HoldView(
                hold.node().name(),
                pod.hasReached(Hold.Stage.CLEARED),
                pod.hasReached(Hold.Stage.PASSED)));
      }
      Refusal refusal = pod.isWaiting() ? parts.refusalOf(pod) : null;
      if (refusal != null) {
        waits.put(uid, refusal);
      }
      if (pod.isWaiting() && pod.hasUnit() && pod.unit().isGang()) {
        gangMembers.add(uid);
      }
      if (pod.isVictim() && pod.isStaying()) {
        victims.add(uid);
        Optional.ofNullable(pod.asker()).ifPresent(asker -> askers.put(uid, asker.toString()));
      }
    }
    return new PlanSnapshot(
        holds,
        waits,
        gangMembers,
        victims,
        askers,
        state.nodeUsage(),
        queueReports(),
        PlanSnapshot.HeldNode.byName(state.nodeHolds()),
        queueReportsByPartition());
  }
}
