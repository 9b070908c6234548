package dev.berth.simulator.promises;

import static dev.berth.simulator.promises.MaintenanceCheck.MARGIN;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.MaintenanceView.Obstacle;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who is evicted for maintenance and when, and that a node is empty in time or says why not. */
final class DrainCheck {
  private static final Duration TOLERANCE = Duration.ofSeconds(5);
  private static final Duration GIVE_UP_AFTER = Duration.ofHours(1);
  private static final Duration WARNING = Duration.ofMinutes(15);
  private static final Duration LATE_NOTICE = Duration.ofMinutes(5);

  private final Knowledge known;
  private final MaintenanceCheck rules;

  DrainCheck(Knowledge known) {
    this.known = known;
    rules = new MaintenanceCheck(known);
  }

  static boolean isNamedIn(String mark) {
    return mark.startsWith("the maintenance of node ");
  }

  private @Nullable Instant timeFor(PodInfo pod) {
    return Pods.isOnNode(pod) ? MaintenanceCheck.timeOf(known.facts.node(Pods.nodeOf(pod))) : null;
  }

  /** When it says that it will be gone, and when its queue's limit will have it gone. */
  private Stream<Instant> endsOf(PodInfo pod) {
    Duration own = Durations.parse("", pod.annotations().get(Keys.EXPECTED_RUNTIME));
    Instant since = Objects.requireNonNullElse(pod.status().runningSince(), known.now());
    return Stream.concat(
        Stream.ofNullable(own).map(since::plus),
        endByLimitOf(pod, since).stream().map(end -> end.plus(rules.graceOf(pod))));
  }

  private Optional<Instant> endByLimitOf(PodInfo pod, Instant since) {
    return TimeLimitCheck.enforcedIn(known, known.shares().queueOf(pod))
        .map(limit -> Collections.max(List.of(since.plus(limit), endOfWarning(pod, since, limit))));
  }

  /** A short limit shortens the warning, but not below the time that the pod has run. */
  private Instant endOfWarning(PodInfo pod, Instant since, Duration limit) {
    TimeNotice told = pod.status().timeNotice();
    Duration longest = Collections.max(List.of(limit, Duration.between(since, known.now())));
    return told != null
        ? told.endsAt()
        : known.now().plus(Collections.min(List.of(longest, WARNING)));
  }

  /** Each of its ends is after its node's time, or has been outlived. */
  private boolean mustGo(PodInfo pod) {
    Instant time = timeFor(pod);
    return time != null
        && Pods.isLive(pod)
        && endsOf(pod)
            .allMatch(end -> end.isAfter(time) || !end.plus(TOLERANCE).isAfter(known.now()));
  }

  /** The running pods that go if this one does. */
  private List<PodInfo> takenAlongBy(PodInfo pod) {
    Unit unit = known.census().unitOf(pod.ref().uid());
    List<Unit> units = new ArrayList<>();
    if (unit != null) {
      units.add(unit);
      units.addAll(known.census().extrasOf(unit));
      units.addAll(Drivers.workersOf(known, unit));
    }
    return units.stream().flatMap(each -> each.bound().stream()).distinct().toList();
  }

  /** The pods that must go, and would take this one along. */
  private Stream<PodInfo> causesOf(PodInfo pod) {
    return known.facts.pods().stream()
        .filter(other -> other.managed() && Census.workloadOf(other).equals(Census.workloadOf(pod)))
        .filter(other -> mustGo(other) && takenAlongBy(other).contains(pod));
  }

  boolean hasCause(PodInfo pod) {
    return causesOf(pod).findAny().isPresent();
  }

  private boolean isGoing(PodInfo pod) {
    return known.isLeaving(pod) || known.plan.victims().contains(pod.ref().uid());
  }

  /** Call it before the mark is noted. A first notice comes no sooner than it must. */
  void checkNotice(PodInfo pod, @Nullable EvictionMark mark) {
    if (mark == null
        || !isNamedIn(mark.asker())
        // It rests on the last review, and the next one comes within a second.
        || known.lastSetUp.isAfter(known.now().minusSeconds(1))
        || known.facts.pods().stream()
            .filter(other -> Census.workloadOf(other).equals(Census.workloadOf(pod)))
            .anyMatch(other -> !known.askerOf(other).isEmpty() || other.status().mark() != null)) {
      return;
    }
    Promise.WHO_MAY_BE_EVICTED.require(
        causesOf(pod).anyMatch(cause -> isDue(cause, mark.deadline())),
        () -> "%s is told of %s, without cause or too soon".formatted(pod.ref(), mark));
  }

  private boolean isDue(PodInfo cause, Instant deadline) {
    Instant time = Objects.requireNonNull(timeFor(cause));
    List<PodInfo> pods = takenAlongBy(cause);
    if (!time.isAfter(known.now().minusSeconds(1))) {
      // Its dry runs may have begun just before the time.
      return known.now().isBefore(time.plus(GIVE_UP_AFTER).plus(MARGIN))
          && (!deadline.isBefore(time.plus(LATE_NOTICE))
              || isUnderBudget(pods)
              || isNeededForATimeAhead(pods, deadline));
    }
    return isUnderBudget(pods)
        || !known.now().plus(rules.timeToEvict(pods)).plus(MARGIN.multipliedBy(2)).isBefore(time);
  }

  /** A later deadline would leave one of them on a node whose time has yet to come. */
  private boolean isNeededForATimeAhead(List<PodInfo> pods, Instant deadline) {
    Duration grace = Collections.max(pods.stream().map(rules::graceOf).toList());
    Instant gone = deadline.plus(grace).plus(MARGIN.multipliedBy(2));
    return pods.stream()
        .filter(this::mustGo)
        .map(pod -> Objects.requireNonNull(timeFor(pod)))
        .anyMatch(time -> time.isAfter(known.now().minusSeconds(1)) && !gone.isBefore(time));
  }

  private boolean isUnderBudget(List<PodInfo> pods) {
    return pods.stream().anyMatch(pod -> !known.facts.budgetsOf(pod).isEmpty());
  }

  /** Judges the pods that go with this one, as the first of them goes. Returns them. */
  List<PodInfo> checkEviction(PodInfo first, Set<String> judged) {
    Promise.HOW_TO_EVICT.require(
        known.facts.policy().mode() == Policy.Mode.ENFORCE,
        () -> first.ref() + " is evicted for maintenance, though eviction is off");
    List<PodInfo> pods =
        causesOf(first)
            .map(this::takenAlongBy)
            .filter(together -> together.stream().allMatch(this::isGoing))
            .reduce((one, other) -> other.size() > one.size() ? other : one)
            .orElse(List.of());
    Promise.WHO_MAY_BE_EVICTED.require(
        hasCause(first), () -> first.ref() + " is evicted for maintenance, and is in nobody's way");
    Promise.GANGS_WHOLE.require(
        !pods.isEmpty(), () -> first.ref() + " is evicted for maintenance without the rest");
    List<PodInfo> fresh =
        pods.stream()
            .filter(pod -> !known.isLeaving(pod) && !judged.contains(pod.ref().uid()))
            .toList();
    Promise.LIMITS_ON_HARM.require(
        Victims.budgetsAllow(known, fresh), () -> "a budget forbids evicting " + first.ref());
    return fresh;
  }

  /** At the node's time, whatever is really still there has an excuse. */
  void checkEmpty(String node, Instant time, Instant calmSince, Facts truth) {
    if (!time.equals(MaintenanceCheck.timeOf(truth.node(node)))) {
      return;
    }
    for (PodInfo real : truth.pods()) {
      PodInfo pod = known.facts.pod(real.ref().uid());
      if (pod != null && pod.managed() && Pods.isOnNode(real) && Pods.nodeOf(real).equals(node)) {
        List<PodInfo> family =
            known.facts.pods().stream()
                .filter(other -> Census.workloadOf(other).equals(Census.workloadOf(pod)))
                .toList();
        Instant notice = time.minus(rules.timeToEvict(family)).minus(MARGIN);
        Promise.EMPTY_IN_TIME.require(
            hasAnExcuse(real, family, notice, time)
                || known.exemptions.use(
                    Exemption.CHANGE_NEAR_MAINTENANCE,
                    calmSince.isAfter(notice) || family.stream().anyMatch(known::wasEdited)),
            () -> "%s is still on %s".formatted(pod.ref(), node));
      }
    }
  }

  /** A pod that was evicted in time may yet fail to stop, and its user may have deleted it late. */
  private boolean hasAnExcuse(PodInfo pod, List<PodInfo> family, Instant notice, Instant time) {
    Instant deadline = pod.status().deletionDeadline();
    Instant end = endsOf(pod).min(Comparator.naturalOrder()).orElse(null);
    return known.facts.policy().mode() != Policy.Mode.ENFORCE
        || (deadline != null && (!deadline.isAfter(time) || pod.status().mark() == null))
        || (end != null && !end.isAfter(time) && end.plus(TOLERANCE).isAfter(notice))
        || isUnderBudget(family)
        || family.stream().anyMatch(Denial.EVICTION::appliesTo);
  }

  /** Each pod that is overdue is on its way or blocked, and the planner says so. */
  void checkAtRest() {
    for (MaintenanceView view : known.maintenance) {
      Instant time = view.time().at();
      List<PodInfo> pods =
          known.bound(pod -> time != null && Pods.nodeOf(pod).equals(view.node())).stream()
              .map(Seat::pod)
              .toList();
      int blocked = view.obstacles().values().stream().mapToInt(count -> count).sum();
      Promise.EMPTY_IN_TIME.require(
          view.pods() == pods.size()
              && (time == null
                  || known.now().isBefore(time.plus(TOLERANCE))
                  || blocked == pods.size())
              && view.obstacles().keySet().stream().allMatch(cause -> isTrue(cause, pods)),
          () -> "%s is reported of %d pods".formatted(view, pods.size()));
      pods.stream().filter(pod -> pod.managed() && mustGo(pod)).forEach(this::checkNotForgotten);
    }
  }

  private boolean isTrue(Obstacle cause, List<PodInfo> pods) {
    return pods.stream()
        .anyMatch(
            pod ->
                switch (cause) {
                  case UNMANAGED -> !pod.managed();
                  case EVICTION_OFF -> known.facts.policy().mode() != Policy.Mode.ENFORCE;
                  case GROUP_UNREADABLE -> false;
                  case EVICTION_REFUSED ->
                      causesOf(pod)
                          .flatMap(each -> takenAlongBy(each).stream())
                          .anyMatch(known::isEvictionDenied);
                  case BUDGET -> causesOf(pod).anyMatch(each -> isUnderBudget(takenAlongBy(each)));
                  case TOO_LATE -> pod.managed() && (isGoing(pod) || mustGo(pod));
                  case TERMINATING -> Pods.isTerminating(pod);
                  case TIME_PASSED -> hasPassed(pod, GIVE_UP_AFTER);
                });
  }

  private boolean hasPassed(PodInfo pod, Duration ago) {
    return !Objects.requireNonNull(timeFor(pod)).plus(ago).isAfter(known.now());
  }

  private void checkNotForgotten(PodInfo pod) {
    List<PodInfo> together = takenAlongBy(pod);
    List<PodInfo> withVictims =
        known.facts.pods().stream()
            .filter(other -> Pods.isLive(other) && (together.contains(other) || isGoing(other)))
            .toList();
    Promise.EMPTY_IN_TIME.require(
        isGoing(pod)
            || !hasPassed(pod, rules.timeToEvict(together).negated())
            || hasPassed(pod, GIVE_UP_AFTER)
            || known.facts.policy().mode() != Policy.Mode.ENFORCE
            || !Victims.budgetsAllow(known, withVictims)
            || causesOf(pod)
                .flatMap(cause -> takenAlongBy(cause).stream())
                .anyMatch(known::isEvictionDenied),
        () -> pod.ref() + " is overdue, and nothing keeps it from being evicted");
  }
}
