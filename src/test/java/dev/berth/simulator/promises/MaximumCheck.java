package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Promise 3. Once filter has passed one pod of a unit it passes the rest, so they may exceed a
 * maximum if it has fallen since, or if usage has grown by another hand than the planner's.
 */
final class MaximumCheck {
  /** What a pod counts for, and under which queues. */
  private record Charge(List<String> queues, Resources requests) {}

  /** How things stood when a unit began to start. Pods go by UID. */
  private record Start(
      Map<String, Map<String, Long>> maximums, Map<String, Charge> charges, Set<String> seated) {}

  private final Knowledge known;
  private final Map<String, Start> starts = new HashMap<>();

  MaximumCheck(Knowledge known) {
    this.known = known;
  }

  /** {@code others} are the managed pods that are bound or being bound. */
  void check(Unit unit, Seat seat, List<Seat> others) {
    Shares shares = known.shares();
    Resources requests = seat.pod().spec().requests();
    Start start = startUnderWay(unit);
    for (String level : levelsOf(seat.pod(), seat.node())) {
      Resources used = shares.load(level, others);
      for (String name : requests.names()) {
        Promise.MAXIMUM_HOLDS.require(
            used.get(name) + requests.get(name) <= shares.maximum(level, name)
                || known.exemptions.use(
                    Exemption.MAXIMUM_CHANGED_IN_FLIGHT,
                    start != null
                        && (hasFallen(start, level, name)
                            || hasGrown(start, level, name, seat.pod())
                            || others.stream()
                                .anyMatch(other -> hasGrown(start, level, name, other.pod())))),
            () -> "%s starts while %s uses (%s)".formatted(seat, level, used));
      }
    }
    starts.put(seat.uid(), start != null ? start : startOf(unit, others));
  }

  private @Nullable Start startUnderWay(Unit unit) {
    return unit.pods.stream()
        .map(pod -> pod.ref().uid())
        .filter(this::wasInFlight)
        .map(starts::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private boolean wasInFlight(String uid) {
    PlanSnapshot.HoldView hold = known.before.holds().get(uid);
    return hold != null && hold.passed();
  }

  private Start startOf(Unit unit, List<Seat> others) {
    Shares shares = known.shares();
    Map<String, Map<String, Long>> maximums = new HashMap<>();
    for (String level :
        unit.pods.stream().flatMap(pod -> chargeOf(pod).queues().stream()).toList()) {
      maximums.put(
          level,
          Unit.requestsOf(unit.pods).names().stream()
              .collect(Collectors.toMap(name -> name, name -> shares.maximum(level, name))));
    }
    return new Start(
        maximums,
        known.facts.pods().stream()
            .filter(PodInfo::managed)
            .collect(Collectors.toMap(pod -> pod.ref().uid(), this::chargeOf)),
        others.stream().map(Seat::uid).collect(Collectors.toSet()));
  }

  private Charge chargeOf(PodInfo pod) {
    PlanSnapshot.HoldView hold = known.plan.holds().get(pod.ref().uid());
    String node = Objects.requireNonNullElse(pod.status().node(), hold == null ? "" : hold.node());
    return new Charge(levelsOf(pod, node), pod.spec().requests());
  }

  /** A guest is under the maximums of two partitions. */
  private List<String> levelsOf(PodInfo pod, String node) {
    Shares shares = known.shares();
    return Stream.of(shares.queueOf(pod), shares.hostOf(new Seat(pod, node)))
        .distinct()
        .flatMap(queue -> shares.lineage().of(queue).stream())
        .toList();
  }

  private boolean hasFallen(Start start, String level, String name) {
    return known.shares().maximum(level, name)
        < start.maximums().getOrDefault(level, Map.of()).getOrDefault(name, Long.MAX_VALUE);
  }

  /** Whether the pod was resized, came under the queue, or was bound without passing filter. */
  private boolean hasGrown(Start start, String level, String name, PodInfo pod) {
    String uid = pod.ref().uid();
    Charge now = chargeOf(pod);
    Charge then = start.charges().getOrDefault(uid, now);
    return now.queues().contains(level)
        && now.requests().get(name) > 0
        && (!then.queues().contains(level)
            || (then.requests().get(name) < now.requests().get(name) && !name.equals(Workload.GPU))
            || !(start.seated().contains(uid) || known.passes.containsKey(uid)));
  }
}
