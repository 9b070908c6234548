package dev.berth.core.evict;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks the API server whether it would evict each victim, before any is marked and again after a
 * notice, and whether it would bind their asker. A dry run passes through admission, so a refusal
 * by policy costs no victim.
 */
public final class DryRuns {
  /** One that was sent this long before the notice ran out says too little of that moment. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  private static final Duration REPEAT = Duration.ofSeconds(30);

  private final Timers timers;
  private final Marks marks;
  private final PendingWrites<Pod, Action> sent;
  private final Set<Pod> passed = new HashSet<>();

  public DryRuns(Timers timers, Outbox outbox, Marks marks) {
    this.timers = timers;
    this.marks = marks;
    sent = new PendingWrites<>(timers, REPEAT, outbox::act, timers::passAt);
  }

  public void passed(Pod pod) {
    if (sent.last(pod) != null) {
      passed.add(pod);
    }
  }

  boolean allPassed(Eviction eviction) {
    return subjectsOf(eviction)
        .allMatch(
            pod -> hasPassed(pod) && (!eviction.overridesBudgetOf(pod) || triedDeletion(pod)));
  }

  private boolean triedDeletion(Pod pod) {
    return requireNonNull(sent.last(pod)).write() instanceof Action.DryRun run
        && run.despiteBudget();
  }

  private static Stream<Pod> subjectsOf(Eviction eviction) {
    Unit asker = eviction.asker();
    return Stream.concat(
        eviction.victims().stream().filter(Pod::isStaying),
        asker == null || asker.isStandIn()
            ? Stream.empty()
            : asker.podsWhere(pod -> pod.hold() != null).stream());
  }

  private boolean hasPassed(Pod pod) {
    return passed.contains(pod) && !isStale(pod) && !pod.isEvictionRefused();
  }

  private boolean isStale(Pod pod) {
    EvictionMark mark = marks.of(pod);
    return mark != null
        && !mark.deadline().isAfter(timers.now())
        && requireNonNull(sent.last(pod)).at().plus(FRESH).isBefore(mark.deadline());
  }

  /** Ends a pass. */
  void sync(List<Eviction> announced) {
    Set<Pod> overdue = new HashSet<>();
    for (Eviction eviction : announced) {
      eviction.victims().stream().filter(eviction::overridesBudgetOf).forEach(overdue::add);
    }
    overdue.stream()
        .filter(Pod::isEvictionRefusedByBudget)
        .forEach(pod -> pod.setEvictionRefusal(null));
    Set<Pod> subjects = new LinkedHashSet<>();
    announced.stream()
        .flatMap(DryRuns::subjectsOf)
        .filter(pod -> !pod.isEvictionRefused())
        .forEach(subjects::add);
    sent.keepOnly(subjects);
    passed.retainAll(subjects);
    for (Pod pod : subjects) {
      if (passed.contains(pod)
          ? isStale(pod) || (overdue.contains(pod) && !triedDeletion(pod))
          : sent.isDue(pod)) {
        passed.remove(pod);
        Hold hold = pod.hold();
        sent.send(
            pod,
            hold == null
                ? new Action.DryRun(pod.ref(), overdue.contains(pod))
                : new Action.DryBind(pod.ref(), hold.node().name()));
      }
    }
  }
}
