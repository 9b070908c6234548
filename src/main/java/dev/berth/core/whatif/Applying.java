package dev.berth.core.whatif;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does to a rehearsal what {@code kubectl apply} and the controllers would do to the cluster. */
final class Applying {
  /** How many pods a submission wants, and how many of its present ones stay and go. */
  record Change(int pods, int kept, int replaced) {}

  /** A controller that scales down keeps the pods that run, and of those the oldest. */
  private static final Comparator<PodInfo> FIRST_KEPT =
      Comparator.comparing((PodInfo pod) -> pod.status().node() == null)
          .thenComparing(PodInfo::createdAt);

  /** Some five seconds of testing devices against the selectors of new classes. */
  private static final long MOST_SELECTOR_STEPS = 50_000_000;

  private final PlannerCopy copy;
  private final Rehearsal rehearsal;

  Applying(PlannerCopy copy, Rehearsal rehearsal) {
    this.copy = copy;
    this.rehearsal = rehearsal;
  }

  Map<Submission.Id, Change> apply(Proposal proposal) {
    Map<String, Instant> ages =
        copy.all(QueueSpec.class).collect(toMap(QueueSpec::name, QueueSpec::createdAt));
    InvalidQueues invalid = copy.all(InvalidQueues.class).findFirst().orElse(InvalidQueues.NONE);
    for (QueueSpec queue : proposal.queues()) {
      Instant createdAt = ages.getOrDefault(queue.name(), rehearsal.timestamp());
      rehearsal.planner().putQueue(queue.withCreatedAt(createdAt));
      invalid = invalid.without(queue.name());
    }
    rehearsal.planner().setInvalidQueues(invalid);
    proposal.namespaces().forEach(this::label);
    applyPartitions(proposal.partitions());
    applyReservations(proposal.reservations());
    if (proposal.policy() != null) {
      rehearsal.planner().setPolicy(proposal.policy());
    }
    Set<List<String>> claims = copy.all(ClaimInfo.class).map(Applying::key).collect(toSet());
    proposal.claims().stream()
        .filter(claim -> !claims.contains(key(claim)))
        .forEach(rehearsal.planner()::putClaim);
    applyDevices(proposal.devices());

    Map<Submission.Id, ControllerInfo> controllers =
        copy.all(ControllerInfo.class)
            .collect(
                toMap(it -> new Submission.Id(it.kind(), it.namespace(), it.name()), it -> it));
    Map<Submission.Id, List<PodInfo>> present =
        Submission.podsOf(proposal.submissions(), rehearsal.pods());
    Map<Submission.Id, Change> changes = new HashMap<>();
    for (Submission submission : proposal.submissions()) {
      Submission.Id id = submission.id();
      changes.put(
          id,
          submission.isManaged()
              ? submit(submission, controllers.get(id), requireNonNull(present.get(id)))
              : new Change(submission.pods().size(), 0, 0));
    }
    return changes;
  }

  /** A label that the manifest leaves out stays, as one does that somebody else has set. */
  private void label(String namespace, Map<String, String> labels) {
    Map<String, String> all = new HashMap<>(new Lookup(rehearsal.planner()).labelsOf(namespace));
    all.putAll(labels);
    rehearsal.planner().putNamespace(namespace, all);
  }

  private void applyPartitions(List<PartitionSpec> partitions) {
    Map<String, Instant> ages =
        copy.all(PartitionSpec.class).collect(toMap(PartitionSpec::name, PartitionSpec::createdAt));
    for (PartitionSpec it : partitions) {
      Instant createdAt = ages.getOrDefault(it.name(), rehearsal.timestamp());
      rehearsal
          .planner()
          .putPartition(new PartitionSpec(it.name(), createdAt, it.selector(), it.mode()));
    }
  }

  /** A Reservation cannot be edited, so one that differs from its namesake is a new one. */
  private void applyReservations(List<ReservationSpec> reservations) {
    Set<ReservationSpec> present =
        copy.all(ReservationSpec.class).map(it -> it.asNew(Instant.EPOCH)).collect(toSet());
    reservations.stream()
        .filter(it -> !present.contains(it.asNew(Instant.EPOCH)))
        .forEach(it -> rehearsal.planner().putReservation(it.asNew(rehearsal.timestamp())));
  }

  private void applyDevices(List<DeviceFact> facts) {
    if (facts.isEmpty()) {
      return;
    }
    Map<List<String>, DeviceFact> present =
        copy.deviceFacts().collect(toMap(Applying::key, Function.identity()));
    List<DeviceFact> changed =
        facts.stream()
            .filter(fact -> !fact.equals(present.get(key(fact))))
            .filter(fact -> !(fact instanceof ResourceClaim && present.containsKey(key(fact))))
            .toList();
    requireTimeForClasses(changed);
    changed.forEach(rehearsal.planner()::putDevices);
    Set<List<String>> templates =
        changed.stream()
            .filter(DeviceFact.Template.class::isInstance)
            .map(fact -> List.of(fact.namespace(), fact.name()))
            .collect(toSet());
    for (PodInfo pod : List.copyOf(rehearsal.pods())) {
      if (pod.status().node() == null
          && pod.spec().constraints().deviceClaims().stream()
              .filter(claim -> claim.fromTemplate() && !pod.claimNames().containsKey(claim.name()))
              .anyMatch(
                  claim -> templates.contains(List.of(pod.ref().namespace(), claim.source())))) {
        rehearsal.makeClaimsOf(pod);
      }
    }
  }

  /** The planner takes a class to be an administrator's, and tests every device in one go. */
  private void requireTimeForClasses(List<DeviceFact> facts) {
    List<Device> devices =
        copy.deviceFacts()
            .flatMap(
                fact -> fact instanceof ResourceSlice it ? it.devices().stream() : Stream.empty())
            .toList();
    long steps = 0;
    for (DeviceFact fact : facts) {
      if (fact instanceof DeviceFact.DeviceClass added) {
        for (Device device : devices) {
          steps += 1 + added.selectors().stream().mapToLong(it -> it.test(device).steps()).sum();
          if (steps > MOST_SELECTOR_STEPS) {
            throw new WhatIf.OutOfTime();
          }
        }
      }
    }
  }

  private static List<String> key(DeviceFact fact) {
    return List.of(fact.kind(), fact.namespace(), fact.name());
  }

  private static List<String> key(ClaimInfo claim) {
    return List.of(claim.namespace(), claim.name());
  }

  private Change submit(
      Submission submission, @Nullable ControllerInfo known, List<PodInfo> present) {
    Submission.Id id = submission.id();
    List<PodInfo> live =
        present.stream().filter(pod -> pod.status().isLive()).sorted(FIRST_KEPT).toList();
    // A Job that has ended can only be deleted and created again.
    ControllerInfo former = id.kind().equals(Submission.JOB) && live.isEmpty() ? null : known;
    int succeeded = former == null ? 0 : former.succeededPods();
    int wanted =
        Math.max(0, Math.min(submission.pods().size(), submission.completions() - succeeded));
    if (!id.kind().equals(Submission.POD)) {
      Instant createdAt = former == null ? rehearsal.timestamp() : former.createdAt();
      rehearsal
          .planner()
          .putController(
              new ControllerInfo(
                      id.namespace(),
                      id.kind(),
                      id.name(),
                      createdAt,
                      wanted,
                      succeeded,
                      submission.terms())
                  .withPodsToCome(
                      submission.completions() == Submission.ENDLESS
                          ? 0
                          : Math.max(0, submission.completions() - succeeded - wanted)));
    }
    Map<String, PodInfo> planned = byName(submission.pods());
    List<PodInfo> kept =
        live.stream()
            .limit(id.hasFixedNames() || wanted > 0 ? live.size() : 0)
            .filter(
                pod ->
                    isAlike(
                        pod,
                        id.hasFixedNames()
                            ? planned.get(pod.ref().name())
                            : submission.pods().get(0)))
            .limit(wanted)
            .toList();
    Set<PodRef> staying = kept.stream().map(PodInfo::ref).collect(toSet());
    for (PodInfo pod : former == null || id.hasFixedNames() ? present : live) {
      if (!staying.contains(pod.ref())) {
        rehearsal.delete(pod, pod.spec().gracePeriod());
      }
    }
    Owner owner = kept.isEmpty() ? null : kept.get(0).owner();
    if (id.hasFixedNames()) {
      createByName(submission, byName(present), staying, owner);
    } else {
      submission.pods().subList(kept.size(), wanted).forEach(pod -> create(pod, owner));
    }
    return new Change(wanted, kept.size(), live.size() - kept.size());
  }

  private void createByName(
      Submission submission,
      Map<String, PodInfo> present,
      Set<PodRef> staying,
      @Nullable Owner owner) {
    PodRef before = null;
    for (PodInfo pod : submission.pods()) {
      PodInfo namesake = present.get(pod.ref().name());
      if (namesake != null && staying.contains(namesake.ref())) {
        before = namesake.ref();
        continue;
      }
      Runnable create = () -> create(pod, owner);
      Runnable inTurn =
          namesake == null ? create : () -> rehearsal.onceGone(namesake.ref(), create);
      if (submission.oneAtATime() && before != null) {
        rehearsal.onceRunning(before, inTurn);
      } else {
        inTurn.run();
      }
      before = pod.ref();
    }
  }

  /** New pods join the workload of those that are kept by having their owner. */
  private void create(PodInfo pod, @Nullable Owner ownerOfKept) {
    Owner own = pod.owner();
    Owner owner =
        own == null || ownerOfKept == null
            ? own
            : new Owner(own.kind(), own.name(), ownerOfKept.uid());
    rehearsal.create(pod.recreated(pod.ref(), pod.createdAt(), owner).withStatus(pod.status()));
  }

  private static Map<String, PodInfo> byName(List<PodInfo> pods) {
    return pods.stream()
        .collect(toMap(pod -> pod.ref().name(), Function.identity(), (first, second) -> first));
  }

  /** Admission adds to a pod, so only what decides its queue, rank and nodes is compared. */
  private static boolean isAlike(PodInfo present, @Nullable PodInfo planned) {
    if (planned == null) {
      return false;
    }
    PodSpec has = present.spec();
    PodSpec wants = planned.spec();
    return present.managed()
        && has.requests().equals(wants.requests())
        && has.constraints().deviceClaims().equals(wants.constraints().deviceClaims())
        && has.priority() == wants.priority()
        && has.serviceAccount().equals(wants.serviceAccount())
        && has.constraints().nodeSelectors().equals(wants.constraints().nodeSelectors())
        && has.constraints().tolerations().containsAll(wants.constraints().tolerations())
        && outlineOfPeerRules(has.constraints()).equals(outlineOfPeerRules(wants.constraints()))
        && present
            .withAnnotation(Keys.EITHER_PLACE, null)
            .annotations()
            .equals(planned.annotations())
        && Stream.concat(present.labels().keySet().stream(), planned.labels().keySet().stream())
            .filter(key -> key.startsWith(Keys.PREFIX))
            .allMatch(key -> Objects.equals(present.labels().get(key), planned.labels().get(key)));
  }

  /** Without the selectors, to which admission adds the values of {@code matchLabelKeys}. */
  private static List<List<String>> outlineOfPeerRules(Constraints rules) {
    return List.of(
        rules.affinity().stream().map(Constraints.PeerTerm::topologyKey).toList(),
        rules.antiAffinity().stream().map(Constraints.PeerTerm::topologyKey).toList(),
        rules.spread().stream().map(it -> it.topologyKey() + " " + it.maxSkew()).toList());
  }
}
