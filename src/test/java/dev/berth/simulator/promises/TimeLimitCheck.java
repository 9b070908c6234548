package dev.berth.simulator.promises;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Kubelets;
import dev.berth.simulator.cluster.Pods;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** No pod is ended early or unwarned, none runs past its limit, and no end is a free retry. */
final class TimeLimitCheck {
  static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final Duration WARNING = Duration.ofMinutes(15);
  private static final Duration LAG = Duration.ofSeconds(5);

  private final Facts truth;
  // By UID, and through restarts: the earliest start in any gang that the pod has run in.
  private final Map<String, Instant> starts = new HashMap<>();
  private final Map<String, Instant> lastTold = new HashMap<>();
  // The watch may still show the warning that was withdrawn.
  private final Set<String> calledOff = new HashSet<>();
  private final Set<String> ended = new HashSet<>();
  private Set<String> lateBefore = Set.of();

  TimeLimitCheck(Facts truth) {
    this.truth = truth;
  }

  /** The limit that ends the queue's pods. */
  static Optional<Duration> enforcedIn(Knowledge known, String queue) {
    return new Options(known.facts, queue)
        .get(own -> own.limits().maxRuntime())
        .filter(unused -> known.facts.policy().mode() == Policy.Mode.ENFORCE);
  }

  void check(Knowledge known, List<Action> actions) {
    Set<String> endedNow = new HashSet<>();
    for (Action action : actions) {
      PodInfo pod = known.facts.pod(action.pod().uid());
      if (pod != null && action instanceof Action.TellTime tell && tell.notice() != null) {
        if (!tell.notice().hasEnded()) {
          checkWarning(known, pod, tell.notice());
        } else if (ended.add(pod.ref().uid())) {
          endedNow.add(pod.ref().uid());
          checkEnd(known, pod);
          known.noteOutOfTime(pod);
        }
      } else if (pod != null) {
        if (action instanceof Action.TellTime) {
          calledOff.add(pod.ref().uid());
        }
        checkOther(known, pod, action);
      }
    }
    endedNow.forEach(uid -> checkGangFollows(known, requireNonNull(known.facts.pod(uid))));
  }

  /** A new planner judges afresh the ends that were lost with the last. */
  void restarted() {
    ended.clear();
    lateBefore = Set.of();
  }

  private void checkWarning(Knowledge known, PodInfo pod, TimeNotice notice) {
    Duration limit = limitOf(known, pod);
    List<PodInfo> gang = gangOf(known, pod);
    Instant start = noteStart(pod, gang);
    Instant now = known.now();
    boolean first = gang.stream().noneMatch(each -> wasTold(each, notice.endsAt()));
    Duration owed = Collections.min(List.of(WARNING, limit)).minus(LAG);
    require(!notice.endsAt().isBefore(start.plus(limit)), pod, "is told an end before its limit");
    require(!first || !notice.endsAt().isBefore(now.plus(owed)), pod, "gets too short a warning");
    Instant own = Optional.ofNullable(pod.status().runningSince()).orElse(now);
    require(
        !first
            || !notice.endsAt().isAfter(own.plus(limit))
            || !notice.endsAt().isAfter(now.plus(WARNING).plusSeconds(1)),
        pod,
        "is given longer than its limit and a warning");
    TimeNotice shown = pod.status().timeNotice();
    require(
        calledOff.remove(pod.ref().uid())
            || shown == null
            || first
            || !notice.endsAt().isBefore(shown.endsAt())
            || wasTold(pod, notice.endsAt()),
        pod,
        "has its end brought forward");
    lastTold.put(pod.ref().uid(), notice.endsAt());
  }

  /** Whether the pod was told of that end before, or has a warning of an earlier one. */
  private boolean wasTold(PodInfo pod, Instant end) {
    TimeNotice shown = pod.status().timeNotice();
    return end.equals(lastTold.get(pod.ref().uid()))
        || (shown != null && !shown.endsAt().isAfter(end));
  }

  private void checkEnd(Knowledge known, PodInfo pod) {
    TimeNotice warning = pod.status().timeNotice();
    Instant start = noteStart(pod, gangOf(known, pod));
    require(
        warning != null && !warning.endsAt().isAfter(known.now()),
        pod,
        "is ended before a warning has run out");
    require(
        !start.plus(limitOf(known, pod)).isAfter(known.now()), pod, "is ended before its limit");
    require(!known.evicting.contains(pod.ref().uid()), pod, "is both evicted and ended");
  }

  private void checkGangFollows(Knowledge known, PodInfo pod) {
    Instant end = requireNonNull(pod.status().timeNotice()).endsAt();
    for (PodInfo mate : gangOf(known, pod)) {
      Instant start = mate.status().runningSince();
      require(
          start == null
              || !start.isBefore(end)
              || ended.contains(mate.ref().uid())
              || known.plan.victims().contains(mate.ref().uid()),
          mate,
          "runs on without the rest of its gang");
    }
  }

  private void checkOther(Knowledge known, PodInfo pod, Action action) {
    TimeNotice notice = pod.status().timeNotice();
    if (action instanceof Action.Expire expire) {
      Instant start = pod.status().runningSince();
      require(
          notice != null
              && notice.hasEnded()
              && (start == null || !start.plus(expire.activeDeadline()).isBefore(notice.endsAt())),
          pod,
          "gets a deadline that it was not told of");
    } else if (action instanceof Action.Kill) {
      require(
          notice != null && notice.goneBy() != null && !notice.goneBy().isAfter(known.now()),
          pod,
          "is killed before its time to stop is over");
    } else if (action instanceof Action.Evict || action instanceof Action.Untrack) {
      require(!ended.contains(pod.ref().uid()), pod, "is out of time, and gets a free retry");
    }
  }

  /** Call it every {@link #PATIENCE}. Nothing may be late twice in a row without a fault. */
  void checkNothingIsLate(Knowledge known, boolean afterAFault) {
    Set<String> late = new HashSet<>();
    for (PodInfo pod : known.facts.pods()) {
      String lapse =
          afterAFault || !pod.managed() || !Pods.isOnNode(pod) ? null : lapseOf(known, pod);
      if (lapse != null) {
        late.add(pod.ref().uid() + lapse);
        require(!lateBefore.contains(pod.ref().uid() + lapse), pod, lapse);
      }
    }
    lateBefore = late;
  }

  private @Nullable String lapseOf(Knowledge known, PodInfo pod) {
    TimeNotice notice = pod.status().timeNotice();
    if (notice != null && notice.hasEnded()) {
      return lapseOfEnded(known, pod, notice);
    }
    Instant start = pod.status().runningSince();
    if (!Pods.isLive(pod) || start == null) {
      return null;
    }
    Duration limit = enforcedIn(known, queueOf(known, pod)).orElse(null);
    if (notice == null) {
      return limit != null && start.plus(limit).minus(WARNING).isBefore(known.now())
          ? "is not warned"
          : null;
    }
    if (limit == null) {
      return "keeps a warning without a limit";
    }
    return notice.isDue(known.now()) ? "runs past its end at " + notice.endsAt() : null;
  }

  private @Nullable String lapseOfEnded(Knowledge known, PodInfo pod, TimeNotice notice) {
    if (pod.status().untracked()) {
      return "is out of time, and its Job would not count it";
    }
    if (pod.spec().activeDeadline() == null) {
      return "has no deadline for its kubelet";
    }
    Duration maxGrace = known.timesOf(known.shares().queueOf(pod)).maxGrace();
    Instant goneBy = requireNonNull(notice.goneBy());
    // Once its own grace period is over, the kubelet has done all that can be done.
    boolean outstays =
        pod.spec().gracePeriod().compareTo(maxGrace) > 0
            && notice.endsAt().plus(pod.spec().gracePeriod()).isAfter(known.now())
            && goneBy.plus(maxGrace).isBefore(known.now())
            && Optional.ofNullable(truth.node(Pods.nodeOf(pod)))
                .filter(node -> !Kubelets.isDead(node))
                .isPresent();
    return outstays ? "takes longer to stop than maxGrace" : null;
  }

  private Instant noteStart(PodInfo pod, List<PodInfo> gang) {
    for (PodInfo mate : gang) {
      Stream.of(mate.status().runningSince(), starts.get(mate.ref().uid()))
          .flatMap(Stream::ofNullable)
          .forEach(start -> starts.merge(pod.ref().uid(), start, (a, b) -> a.isBefore(b) ? a : b));
    }
    require(starts.containsKey(pod.ref().uid()), pod, "has not started, and nor has its gang");
    return requireNonNull(starts.get(pod.ref().uid()));
  }

  private static Duration limitOf(Knowledge known, PodInfo pod) {
    Optional<Duration> limit = enforcedIn(known, queueOf(known, pod));
    require(limit.isPresent(), pod, "is under no limit that is enforced");
    return limit.orElseThrow();
  }

  private static String queueOf(Knowledge known, PodInfo pod) {
    return requireNonNull(known.census().unitOf(pod.ref().uid())).queue;
  }

  /** With its extras, and just the pod if it is in none. */
  private static List<PodInfo> gangOf(Knowledge known, PodInfo pod) {
    Unit unit = requireNonNull(known.census().unitOf(pod.ref().uid()));
    Unit gang = unit.isGang() ? unit : unit.gang;
    return gang == null
        ? List.of(pod)
        : Stream.concat(Stream.of(gang), known.census().extrasOf(gang).stream())
            .flatMap(part -> part.bound().stream())
            .toList();
  }

  private static void require(boolean kept, PodInfo pod, String breach) {
    Promise.TIME_LIMITS.require(kept, () -> pod.ref() + " " + breach);
  }
}
