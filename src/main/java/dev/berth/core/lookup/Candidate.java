package dev.berth.core.lookup;

import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.WorkloadKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pod of the namespace that is searched.
 *
 * @param membership null if Berth does not manage it
 * @param hasRoom whether it is bound or has a hold
 */
public record Candidate(PodInfo pod, @Nullable Membership membership, boolean hasRoom) {
  private static final Comparator<Candidate> MOST_TELLING =
      Comparator.comparingInt(Candidate::calm).thenComparing(Candidate::pod, PodInfo::inLine);

  /** The workload that the subject names, with the pod of it that most needs explaining. */
  public static Optional<Found> workloadAmong(List<Candidate> pods, Subject subject) {
    Map<WorkloadKey, List<Candidate>> members = new TreeMap<>();
    for (Candidate candidate : pods) {
      for (WorkloadKey object : candidate.objects()) {
        if (subject.covers(object)) {
          members.computeIfAbsent(object.withoutUid(), key -> new ArrayList<>()).add(candidate);
          break;
        }
      }
    }
    members.replaceAll((object, own) -> withWorkers(own, pods));
    return members.entrySet().stream()
        .min(Comparator.comparing(it -> Collections.min(it.getValue(), MOST_TELLING), MOST_TELLING))
        .map(it -> found(it.getKey(), it.getValue()));
  }

  /** What a name may have been meant to be: their workloads, and the pods that are in none. */
  public static List<WorkloadKey> namesAmong(Stream<Candidate> pods) {
    return pods.map(
            candidate ->
                candidate.objects().stream()
                    .findFirst()
                    .map(WorkloadKey::withoutUid)
                    .orElseGet(() -> candidate.named(KindNames.POD, candidate.pod().ref().name())))
        .distinct()
        .toList();
  }

  /** A SparkApplication owns only the driver, which owns the executors. */
  private static List<Candidate> withWorkers(List<Candidate> own, List<Candidate> all) {
    Membership driver = own.size() == 1 ? own.get(0).membership() : null;
    return driver == null || !driver.createsWorkers()
        ? own
        : all.stream()
            .filter(
                it -> it.membership != null && it.membership.workload().equals(driver.workload()))
            .toList();
  }

  private static Found found(WorkloadKey object, List<Candidate> members) {
    List<PodStatus> live =
        members.stream().map(it -> it.pod().status()).filter(PodStatus::isLive).toList();
    int waiting = (int) live.stream().filter(status -> status.node() == null).count();
    return new Found(
        object.namespace(),
        KindNames.shown(object),
        object.name(),
        Collections.min(members, MOST_TELLING).pod().ref().name(),
        live.size() - waiting,
        waiting);
  }

  /** All that it belongs to, the outermost first. */
  private List<WorkloadKey> objects() {
    List<WorkloadKey> objects = new ArrayList<>(4);
    if (membership != null) {
      objects.add(membership.workload());
      objects.addAll(membership.sources());
    } else {
      Optional.ofNullable(WorkloadKey.ofController(pod)).ifPresent(objects::add);
    }
    Owner owner = pod.owner();
    if (owner != null) {
      objects.add(named(owner.kind(), owner.name()));
    }
    return objects;
  }

  private WorkloadKey named(String kind, String name) {
    return new WorkloadKey(pod.ref().namespace(), kind, name, "");
  }

  private int calm() {
    PodStatus status = pod.status();
    if (!status.isLive()) {
      return 4;
    }
    if (status.node() == null) {
      return hasRoom ? 1 : 0;
    }
    return status.mark() != null ? 2 : 3;
  }
}
