package dev.berth.simulator.promises;

import dev.berth.core.action.Action;
import dev.berth.core.model.PodInfo;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows each moved pod to its replacement, through restarts: it gets the room, and then rests.
 */
final class MovedPods {
  private static final class Moved {
    final PodInfo pod;
    final Set<String> before;
    @Nullable PodInfo replacement;
    boolean judged;

    Moved(PodInfo pod, Set<String> before) {
      this.pod = pod;
      this.before = before;
    }
  }

  private final Map<String, Moved> byUid = new LinkedHashMap<>();

  /** Call it after each step of the planner. */
  void follow(Knowledge known, List<Action> actions) {
    for (Moved moved : byUid.values()) {
      PodInfo now = known.facts.pod(moved.pod.ref().uid());
      if (moved.replacement == null && (now == null || !Pods.isLive(now))) {
        moved.replacement = replacementOf(moved, known);
      }
    }
    // Its eviction has failed, or was called off.
    byUid
        .values()
        .removeIf(
            moved ->
                isRunning(known, moved.pod)
                    && !known.plan.victims().contains(moved.pod.ref().uid()));
    for (Action action : actions) {
      PodInfo pod = known.facts.pod(action.pod().uid());
      if (action instanceof Action.Evict && pod != null && MoveCheck.isMoved(known, pod)) {
        checkHasRested(pod, known);
        Set<String> all =
            known.facts.pods().stream().map(each -> each.ref().uid()).collect(Collectors.toSet());
        byUid.put(pod.ref().uid(), new Moved(pod, all));
      }
    }
  }

  private static boolean isRunning(Knowledge known, PodInfo pod) {
    PodInfo now = known.facts.pod(pod.ref().uid());
    return now != null && Pods.isLive(now);
  }

  private @Nullable PodInfo replacementOf(Moved moved, Knowledge known) {
    return known.facts.pods().stream()
        .filter(
            pod ->
                Objects.equals(pod.owner(), moved.pod.owner())
                    && !moved.before.contains(pod.ref().uid()))
        .filter(
            pod ->
                !"StatefulSet".equals(Objects.requireNonNull(pod.owner()).kind())
                    || pod.ref().name().equals(moved.pod.ref().name()))
        .filter(pod -> byUid.values().stream().noneMatch(other -> replaces(pod, other)))
        .min(Comparator.comparing(PodInfo::createdAt).thenComparing(pod -> pod.ref().name()))
        .orElse(null);
  }

  boolean isReplacedBy(PodInfo pod, PodInfo replacement) {
    Moved moved = byUid.get(pod.ref().uid());
    return moved != null && replaces(replacement, moved);
  }

  private static boolean replaces(PodInfo pod, Moved moved) {
    return moved.replacement != null && moved.replacement.ref().equals(pod.ref());
  }

  private void checkHasRested(PodInfo pod, Knowledge known) {
    Promise.SETTLES.require(
        byUid.values().stream().noneMatch(moved -> replaces(pod, moved))
            || !pod.createdAt().plus(MoveCheck.REST).isAfter(known.now()),
        () -> pod.ref() + " replaced a moved pod, and is moved again soon");
  }

  /**
   * Call it after each pass. Kept room that could take the replacement goes only to its betters.
   */
  void checkHandovers(Knowledge known) {
    for (Moved moved : byUid.values()) {
      PodInfo pod =
          moved.replacement == null || moved.judged
              ? null
              : known.facts.pod(moved.replacement.ref().uid());
      Unit unit = pod == null ? null : known.census().unitOf(pod.ref().uid());
      if (pod == null || unit == null) {
        continue;
      }
      moved.judged = true;
      for (PlanSnapshot.Move move : known.before.moves()) {
        if (move.pod().ref().equals(moved.pod.ref())
            && Pods.isWaiting(pod)
            && known.isEligible(unit)) {
          Promise.REPLACEMENT_GETS_ROOM.require(
              known.holdsOfPods(known.plan).stream()
                      .anyMatch(hold -> isLikeOrBetter(hold, unit, move, known))
                  || known.plan.holds().containsKey(pod.ref().uid())
                  || !stillFits(new Seat(pod, move.destination()), unit, known),
              () -> "%s does not get its room on %s".formatted(pod.ref(), move.destination()));
        }
      }
    }
  }

  /** A controller's new pods are all alike, and an entitled unit could evict a borrower at once. */
  private static boolean isLikeOrBetter(
      Seat hold, Unit unit, PlanSnapshot.Move move, Knowledge known) {
    Unit holder = known.census().unitOf(hold.uid());
    return holder != null
        && hold.node().equals(move.destination())
        && (holder.workload.equals(unit.workload)
            || (known.ranking().placeOf(holder) < known.ranking().placeOf(unit)
                && (!known.ranking().isEntitled(unit) || holder.queue.equals(unit.queue))));
  }

  private static boolean stillFits(Seat seat, Unit unit, Knowledge known) {
    List<Seat> others =
        known.bound(pod -> !known.isLeaving(pod) || known.isStuck(pod) || known.isSlowToGo(pod));
    others.addAll(known.holdsOfPods(known.before));
    return known.isFreeToStart(unit, others)
        && new Room(known.facts, others).fits(unit.waiting(), seat.node()::equals);
  }
}
