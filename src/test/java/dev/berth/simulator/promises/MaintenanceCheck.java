package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who may start on a node that has a maintenance time. */
final class MaintenanceCheck {
  static final Duration MARGIN = Duration.ofSeconds(30);

  private final Knowledge known;

  MaintenanceCheck(Knowledge known) {
    this.known = known;
  }

  static @Nullable Instant timeOf(@Nullable NodeInfo node) {
    return node == null || node.maintenance() == null ? null : node.maintenance().at();
  }

  /** How long after its start it says that it will be gone. */
  private @Nullable Duration lifeOf(PodInfo pod, @Nullable Duration own) {
    return Stream.concat(
            Stream.ofNullable(own),
            pod.managed()
                ? TimeLimitCheck.enforcedIn(known, known.shares().queueOf(pod)).stream()
                    .map(limit -> limit.plus(graceOf(pod)))
                : Stream.empty())
        .min(Comparator.naturalOrder())
        .orElse(null);
  }

  private static @Nullable Duration expectedRuntimeOf(PodInfo pod) {
    return Durations.parse("", pod.annotations().get(Keys.EXPECTED_RUNTIME));
  }

  boolean hasOverrun(PodInfo pod) {
    Duration own = expectedRuntimeOf(pod);
    Instant since = pod.status().runningSince();
    return own != null && since != null && since.plus(own).isBefore(known.now());
  }

  private EvictionTimes timesOf(PodInfo pod) {
    return pod.managed()
        ? known.timesOf(known.shares().queueOf(pod))
        : known.facts.policy().times();
  }

  Duration graceOf(PodInfo pod) {
    return Collections.min(List.of(pod.spec().gracePeriod(), timesOf(pod).maxGrace()));
  }

  /** From the first notice until the last of them has gone. */
  Duration timeToEvict(Collection<PodInfo> pods) {
    Duration notice = Duration.ZERO;
    Duration grace = Duration.ZERO;
    for (PodInfo pod : pods) {
      notice = Collections.max(List.of(notice, timesOf(pod).notice()));
      grace = Collections.max(List.of(grace, graceOf(pod)));
    }
    return notice.plus(grace);
  }

  boolean isOpen(PodInfo pod, NodeInfo node, boolean afterEvictions) {
    Instant time = timeOf(node);
    if (time == null) {
      return true;
    }
    Duration wait = afterEvictions ? timeToEvict(known.facts.pods()).plus(MARGIN) : Duration.ZERO;
    return endsBy(pod, known.now().plus(wait), pod.ref().isStandIn() ? time : time.minus(MARGIN));
  }

  /** A stand-in is there for its window, and a booked pod does not start before that. */
  private boolean endsBy(PodInfo pod, Instant earliest, Instant time) {
    Instant start =
        known.reservations.stream()
            .filter(report -> report.spec().name().equals(pod.labels().get(Keys.RESERVATION)))
            .map(ReservationReport::window)
            .filter(Objects::nonNull)
            .map(window -> window.start())
            .filter(opening -> pod.ref().isStandIn() || opening.isAfter(earliest))
            .findFirst()
            .orElse(earliest);
    Duration life = lifeOf(pod, known.isDoubtedUntil(pod, time) ? null : expectedRuntimeOf(pod));
    return life != null && !start.plus(life).isAfter(time);
  }

  /** Whether some node's maintenance could be what the unit lacks. */
  boolean mayKeepWaiting(Unit unit) {
    return known.facts.nodes().stream()
        .anyMatch(node -> unit.waiting().stream().anyMatch(pod -> !isOpen(pod, node, true)));
  }

  /** Nothing starts that would not end in time, but the rest of a gang that is under way. */
  void checkStart(Seat seat, boolean completesAGang) {
    Instant time = timeOf(known.facts.node(seat.node()));
    PodInfo told = Objects.requireNonNullElse(known.facts.pod(seat.uid()), seat.pod());
    Duration life = lifeOf(told, expectedRuntimeOf(told));
    Promise.WHERE_TO_PLACE.require(
        time == null || completesAGang || (life != null && !known.now().plus(life).isAfter(time)),
        () -> seat + " would run past the maintenance at " + time);
  }

  /** The asker must still end in time if it starts only once its victims have gone. */
  void checkAsker(Unit asker, List<PodInfo> victims) {
    Instant free =
        known
            .now()
            .plus(victims.stream().map(this::graceOf).reduce(Duration.ZERO, MaintenanceCheck::max));
    for (Seat hold : known.holdsOfPods(known.plan)) {
      Instant time = timeOf(known.facts.node(hold.node()));
      Promise.NO_USELESS_EVICTION.require(
          time == null
              || !asker.pods.contains(hold.pod())
              || !Pods.isWaiting(hold.pod())
              || endsBy(hold.pod(), free, time),
          () -> "%s evicts, and gets %s too late for %s".formatted(asker, hold.node(), time));
    }
  }

  private static Duration max(Duration one, Duration other) {
    return one.compareTo(other) > 0 ? one : other;
  }
}
