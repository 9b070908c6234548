package dev.berth.core.state.graph;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Keys;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.keys.RoleMinimums;
import dev.berth.core.model.workload.Seats;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.model.workload.WorkloadKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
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
 * @param leader the pod whose size, queue and domain count: the oldest of the first segment, and
 *     bound if any is
 * @param roles how many of its pods must have each role
 * @param dissenters waiting pods that differ from a gang that is already running, each with why
 */
record Roster(
    int size,
    int needed,
    Pod leader,
    List<Pod> members,
    Map<String, Integer> roles,
    @Nullable Refusal problem,
    Map<Pod, Refusal> dissenters) {
  /** A member with a hold may be bound at any moment, so no newcomer takes its place. */
  private static final Comparator<Pod> BOUND_FIRST =
      Comparator.comparing((Pod pod) -> !pod.isBound())
          .thenComparing(pod -> pod.hold == null)
          .thenComparing(pod -> !pod.membership().isDriver())
          // So that a gang with extra pods is made of whole segments.
          .thenComparing(
              Pod::segment, Comparator.nullsFirst(Comparator.comparingInt(Segment::number)))
          .thenComparing(Pod.BY_AGE);

  private record Succeeded(int total, Map<String, Integer> byRole) {}

  /** Something on which a member must agree with the leader. */
  private record Term(String name, @Nullable Object own, @Nullable Object leaders) {}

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
    Succeeded succeeded = succeeded(workload, named);
    int needed = size - succeeded.total();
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
    Map<String, Integer> roles = rolesOf(named, size, dissenters);
    Seats seats = new Seats(needed, roles, succeeded.byRole());
    List<Pod> seated = new ArrayList<>();
    for (Pod pod : named) {
      if (!dissenters.containsKey(pod) && seats.take(pod.membership().role().name())) {
        seated.add(pod);
      }
    }
    // Some pod must stand for a gang that has none of the roles that it needs.
    List<Pod> members =
        seated.isEmpty() ? List.of(leader) : seated.stream().sorted(Pod.BY_AGE).toList();
    Refusal problem = null;
    if (!leader.isBound() && !dissenters.isEmpty()) {
      problem = dissenters.values().iterator().next();
    } else if (seats.open() > 0) {
      problem = incomplete(workload.key(), size, roles, seats);
    }
    List<Pod> heads = workload.pods.stream().filter(pod -> joins(pod, leader)).toList();
    if (!heads.isEmpty()) {
      members = Stream.concat(heads.stream(), members.stream()).sorted(Pod.BY_AGE).toList();
    }
    return new Roster(size, needed + heads.size(), leader, members, roles, problem, dissenters);
  }

  /**
   * By Berth's own key, else by the framework. A waiting pod that contradicts it is a dissenter.
   */
  private static Map<String, Integer> rolesOf(
      List<Pod> named, int size, Map<Pod, Refusal> dissenters) {
    Map<String, Integer> roles = new TreeMap<>();
    Map<String, Integer> ofFramework = Map.of();
    for (Pod pod : named) {
      if (!dissenters.containsKey(pod)) {
        ofFramework = ofFramework.isEmpty() ? pod.membership().role().minimums() : ofFramework;
        Refusal dissent = addRoles(pod, roles, size);
        if (dissent != null && !pod.isBound()) {
          dissenters.put(pod, dissent);
        }
      }
    }
    Pod leader = named.get(0);
    if (leader.isBound()) {
      // The last pod of a role keeps its place for its replacement.
      leader.workload().pods.stream()
          .filter(pod -> pod.isTerminating() && Objects.equals(pod.options.minPods(), size))
          .sorted(Pod.BY_AGE)
          .forEach(pod -> addRoles(pod, roles, size));
    }
    return Collections.unmodifiableMap(roles.isEmpty() ? ofFramework : roles);
  }

  /** Adds all that the pod asks for, or else says why it cannot. */
  private static @Nullable Refusal addRoles(Pod pod, Map<String, Integer> roles, int size) {
    Map<String, Integer> stated = pod.options.roleMinPods();
    if (roles.entrySet().containsAll(stated.entrySet())) {
      return null;
    }
    Map<String, Integer> all = new TreeMap<>(stated);
    all.putAll(roles);
    String fault;
    if (!all.entrySet().containsAll(stated.entrySet())) {
      fault = "other pods ask for " + RoleMinimums.write(roles);
    } else if (all.size() > RoleMinimums.MOST_ROLES) {
      fault = "a gang may have only " + RoleMinimums.MOST_ROLES + " roles";
    } else if (RoleMinimums.total(all) > size) {
      fault =
          "with %s that is more than the gang's %d pods".formatted(RoleMinimums.write(roles), size);
    } else {
      roles.putAll(stated);
      return null;
    }
    return new Refusal(
        Reason.MEMBERS_DISAGREE,
        "%s is %s for pod %s, but %s"
            .formatted(Keys.ROLE_MIN_PODS, RoleMinimums.write(stated), pod.ref().name(), fault));
  }

  /** A unit is charged to one queue, in one partition, and under one reservation. */
  private static boolean joins(Pod pod, Pod leader) {
    return pod.membership().joinsWorkers()
        && pod.isStaying()
        && pod.assignment().account().equals(leader.assignment().account())
        && PodKeys.nameIn(pod.info, Keys.RESERVATION)
            .equals(PodKeys.nameIn(leader.info, Keys.RESERVATION));
  }

  private static Refusal incomplete(
      WorkloadKey key, int size, Map<String, Integer> roles, Seats seats) {
    int present = size - seats.open();
    Step gang =
        Step.of(Step.Kind.GANG, key.name(), Step.State.REJECTED, "members are missing")
            .in(key.namespace())
            .withFigures(
                List.of(
                    Figure.count("required", size),
                    Figure.count("present", present),
                    Figure.count("missing", size - present)));
    StringBuilder detail =
        new StringBuilder(present + " of " + size + " are there and able to start");
    List<Step> steps = new ArrayList<>(List.of(gang));
    for (Map.Entry<String, Integer> open :
        seats.openByRole().entrySet().stream().limit(Step.SAMPLE).toList()) {
      int required = requireNonNull(roles.get(open.getKey()));
      String count =
          "role %s has %d of %d".formatted(open.getKey(), required - open.getValue(), required);
      detail.append("; ").append(count);
      steps.add(
          Step.of(Step.Kind.GANG, key.name(), Step.State.REJECTED, count).in(key.namespace()));
    }
    return new Refusal(Reason.GANG_INCOMPLETE, detail.toString(), steps);
  }

  int priority() {
    return members.stream().mapToInt(pod -> pod.assignment().priority()).max().orElseThrow();
  }

  boolean isShort() {
    return problem != null || members.stream().filter(Pod::isBound).count() < needed;
  }

  /**
   * The members of this run that are done. A Job's own count outlives its deleted pods. Pods left
   * over from an earlier run under the same label do not count.
   */
  private static Succeeded succeeded(Workload workload, List<Pod> live) {
    if (workload.succeededBy.isEmpty() && workload.pods.stream().noneMatch(Pod::hasSucceeded)) {
      return new Succeeded(0, Map.of());
    }
    // Each with the role of its pods.
    Map<WorkloadKey, String> controllers = new HashMap<>();
    for (Pod pod : live) {
      WorkloadKey controller = WorkloadKey.ofController(pod.info);
      if (controller != null) {
        controllers.putIfAbsent(controller, pod.membership().role().name());
      }
    }
    Instant firstCreated =
        live.stream().map(pod -> pod.info.createdAt()).min(Comparator.naturalOrder()).orElseThrow();
    Map<String, Integer> seen =
        workload.pods.stream()
            .filter(pod -> pod.hasSucceeded() && pod.options.minPods() != null)
            .filter(
                pod ->
                    controllers.containsKey(WorkloadKey.ofController(pod.info))
                        || !firstCreated.isAfter(
                            Objects.requireNonNullElse(
                                pod.status().runningSince(), pod.info.createdAt())))
            .collect(
                Collectors.toMap(
                    pod -> pod.membership().role().name(), pod -> 1, Integer::sum, HashMap::new));
    Map<String, Integer> counted = new HashMap<>();
    controllers.forEach(
        (key, role) ->
            counted.merge(
                role, workload.succeededBy.getOrDefault(key.withoutUid(), 0), Integer::sum));
    int total = (int) Math.max(RoleMinimums.total(seen), RoleMinimums.total(counted));
    counted.forEach((role, count) -> seen.merge(role, count, Math::max));
    return new Succeeded(total, seen);
  }

  private static @Nullable Refusal dissentOf(Pod pod, Pod leader) {
    List<Term> terms =
        List.of(
            new Term(
                pod.membership().sizeSource(), pod.options.minPods(), leader.options.minPods()),
            new Term(
                "the queue",
                pod.assignment().account().name(),
                leader.assignment().account().name()),
            new Term(
                Keys.RESERVATION,
                PodKeys.valueOf(pod.info, Keys.RESERVATION),
                PodKeys.valueOf(leader.info, Keys.RESERVATION)),
            new Term(
                "the partition",
                (pod.assignment().follows(leader.assignment()) ? leader : pod)
                    .assignment()
                    .account()
                    .partition(),
                leader.assignment().account().partition()),
            new Term(Keys.WITHIN, pod.options.within(), leader.options.within()));
    for (Term term : terms) {
      if (!Objects.equals(term.own(), term.leaders())) {
        return new Refusal(
            Reason.MEMBERS_DISAGREE,
            "%s is %s for pod %s, but %s for another"
                .formatted(
                    term.name(),
                    Objects.toString(term.own(), "unset"),
                    pod.ref().name(),
                    Objects.toString(term.leaders(), "unset")));
      }
    }
    return null;
  }
}
