package dev.berth.core.remedy;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.ClaimInfo;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.TreeVerdict;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.core.whatif.Submission;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What some changes do to the facts of a cluster. */
public final class Edits {
  private static final String NEW_NODE = "node-to-add-";
  private static final String HOSTNAME = "kubernetes.io/hostname";

  private final PlannerCopy copy;
  private final Set<PodRef> members;
  private final Map<String, QueueSpec> declared;
  private final Map<String, QueueSpec> queues = new LinkedHashMap<>();
  private final Set<String> raisedGuarantees = new HashSet<>();
  private final Map<String, NodeInfo> nodes = new LinkedHashMap<>();
  private final List<UnaryOperator<PodInfo>> podEdits = new ArrayList<>();
  private final List<PodInfo> newPods = new ArrayList<>();
  private final List<BudgetInfo> liftedBudgets = new ArrayList<>();
  private final List<ClaimInfo> claims = new ArrayList<>();
  private @Nullable Policy policy;
  private boolean recreatesPods;

  /** {@code members} are the pods of the workload that waits. */
  Edits(PlannerCopy copy, Set<PodRef> members, List<Change> changes) {
    this.copy = copy;
    this.members = members;
    declared = copy.all(QueueSpec.class).collect(Collectors.toMap(QueueSpec::name, spec -> spec));
    changes.forEach(change -> change.effect().accept(this));
  }

  public Collection<QueueSpec> queues() {
    return queues.values();
  }

  public Collection<NodeInfo> nodes() {
    return nodes.values();
  }

  /** Null if it stays as it is. */
  public @Nullable Policy policy() {
    return policy;
  }

  public List<PodInfo> newPods() {
    return newPods.stream().map(pod -> withEdits(pod, now())).toList();
  }

  public List<BudgetInfo> liftedBudgets() {
    return liftedBudgets;
  }

  /** The pod as it would be. One that has to be created again has lost its age. */
  public PodInfo edited(PodInfo pod, Instant now) {
    return members.contains(pod.ref()) && pod.status().isLive() ? withEdits(pod, now) : pod;
  }

  private PodInfo withEdits(PodInfo pod, Instant now) {
    PodInfo edited = pod;
    for (UnaryOperator<PodInfo> edit : podEdits) {
      edited = edit.apply(edited);
    }
    return recreatesPods && pod.status().node() == null
        ? edited.recreated(pod.ref(), now, pod.owner())
        : edited;
  }

  /** A Job's template cannot be edited, so it loses its age with its pods. */
  public List<ControllerInfo> recreatedJobs(Instant now) {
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
                    now,
                    job.expectedPods(),
                    job.succeededPods(),
                    job.terms()))
        .toList();
  }

  void applyTo(Rehearsal rehearsal) {
    Planner planner = rehearsal.planner();
    InvalidQueues invalid = invalidQueues();
    for (QueueSpec queue : queues.values()) {
      planner.putQueue(queue);
      invalid = invalid.without(queue.name());
    }
    planner.setInvalidQueues(invalid);
    if (policy != null) {
      planner.setPolicy(policy);
    }
    nodes.values().forEach(planner::putNode);
    claims.forEach(planner::putClaim);
    liftedBudgets.forEach(rehearsal::removeBudget);
    recreatedJobs(now()).forEach(planner::putController);
    members.forEach(member -> rehearsal.edit(member, pod -> edited(pod, now())));
    newPods().forEach(rehearsal::create);
  }

  /** Whether the Queues would be accepted beside the others. */
  boolean keepTheTreeValid() {
    Map<String, QueueSpec> wanted = new HashMap<>(declared);
    wanted.putAll(queues);
    return queues.isEmpty() || TreeVerdict.of(wanted, declared, Set.of()).inForce().equals(wanted);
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

  /** As the API server would write it. */
  Instant now() {
    return copy.takenAt().truncatedTo(ChronoUnit.SECONDS);
  }

  InvalidQueues invalidQueues() {
    return copy.all(InvalidQueues.class).findAny().orElse(InvalidQueues.NONE);
  }

  /** False for a leaf that a template made, and for a queue {@code default} that has no object. */
  boolean isDeclared(String queue) {
    return queues.containsKey(queue) || declared.containsKey(queue);
  }

  /** A Queue that does not exist is created. */
  void editQueue(String name, UnaryOperator<QueueSpec> edit) {
    QueueSpec blank =
        new QueueSpec(
            name,
            now(),
            List.of(),
            List.of(),
            Map.of(),
            Map.of(),
            null,
            EvictionTimes.Overrides.NONE);
    queues.put(name, edit.apply(queues.getOrDefault(name, declared.getOrDefault(name, blank))));
  }

  void noteRaisedGuarantee(String queue) {
    raisedGuarantees.add(queue);
  }

  void editPolicy(UnaryOperator<Policy> edit) {
    policy =
        edit.apply(
            policy != null ? policy : copy.all(Policy.class).findAny().orElse(Policy.DEFAULT));
  }

  void putNode(NodeInfo node) {
    nodes.put(node.name(), node);
  }

  void addNodes(int count, Map<String, String> labels, List<Taint> taints, Resources allocatable) {
    Set<String> taken =
        copy.all(NodeInfo.class)
            .map(NodeInfo::name)
            .filter(name -> name.startsWith(NEW_NODE))
            .collect(Collectors.toSet());
    Stream.iterate(nodes.size(), number -> number + 1)
        .map(number -> NEW_NODE + number)
        .filter(name -> !taken.contains(name) && !nodes.containsKey(name))
        .limit(count)
        .forEach(
            name -> {
              Map<String, String> own = new HashMap<>(labels);
              own.put(HOSTNAME, name);
              putNode(new NodeInfo(name, own, taints, allocatable, true).withCreation(now()));
            });
  }

  boolean adds(String node) {
    return node.startsWith(NEW_NODE) && nodes.containsKey(node);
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
    String suffix = "+" + newPods.size();
    PodRef ref =
        new PodRef(pod.ref().namespace(), pod.ref().name() + suffix, pod.ref().uid() + suffix);
    newPods.add(pod.recreated(ref, now(), pod.owner()));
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
}
