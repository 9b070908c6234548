package dev.berth.core.remedy;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.TreeVerdict;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.core.whatif.Submission;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one change does to the facts of a cluster, on top of the changes before it. */
public final class Edits {
  private static final String NEW_NODE = "node-to-add-";
  private static final String HOSTNAME = "kubernetes.io/hostname";

  private final PlannerCopy copy;
  private final Instant now;

  // As this change and those before it leave them.
  private final Set<PodRef> members;
  private final Map<String, QueueSpec> declared;
  private final Set<String> raisedGuarantees = new HashSet<>();
  private final Set<String> addedNodes = new HashSet<>();
  private InvalidQueues invalid;
  private Policy inForce;

  // Of this change alone.
  private final List<QueueSpec> queues = new ArrayList<>();
  private final List<NodeInfo> nodes = new ArrayList<>();
  private final List<ResourceSlice> slices = new ArrayList<>();
  private final List<UnaryOperator<PodInfo>> podEdits = new ArrayList<>();
  private final List<PodInfo> newPods = new ArrayList<>();
  private final List<BudgetInfo> liftedBudgets = new ArrayList<>();
  private final List<ClaimInfo> claims = new ArrayList<>();
  private @Nullable Policy policy;
  private boolean recreatesPods;

  /** None so far. {@code members} are the pods of the workload that waits. */
  Edits(PlannerCopy copy, List<PodRef> members) {
    this.copy = copy;
    this.members = new LinkedHashSet<>(members);
    now = copy.takenAt().truncatedTo(ChronoUnit.SECONDS);
    declared = queuesOf(copy);
    invalid = copy.all(InvalidQueues.class).findAny().orElse(InvalidQueues.NONE);
    inForce = copy.all(Policy.class).findAny().orElse(Policy.DEFAULT);
  }

  private Edits(Edits before, Duration later) {
    copy = before.copy;
    now = before.now.plus(later);
    members = new LinkedHashSet<>(before.members);
    declared = new HashMap<>(before.declared);
    raisedGuarantees.addAll(before.raisedGuarantees);
    addedNodes.addAll(before.addedNodes);
    invalid = before.invalid;
    inForce = before.inForce;
  }

  /** One for each change, in order and with this pause between them. */
  List<Edits> then(List<Change> changes, Duration pause) {
    List<Edits> all = new ArrayList<>();
    Edits last = this;
    for (Change change : changes) {
      last = new Edits(last, all.isEmpty() ? Duration.ZERO : pause);
      change.effect().accept(last);
      all.add(last);
    }
    return all;
  }

  private static Map<String, QueueSpec> queuesOf(PlannerCopy copy) {
    return copy.all(QueueSpec.class).collect(Collectors.toMap(QueueSpec::name, spec -> spec));
  }

  /** The pods that {@link #edited} is for. */
  public Set<PodRef> members() {
    return members;
  }

  public Collection<QueueSpec> queues() {
    return queues;
  }

  public Collection<NodeInfo> nodes() {
    return nodes;
  }

  /** Those of the nodes that are added. */
  public List<ResourceSlice> slices() {
    return slices;
  }

  /** Null if it stays as it is. */
  public @Nullable Policy policy() {
    return policy;
  }

  public List<PodInfo> newPods() {
    return newPods;
  }

  public List<BudgetInfo> liftedBudgets() {
    return liftedBudgets;
  }

  /** The pod as it would be. One that has to be created again has lost its age. */
  public PodInfo edited(PodInfo pod, Instant time) {
    if (!pod.status().isLive()) {
      return pod;
    }
    PodInfo edited = pod;
    for (UnaryOperator<PodInfo> edit : podEdits) {
      edited = edit.apply(edited);
    }
    return recreatesPods && pod.status().node() == null
        ? edited.recreated(pod.ref(), time, pod.owner())
        : edited;
  }

  /** A Job's template cannot be edited, so it loses its age with its pods. */
  public List<ControllerInfo> recreatedJobs(Instant time) {
    if (!recreatesPods) {
      return List.of();
    }
    Set<WorkloadKey> owners =
        copy.pods()
            .filter(pod -> members.contains(pod.ref()))
            .flatMap(pod -> Stream.ofNullable(WorkloadKey.ofController(pod)))
            .map(WorkloadKey::withoutUid)
            .collect(Collectors.toSet());
    return copy.all(ControllerInfo.class)
        .filter(
            job ->
                owners.contains(new WorkloadKey(job.namespace(), Submission.JOB, job.name(), "")))
        .filter(job -> job.kind().equals(Submission.JOB))
        .map(
            job ->
                new ControllerInfo(
                    job.namespace(),
                    job.kind(),
                    job.name(),
                    time,
                    job.expectedPods(),
                    job.succeededPods(),
                    job.terms()))
        .toList();
  }

  void applyTo(Rehearsal rehearsal) {
    Planner planner = rehearsal.planner();
    // Holds on new nodes and pods' ages run from when the change is made.
    Instant madeAt = rehearsal.timestamp();
    queues.forEach(planner::putQueue);
    planner.setInvalidQueues(invalid);
    if (policy != null) {
      planner.setPolicy(policy);
    }
    nodes.forEach(node -> planner.putNode(adds(node.name()) ? node.withCreation(madeAt) : node));
    slices.forEach(planner::putDevices);
    claims.forEach(planner::putClaim);
    liftedBudgets.forEach(rehearsal::removeBudget);
    recreatedJobs(madeAt).forEach(planner::putController);
    if (!podEdits.isEmpty()) {
      members.forEach(member -> rehearsal.edit(member, pod -> edited(pod, madeAt)));
    }
    newPods.forEach(rehearsal::create);
  }

  /** Whether the Queues would be accepted beside the others. */
  boolean keepTheTreeValid() {
    Map<String, QueueSpec> before = queuesOf(copy);
    return declared.equals(before)
        || TreeVerdict.of(declared, before, Set.of()).inForce().equals(declared);
  }

  /** Whether a guarantee is raised at the cost of another team's. */
  boolean oversubscribe(Planner planner) {
    return !raisedGuarantees.isEmpty()
        && Stream.concat(
                Stream.of(planner.queueReports()),
                planner.queueReportsByPartition().values().stream())
            .flatMap(List::stream)
            .anyMatch(
                queue ->
                    raisedGuarantees.contains(queue.name()) && !queue.oversubscribed().isEmpty());
  }

  InvalidQueues invalidQueues() {
    return invalid;
  }

  /** False for a leaf that a template made, and for a queue {@code default} that has no object. */
  boolean isDeclared(String queue) {
    return declared.containsKey(queue);
  }

  /** A Queue that does not exist is created. */
  void editQueue(String name, UnaryOperator<QueueSpec> edit) {
    QueueSpec blank =
        new QueueSpec(
            name,
            now,
            List.of(),
            List.of(),
            Map.of(),
            Map.of(),
            null,
            EvictionTimes.Overrides.NONE);
    QueueSpec edited = edit.apply(declared.getOrDefault(name, blank));
    declared.put(name, edited);
    queues.add(edited);
    invalid = invalid.without(name);
  }

  void noteRaisedGuarantee(String queue) {
    raisedGuarantees.add(queue);
  }

  void editPolicy(UnaryOperator<Policy> edit) {
    inForce = edit.apply(inForce);
    policy = inForce;
  }

  void putNode(NodeInfo node) {
    nodes.add(node);
  }

  void addNodes(
      int count,
      Map<String, String> labels,
      List<Taint> taints,
      Resources allocatable,
      List<ResourceSlice> slicesOfModel) {
    Set<String> taken =
        copy.all(NodeInfo.class)
            .map(NodeInfo::name)
            .filter(name -> name.startsWith(NEW_NODE))
            .collect(Collectors.toSet());
    Stream.iterate(0, number -> number + 1)
        .map(number -> NEW_NODE + number)
        .filter(name -> !taken.contains(name) && addedNodes.add(name))
        .limit(count)
        .forEach(
            name -> {
              Map<String, String> own = new HashMap<>(labels);
              own.put(HOSTNAME, name);
              slicesOfModel.forEach(slice -> slices.add(slice.copyFor(name)));
              putNode(new NodeInfo(name, own, taints, allocatable, true).withCreation(now));
            });
  }

  /** When these are made. The wait that they are for may have been played far beyond that. */
  Instant madeAt() {
    return now;
  }

  boolean adds(String node) {
    return addedNodes.contains(node);
  }

  void editPods(UnaryOperator<PodInfo> edit) {
    podEdits.add(edit);
  }

  void editWaitingPods(UnaryOperator<PodInfo> edit) {
    editPods(pod -> pod.status().node() == null ? edit.apply(pod) : pod);
  }

  /** For a field that Kubernetes lets nobody edit. */
  void recreatePods(UnaryOperator<PodInfo> edit) {
    recreatesPods = true;
    editWaitingPods(edit);
  }

  void addPodLike(PodInfo pod) {
    String suffix = "+" + members.size();
    PodRef ref =
        new PodRef(pod.ref().namespace(), pod.ref().name() + suffix, pod.ref().uid() + suffix);
    members.add(ref);
    newPods.add(pod.recreated(ref, now, pod.owner()));
  }

  void lift(BudgetInfo budget) {
    liftedBudgets.add(budget);
  }

  void putClaim(ClaimInfo claim) {
    claims.add(claim);
  }

  Optional<LabelSelector> partitionSelector(String name) {
    return copy.all(PartitionSpec.class)
        .filter(it -> it.name().equals(name))
        .map(PartitionSpec::selector)
        .findAny();
  }

  /** Whether it edits pods that a controller would replace as they were. */
  boolean departFromATemplate() {
    return !podEdits.isEmpty()
        && !recreatesPods
        && copy.pods().anyMatch(pod -> pod.owner() != null && members.contains(pod.ref()));
  }
}
