package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks each opening of a window that came with warning: no fault struck, and nothing changed, for
 * as long as the slowest pod takes to leave.
 */
final class Openings {
  private static final Duration JUST = Duration.ofMillis(500);
  private static final Duration TO_START = Duration.ofSeconds(15);
  private static final Set<History.Kind> DISTURBANCES =
      Set.of(History.Kind.CHANGED, History.Kind.FINISHED, History.Kind.RESTARTED);

  private final World world;
  private final Recovery recovery;
  private final Exemptions exemptions;
  private final Supplier<@Nullable Knowledge> knowledge;

  /** {@code knowledge} gives null while Berth is down. */
  Openings(
      World world,
      Recovery recovery,
      Exemptions exemptions,
      Supplier<@Nullable Knowledge> knowledge) {
    this.world = world;
    this.recovery = recovery;
    this.exemptions = exemptions;
    this.knowledge = knowledge;
  }

  void expect(String reservation, Instant time) {
    if (time.minus(JUST).isAfter(world.now())) {
      world.agenda().at(time.minus(JUST), () -> checkBefore(reservation, time));
    }
  }

  private void checkBefore(String reservation, Instant time) {
    Knowledge known = knowledge.get();
    if (known != null && hasHadTime(known, time)) {
      List<String> toStart =
          new BookingCheck(known).checkRoomIsFree(reservation, new RestCheck(known, Map.of()));
      world.agenda().at(time.plus(TO_START), () -> checkStarted(known, toStart, time));
    }
  }

  /** The planner looks for other victims only once it has given up on a pod that does not go. */
  private boolean hasHadTime(Knowledge known, Instant opening) {
    Instant since = opening.minus(longestToLeave(known)).minus(TO_START.multipliedBy(2));
    return isCalmSince(since)
        && !exemptions.use(
            Exemption.CHANGE_NEAR_OPENING,
            known.facts.pods().stream().anyMatch(pod -> known.gotStuckAfter(pod, since)));
  }

  private void checkStarted(Knowledge known, List<String> uids, Instant opened) {
    if (isCalmSince(opened)) {
      for (String uid : uids) {
        PodInfo pod = known.facts.pod(uid);
        Unit unit = known.census().unitOf(uid);
        Promise.OPENS_ON_TIME.require(
            pod == null || !Pods.isWaiting(pod) || (unit != null && known.isTurnedDown(unit)),
            () -> "%s had its room when the window opened, and still waits".formatted(unit));
      }
    }
  }

  private boolean isCalmSince(Instant time) {
    return !exemptions.use(Exemption.RECENT_FAULT, recovery.end().isAfter(time))
        && !exemptions.use(
            Exemption.CHANGE_NEAR_OPENING,
            world.history().events().stream()
                .anyMatch(
                    event -> event.at().isAfter(time) && DISTURBANCES.contains(event.kind())));
  }

  private static Duration longestToLeave(Knowledge known) {
    Duration longest = Duration.ZERO;
    for (PodInfo pod : known.facts.pods()) {
      EvictionTimes times = known.timesOf(known.shares().queueOf(pod));
      Duration grace = Collections.min(List.of(pod.spec().gracePeriod(), times.maxGrace()));
      longest = Collections.max(List.of(longest, times.notice().plus(grace)));
    }
    return longest;
  }
}
