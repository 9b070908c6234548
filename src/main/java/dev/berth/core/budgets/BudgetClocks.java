package dev.berth.core.budgets;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Step;
import dev.berth.core.explain.BudgetDeadlineStep;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.graph.Changes;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts how long budgets with a deadline have kept each entitled unit waiting. A clock belongs to
 * the asker and is paused but never reset, so a borrower gains nothing by changing its pods or its
 * budgets. It lives in memory alone: one that was kept on a pod could be put forward by its owner.
 */
public final class BudgetClocks implements Feature {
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
      return deadlines.floor(
          runningSince == null ? counted : counted.plus(Duration.between(runningSince, now)));
    }

    void pause(Instant now) {
      if (runningSince != null) {
        counted = counted.plus(Duration.between(runningSince, now));
        runningSince = null;
      }
    }
  }

  private final Changes changes;
  private final Timers timers;
  private final Map<Unit, Clock> clocks = new HashMap<>();

  public BudgetClocks(Changes changes, Timers timers) {
    this.changes = changes;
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
      changes.wantReview();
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

  /** A notice counts, or a budget that opens and closes again before each one ends would win. */
  private static boolean isKeptWaiting(Unit unit) {
    if (!(unit.state() instanceof UnitState.Refused refused)) {
      return unit.eviction() == Eviction.Stage.ANNOUNCED;
    }
    return Stream.concat(Stream.of(refused.refusal()), unit.refusalsElsewhere().values().stream())
        .anyMatch(refusal -> BudgetDeadlineStep.among(refusal.steps()) != null);
  }
}
