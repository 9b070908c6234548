package dev.berth.core.lookup;

import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.decision.log.DecisionQuery;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.state.ClusterState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks for one subject in a planner's state and decisions, on that planner's thread. */
public final class Finder {
  private static final int MOST_PODS_FOR_NAMES = 10_000;
  private static final int MOST_OTHER_NAMESPACES = 8;

  private final ClusterState state;
  private final DecisionLog decisions;

  public Finder(ClusterState state, DecisionLog decisions) {
    this.state = state;
    this.decisions = decisions;
  }

  /** What is there goes ahead of what is remembered, and a pod ahead of a workload. */
  public Optional<Found> find(Subject subject) {
    return presentPod(subject)
        .or(() -> presentWorkload(subject))
        .or(() -> pastPod(subject))
        .or(() -> podOutOfTime(subject))
        .or(() -> workloadWithoutPods(subject));
  }

  /** Only where a pod's name begins with the subject's, which is quick to tell. */
  public Optional<Found> findElsewhere(Subject subject) {
    return state.index().namespaces().stream()
        .filter(
            namespace ->
                state.index().inNamespace(namespace).stream()
                    .anyMatch(pod -> pod.ref().name().startsWith(subject.name())))
        .limit(MOST_OTHER_NAMESPACES)
        .map(namespace -> new Subject(namespace, subject.kind(), subject.name()))
        .flatMap(namesake -> presentPod(namesake).or(() -> presentWorkload(namesake)).stream())
        .findFirst();
  }

  public List<WorkloadKey> namesIn(String namespace) {
    return Candidate.namesAmong(candidates(namespace).limit(MOST_PODS_FOR_NAMES));
  }

  private Optional<Found> presentPod(Subject subject) {
    return podIf(
        subject,
        subject.mayBeAPod()
            && state.index().inNamespace(subject.namespace()).stream()
                .anyMatch(pod -> pod.ref().name().equals(subject.name())));
  }

  private Optional<Found> pastPod(Subject subject) {
    DecisionQuery query = DecisionQuery.ofPod(subject.namespace(), subject.name());
    return podIf(subject, subject.mayBeAPod() && !decisions.find(query, 1).isEmpty());
  }

  private Optional<Found> podOutOfTime(Subject subject) {
    return podIf(
        subject,
        subject.mayBeAPod()
            && state.lifetimes().endedForItsTime(subject.namespace(), subject.name()) != null);
  }

  private static Optional<Found> podIf(Subject subject, boolean known) {
    return known ? Optional.of(Found.pod(subject.namespace(), subject.name())) : Optional.empty();
  }

  private Optional<Found> presentWorkload(Subject subject) {
    return subject.mayBeAWorkload()
        ? Candidate.workloadAmong(candidates(subject.namespace()).toList(), subject)
        : Optional.empty();
  }

  /** A decision has no kind, so it is taken for the subject's only if no namesake could own it. */
  private Optional<Found> workloadWithoutPods(Subject subject) {
    if (!subject.mayBeAWorkload()) {
      return Optional.empty();
    }
    String namespace = subject.namespace();
    List<WorkloadKey> namesakes =
        KindNames.KINDS.stream()
            .map(kind -> new WorkloadKey(namespace, kind, subject.name(), ""))
            .filter(key -> state.workloads().controller(key) != null)
            .toList();
    Optional<WorkloadKey> own = namesakes.stream().filter(subject::covers).findFirst();
    boolean anothers =
        namesakes.size() > (own.isPresent() ? 1 : 0)
            || !subject.isPlausible()
            || presentWorkload(new Subject(namespace, null, subject.name())).isPresent();
    Instant since =
        own.map(state.workloads()::controller).map(ControllerInfo::createdAt).orElse(Instant.MIN);
    DecisionQuery query = new DecisionQuery(namespace, null, subject.name(), null, null, null);
    String lastPod =
        decisions.find(query, 1).stream()
            .filter(decision -> !anothers && !decision.at().isBefore(since))
            .map(decision -> decision.pod().name())
            .findFirst()
            .orElse(null);
    String kind = own.map(KindNames::shown).orElse(KindNames.WORKLOAD);
    return own.isEmpty() && lastPod == null
        ? Optional.empty()
        : Optional.of(new Found(namespace, kind, subject.name(), lastPod, 0, 0));
  }

  private Stream<Candidate> candidates(String namespace) {
    return state.index().inNamespace(namespace).stream()
        .map(
            pod ->
                new Candidate(
                    pod.info(),
                    pod.info().managed() ? pod.membership() : null,
                    pod.node() != null));
  }
}
