package dev.berth.core.state.graph;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Keys;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.workload.WorkloadKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who is in a workload's gang. Only pods that carry {@code min-pods} take part, so that one pod's
 * annotation cannot tie its neighbours' fate to its own. The exception is a running leader whose
 * operator ties it to them anyway.
 *
 * @param size the gang's declared size
 * @param needed how many live pods it needs, after those that have succeeded
 * @param leader the pod whose size, queue and domain count: the oldest, and bound if any is
 * @param dissenters waiting pods that differ from a gang that is already running, each with why
 */
record Roster(
    int size,
    int needed,
    Pod leader,
    List<Pod> members,
    @Nullable Refusal problem,
    Map<Pod, Refusal> dissenters) {
  /** A member with a hold may be bound at any moment, so no newcomer takes its place. */
  private static final Comparator<Pod> BOUND_FIRST =
      Comparator.comparing((Pod pod) -> !pod.isBound())
          .thenComparing(pod -> pod.hold == null)
          .thenComparing(pod -> !pod.membership().isDriver())
          .thenComparing(Pod.BY_AGE);

  /** Null if the workload has no gang, or none any more. */
  static @Nullable Roster of(Workload workload) {
    List<Pod> named =
        workload.pods.stream()
            .filter(
                pod ->
                    pod.isLive()
                        && pod.confirmed
                        && pod.options.minPods() != null
                        && pod.problem() == null)
            .sorted(BOUND_FIRST)
            .toList();
    if (named.isEmpty()) {
      return null;
    }
    Pod leader = named.get(0);
    int size = requireNonNull(leader.options.minPods());
    int needed = size - succeeded(workload, named);
    if (needed <= 0) {
      return null;
    }
    Map<Pod, Refusal> dissenters = new LinkedHashMap<>();
    for (Pod pod : named) {
      Refusal dissent = pod.isBound() ? null : dissentOf(pod, leader);
      if (dissent != null) {
        dissenters.put(pod, dissent);
      }
    }
    List<Pod> members =
        named.stream()
            .filter(pod -> !dissenters.containsKey(pod))
            .limit(needed)
            .sorted(Pod.BY_AGE)
            .toList();
    Refusal problem = null;
    if (!leader.isBound() && !dissenters.isEmpty()) {
      problem = dissenters.values().iterator().next();
    } else if (members.size() < needed) {
      problem = incomplete(workload.key(), size, size - needed + members.size());
    }
    List<Pod> heads = workload.pods.stream().filter(pod -> joins(pod, leader)).toList();
    if (!heads.isEmpty()) {
      members = Stream.concat(heads.stream(), members.stream()).sorted(Pod.BY_AGE).toList();
    }
    return new Roster(size, needed + heads.size(), leader, members, problem, dissenters);
  }

  /** A unit is charged to one queue, in one partition, and under one reservation. */
  private static boolean joins(Pod pod, Pod leader) {
    return pod.membership().joinsWorkers()
        && pod.isStaying()
        && pod.assignment().account().equals(leader.assignment().account())
        && PodKeys.nameIn(pod.info, Keys.RESERVATION)
            .equals(PodKeys.nameIn(leader.info, Keys.RESERVATION));
  }

  private static Refusal incomplete(WorkloadKey key, int size, int present) {
    Step gang =
        Step.of(Step.Kind.GANG, key.name(), Step.State.REJECTED, "members are missing")
            .in(key.namespace())
            .withFigures(
                List.of(
                    Figure.count("required", size),
                    Figure.count("present", present),
                    Figure.count("missing", size - present)));
    return new Refusal(
        Reason.GANG_INCOMPLETE,
        present + " of " + size + " are there and able to start",
        List.of(gang));
  }

  int priority() {
    return members.stream().mapToInt(pod -> pod.assignment().priority()).max().orElseThrow();
  }

  boolean isShort() {
    return members.stream().filter(Pod::isBound).count() < needed;
  }

  /**
   * The members of this run that are done. A Job's own count outlives its deleted pods. Pods left
   * over from an earlier run under the same label do not count.
   */
  private static int succeeded(Workload workload, List<Pod> live) {
    Set<WorkloadKey> controllers =
        live.stream()
            .map(pod -> WorkloadKey.ofController(pod.info))
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    Instant firstCreated =
        live.stream().map(pod -> pod.info.createdAt()).min(Comparator.naturalOrder()).orElseThrow();
    long seen =
        workload.pods.stream()
            .filter(pod -> pod.hasSucceeded() && pod.options.minPods() != null)
            .filter(
                pod ->
                    controllers.contains(WorkloadKey.ofController(pod.info))
                        || !firstCreated.isAfter(
                            Objects.requireNonNullElse(
                                pod.status().runningSince(), pod.info.createdAt())))
            .count();
    int counted =
        controllers.stream()
            .mapToInt(key -> workload.succeededBy.getOrDefault(key.withoutUid(), 0))
            .sum();
    return Math.max((int) seen, counted);
  }

  private static @Nullable Refusal dissentOf(Pod pod, Pod leader) {
    Map<String, Function<Pod, String>> terms = new LinkedHashMap<>();
    terms.put(pod.membership().sizeSource(), each -> String.valueOf(each.options.minPods()));
    terms.put("the queue", each -> each.assignment().account().name());
    terms.put(
        Keys.RESERVATION,
        each -> Objects.toString(PodKeys.valueOf(each.info, Keys.RESERVATION), "unset"));
    terms.put("the partition", each -> each.assignment().account().partition());
    terms.put(Keys.WITHIN, each -> Objects.toString(each.options.within(), "unset"));
    return terms.entrySet().stream()
        .filter(term -> !term.getValue().apply(pod).equals(term.getValue().apply(leader)))
        .map(
            term ->
                new Refusal(
                    Reason.MEMBERS_DISAGREE,
                    "%s is %s for pod %s, but %s for another"
                        .formatted(
                            term.getKey(),
                            term.getValue().apply(pod),
                            pod.ref().name(),
                            term.getValue().apply(leader))))
        .findFirst()
        .orElse(null);
  }
}
