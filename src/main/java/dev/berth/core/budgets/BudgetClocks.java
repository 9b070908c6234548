package dev.berth.core.budgets;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Step;
import dev.berth.core.explain.BudgetDeadlineStep;
import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts how long budgets with a deadline have kept each entitled unit waiting. A clock belongs to
 * the asker and is paused but never reset, so a borrower gains nothing by changing its pods or its
 * budgets. It is never kept on a pod, where its owner could put it forward.
 */
public final class BudgetClocks implements Feature, Remembering {
  private static final class Clock {
    private Duration counted = Duration.ZERO;
    private @Nullable Instant runningSince;
    private final NavigableSet<Duration> deadlines = new TreeSet<>();

    /** When it will show this much, if it runs from now on. */
    Instant reaches(Duration deadline, Instant now) {
      if (runningSince == null) {
        runningSince = now;
      }
      deadlines.add(deadline);
      return runningSince.plus(deadline.minus(counted));
    }

    /** The longest of the deadlines met that it has passed. */
    @Nullable Duration passedAt(Instant now) {
      return deadlines.floor(shownAt(now));
    }

    Duration shownAt(Instant now) {
      return runningSince == null ? counted : counted.plus(Duration.between(runningSince, now));
    }

    void pause(Instant now) {
      if (runningSince != null) {
        counted = counted.plus(Duration.between(runningSince, now));
        runningSince = null;
      }
    }
  }

  private final ClusterState state;
  private final Timers timers;
  private final Map<Unit, Clock> clocks = new LinkedHashMap<>();

  public BudgetClocks(ClusterState state, Timers timers) {
    this.state = state;
    this.timers = timers;
  }

  /** Starts the unit's clock if the verdict names a deadline, and adds when that will be. */
  public Verdict dated(Unit unit, Verdict verdict) {
    if (!(verdict instanceof Verdict.Refused refused)) {
      return verdict;
    }
    List<Step> steps = refused.refusal().steps();
    Step step = BudgetDeadlineStep.among(steps);
    if (step == null) {
      return verdict;
    }
    Duration deadline = BudgetDeadlineStep.deadlineOf(step);
    Instant until =
        clocks.computeIfAbsent(unit, unused -> new Clock()).reaches(deadline, timers.now());
    Duration passed = unit.budgetDeadlinePassed();
    if (until.isAfter(timers.now())) {
      timers.reviewAt(until);
    } else if (passed == null || passed.compareTo(deadline) < 0) {
      state.changes().wantReview();
    }
    return OverdueSearch.withSteps(
        refused, steps.subList(0, steps.size() - 1), BudgetDeadlineStep.dated(step, until));
  }

  /** Not in mid-pass, when a unit that was refused at home would give notice in a fallback. */
  @Override
  public void beforeReview() {
    clocks.forEach((unit, clock) -> unit.setBudgetDeadlinePassed(clock.passedAt(timers.now())));
  }

  @Override
  public void publish() {
    for (Unit unit : List.copyOf(clocks.keySet())) {
      if (!unit.anyPod(Pod::isWaiting)) {
        clocks.remove(unit);
        unit.setBudgetDeadlinePassed(null);
      } else if (!isKeptWaiting(unit)) {
        requireNonNull(clocks.get(unit)).pause(timers.now());
      }
    }
  }

  /** Rounded down to save writes. The time until the next planner does not count either. */
  @Override
  public Stream<Memory.BudgetWait> memories() {
    return clocks.entrySet().stream().flatMap(it -> memoryOf(it.getKey(), it.getValue()));
  }

  private Stream<Memory.BudgetWait> memoryOf(Unit unit, Clock clock) {
    Duration counted = clock.shownAt(timers.now()).truncatedTo(ChronoUnit.MINUTES);
    return unit.waitingPods().stream()
        .min(Pod.BY_AGE)
        .filter(pod -> counted.compareTo(Duration.ZERO) > 0)
        .map(pod -> new Memory.BudgetWait(pod.ref(), counted, List.copyOf(clock.deadlines)))
        .stream();
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.BudgetWait old) {
      Pod pod = state.pod(old.pod().uid());
      if (pod != null && pod.isWaiting()) {
        Clock clock = clocks.computeIfAbsent(pod.unit(), unused -> new Clock());
        // A crash between two writes can leave it in two records, so it is not added up.
        clock.counted = Collections.max(List.of(clock.counted, old.counted()));
        clock.deadlines.addAll(old.deadlines());
      }
    }
  }

  /** A notice counts, or a budget that opens and closes again before each one ends would win. */
  private static boolean isKeptWaiting(Unit unit) {
    if (!(unit.state() instanceof UnitState.Refused refused)) {
      return unit.eviction() == Eviction.Stage.ANNOUNCED;
    }
    return Stream.concat(Stream.of(refused.refusal()), unit.refusalsElsewhere().values().stream())
        .anyMatch(refusal -> BudgetDeadlineStep.among(refusal.steps()) != null);
  }
}
